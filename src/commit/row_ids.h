/* Hands out row ids to new files, as Java's RowTrackingCommitUtils does. */
#ifndef PAIMON_COMMIT_ROW_IDS_H
#define PAIMON_COMMIT_ROW_IDS_H

#include "table/manifest/manifest.h"

typedef struct RowIdCounter
{
	int64 next;
	int64 normal_start; /* of the last normal file */
	int64 next_blob;
} RowIdCounter;

/*
 * Returns the file's first row id. A normal file is followed by its blob files, which cover its
 * rows for one column, then for the next.
 */
static inline int64
row_ids_take(RowIdCounter *counter, const DataFile *file)
{
	if (!file_is_blob(file))
	{
		counter->normal_start = counter->next_blob = counter->next;
		counter->next += file->row_count;
		return counter->normal_start;
	}
	if (counter->next_blob == counter->next)
		counter->next_blob = counter->normal_start;
	counter->next_blob += file->row_count;
	return counter->next_blob - file->row_count;
}

#endif

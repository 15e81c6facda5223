/*
 * Opens a ColumnReader for each column of a segment.
 *
 * A column is found in a file by its field id, and cast if its type has changed since. Partition
 * columns come from the manifest entry, as system columns may. A column that was added after the
 * files were written is NULL.
 */
#ifndef PAIMON_READ_COLUMN_SEGMENT_COLUMNS_H
#define PAIMON_READ_COLUMN_SEGMENT_COLUMNS_H

#include "format/reader.h"
#include "read/plan/split.h"

typedef struct SegmentColumns
{
	ColumnReader **columns;
	FileReader *first_file; /* whose row groups are the ones that are counted */
	int file_count;			/* of those opened */

	/* The files that span exactly the segment's rows, and want to hear expect_rows(). */
	ArrayOf(FileReader *) fetching_files;
} SegmentColumns;

extern SegmentColumns segment_columns_open(const ScanSpec *spec, const Segment *segment,
										   FieldArray fields);

#endif

/* Data Evolution: which files hold the columns of the same rows. */
#ifndef PAIMON_READ_PLAN_COLUMN_GROUP_H
#define PAIMON_READ_PLAN_COLUMN_GROUP_H

#include "read/plan/split.h"

/* Groups a partition's files by their ranges of row ids, ascending. */
extern SegmentArray group_column_files(EntryArray files);

/* The newest normal file that has the field, or NULL. */
extern const ManifestEntry *segment_file_holding(Table *table, const Segment *segment,
												 const Field *field);

#endif

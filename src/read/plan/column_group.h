/*
 * Data Evolution: which files hold the columns of the same rows.
 *
 * An update there writes a file with only the changed columns, for the same range of row ids. The
 * files of one range make a segment, and each column is read from the newest file that has it, as
 * in Java's DataEvolutionSplitRead. Normal files of a segment cover exactly its range. Blob files,
 * and those of Paimon's type VECTOR, may have other bounds.
 */
#ifndef PAIMON_READ_PLAN_COLUMN_GROUP_H
#define PAIMON_READ_PLAN_COLUMN_GROUP_H

#include "read/plan/split.h"

/* Groups a partition's files by their ranges of row ids, ascending. */
extern SegmentArray group_column_files(EntryArray files);

/* The newest normal file that has the field, or NULL. */
extern const ManifestEntry *segment_file_holding(Table *table, const Segment *segment,
												 const Field *field);

#endif

/*
 * Asks the file indexes of a segment which of its rows can pass a filter (Java's
 * FileIndexEvaluator).
 *
 * The answer is only ever used to leave rows unread: the filter still runs on all the others, and
 * deletion vectors and merges work as without it. So it may name too many rows, and never too few.
 * It is about stored records, as statistics are, and so the same rules say when a merge may use it.
 *
 * An index knows a column by the name and type that it had when the file was written. It is used
 * if each value of that type is the same value in today's. With Data Evolution, each condition asks
 * the index of the file from which its column is read.
 *
 * An index file is opened only if the table's options ask for an index that can answer one of the
 * conditions. On an object store it must also be small beside the data that it can save.
 */
#ifndef PAIMON_READ_PLAN_INDEX_PROBE_H
#define PAIMON_READ_PLAN_INDEX_PROBE_H

#include "read/plan/split.h"

/* The positions that can pass, or NULL for any. The filter is on these columns. */
extern const Bitmap *rows_by_file_index(const ScanSpec *spec, const Segment *segment,
										FieldArray columns, const Filter *filter);

typedef enum IndexReach
{
	EMBEDDED_INDEXES, /* which cost no read */
	ALL_INDEXES
} IndexReach;

/*
 * Do the indexes show that the split gives no row that passes the spec's filter? If so, its files
 * are counted as skipped.
 */
extern bool skip_by_file_indexes(const ScanSpec *spec, const Split *split, IndexReach reach);

/* Counts a segment that is not read for that reason. */
extern void count_skipped_by_index(const ScanSpec *spec, const Segment *segment);

/* Starts the requests for the index files that the spec's filter will need. */
extern void file_indexes_prefetch(const ScanSpec *spec, const Split *split, const Segment *segment);

#endif

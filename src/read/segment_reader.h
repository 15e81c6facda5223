/*
 * Reads the rows of one segment that are not deleted and pass a filter.
 *
 * If the file indexes leave no row, it opens no data file. It skips row groups and pages by those
 * indexes and by their statistics, and row groups by their Bloom filters too. In the rest, a column
 * is decoded only when the filter or the caller asks for it.
 */
#ifndef PAIMON_READ_SEGMENT_READER_H
#define PAIMON_READ_SEGMENT_READER_H

#include "read/plan/split.h"

/*
 * Reads the positions from first_row up to end_row. The columns and the filter replace the spec's,
 * since a merge needs other ones. The reader lives in the current context.
 */
extern BatchSource *segment_reader_open(const ScanSpec *spec, const Segment *segment,
										FieldArray columns, Filter *filter, int64 first_row,
										int64 end_row);

/* A source that is at its end. */
extern BatchSource *no_batches(void);

#endif

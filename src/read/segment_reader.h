/*
 * Reads the rows of one segment that are not deleted and pass a filter.
 *
 * It skips row groups by their statistics and Bloom filters, then pages by their statistics. In the
 * rest, a column is decoded only when the filter or the caller asks for it.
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

#endif

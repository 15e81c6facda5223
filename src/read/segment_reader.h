/* Reads the live rows of a segment that pass a filter. */
#ifndef PAIMON_READ_SEGMENT_READER_H
#define PAIMON_READ_SEGMENT_READER_H

#include "read/plan/split.h"

/* Reads the given columns and filter instead of the spec's. It lives in the current context. */
extern BatchSource *segment_reader_open(const ScanSpec *spec, const Segment *segment,
										FieldArray columns, Filter *filter, int64 first_row,
										int64 end_row);

#endif

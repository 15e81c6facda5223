/* Reads splits. */
#ifndef PAIMON_READ_SCAN_H
#define PAIMON_READ_SCAN_H

#include "read/plan/split.h"

/* Yields the table's rows, split after split. It lives in the current context. */
extern BatchSource *scan_open(const ScanSpec *spec, SplitSupplier supplier, void *argument);

/* The same, for splits that are at hand. */
extern BatchSource *scan_splits(const ScanSpec *spec, SplitArray splits);

/* An AND of the filter and "the record is no retraction". */
extern Filter *without_retractions(Filter *filter, int kind_column);

#endif

/*
 * Reads splits, and yields the rows that pass the spec's filter.
 *
 * A split of one segment goes straight to a segment reader. For a merge, each sorted run is a chain
 * of segment readers, and read/merge/merge.h combines the runs. A split's memory is freed when the
 * next one begins.
 */
#ifndef PAIMON_READ_SCAN_H
#define PAIMON_READ_SCAN_H

#include "read/plan/split.h"

/* Yields the table's rows, split after split. It lives in the current context. */
extern BatchSource *scan_open(const ScanSpec *spec, SplitSupplier supplier, void *argument);

/* The same, for splits that are at hand. */
extern BatchSource *scan_splits(const ScanSpec *spec, SplitArray splits);

/* An AND of the filter and "the record is neither a DELETE nor an UPDATE_BEFORE". */
extern Filter *without_retractions(Filter *filter, int kind_column);

#endif

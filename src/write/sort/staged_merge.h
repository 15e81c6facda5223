/* Merges more sorted runs than can be open at once, by way of a spool. */
#ifndef PAIMON_WRITE_SORT_STAGED_MERGE_H
#define PAIMON_WRITE_SORT_STAGED_MERGE_H

#include "read/plan/split.h"
#include "write/sort/spool.h"

/* How many runs with these columns may be open together. */
extern int runs_at_once(const ScanSpec *spec);

/* Are its runs too many, and does merging them in groups give the same rows? */
extern bool should_merge_in_stages(const ScanSpec *spec, const Split *split);

/* Yields what a scan of the split would. The spec and the spool have the record columns. */
extern BatchSource *merge_in_stages(const ScanSpec *spec, const Split *split, Spool *spool);

#endif

/* Puts records in key order, with one record for each key, in bounded memory. */
#ifndef PAIMON_WRITE_SORT_SORT_H
#define PAIMON_WRITE_SORT_SORT_H

#include "read/merge/engine.h"
#include "vector/filter.h"
#include "write/sort/spool.h"

/*
 * Sorts as many records at a time as fit, into runs of the spool. All have the rules' columns. An
 * engine that folds gets one run, since it must meet all of a key's records together.
 */
extern SpoolRunArray sort_into_runs(const MergeRules *rules, BatchSource *records, Spool *spool,
									size_t memory_limit);

/* Merges any number of sorted runs. It may replace some by longer ones first. */
extern BatchSource *merge_spooled_runs(const MergeRules *rules, SpoolRunArray runs, Spool *spool,
									   Filter *filter);

#endif

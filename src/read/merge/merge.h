/* Merges sorted runs of records by key. */
#ifndef PAIMON_READ_MERGE_MERGE_H
#define PAIMON_READ_MERGE_MERGE_H

#include "read/merge/engine.h"
#include "vector/filter.h"
#include "vector/order_prefix.h"

typedef struct SortedRun
{
	BatchSource *source; /* has the rules' columns, and each key at most once */
	int64 level;
} SortedRun;

typedef ArrayOf(SortedRun) SortedRunArray;

/* Yields one record for each key, retractions included, if it passes the filter. */
extern BatchSource *merge_open(const MergeRules *rules, SortedRunArray runs, Filter *filter);

#endif

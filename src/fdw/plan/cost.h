/* What scans cost, in the planner's units. */
#ifndef PAIMON_FDW_PLAN_COST_H
#define PAIMON_FDW_PLAN_COST_H

#include "fdw/plan/rel_info.h"

/* The cost of reading the metadata and the first footer, which each rescan repeats. */
#define SCAN_STARTUP_COST 30.0

/* The rows that a lookup by key has to decode: files are read by whole pages. */
#define LOOKUP_ROWS 50000.0

/* The cost of decoding and testing these columns of so many rows. */
extern Cost vector_cost(double rows, int columns);

/* The cost of one scan's running its pushed clauses, and decoding this many more columns. */
extern Cost reading_cost(const PaimonRelInfo *info, int columns);

/* The share of a scan's work that falls to one process. */
extern double process_share(const PaimonRelInfo *info, bool parallel);

#endif

/* Estimates a scan's size from the table's metadata. */
#ifndef PAIMON_FDW_PLAN_ESTIMATE_H
#define PAIMON_FDW_PLAN_ESTIMATE_H

#include "fdw/plan/rel_info.h"

/* Sets relation->tuples, and scanned_rows, pushed_rows and lookup_keys in the info. */
extern void estimate_scan(PlannerInfo *root, RelOptInfo *relation, Oid relation_id,
						  PaimonRelInfo *info);

#endif

/* Offers the planner paths that aggregate inside the scan. See fdw/exec/aggregate_scan.h. */
#ifndef PAIMON_FDW_PLAN_AGGREGATE_PLAN_H
#define PAIMON_FDW_PLAN_AGGREGATE_PLAN_H

#include "base/base.h"

#include "foreign/fdwapi.h"

extern void paimonGetForeignUpperPaths(PlannerInfo *root, UpperRelationKind stage,
									   RelOptInfo *input, RelOptInfo *output, void *extra);

extern ForeignScan *plan_aggregate_scan(ForeignPath *path, List *target_list);

#endif

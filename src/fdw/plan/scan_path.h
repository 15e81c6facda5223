/* Paths for scanning a foreign table: plain, parallel, and parameterized by a join. */
#ifndef PAIMON_FDW_PLAN_SCAN_PATH_H
#define PAIMON_FDW_PLAN_SCAN_PATH_H

#include "base/base.h"

#include "nodes/pathnodes.h"

extern void paimonGetForeignPaths(PlannerInfo *root, RelOptInfo *relation, Oid relation_id);

/*
 * An unparameterized scan. With a join filter, join_key is as SCAN_JOIN_KEY, and fraction is the
 * share of the rows that it lets through. Otherwise they are NIL and 1.
 */
extern Path *create_scan_path(PlannerInfo *root, RelOptInfo *relation, bool partial,
							  double fraction, List *join_key);

#endif

/* Paths for scanning a foreign table: plain, parallel, and parameterized by a join. */
#ifndef PAIMON_FDW_PLAN_SCAN_PATH_H
#define PAIMON_FDW_PLAN_SCAN_PATH_H

#include "base/base.h"

#include "nodes/pathnodes.h"

extern void paimonGetForeignPaths(PlannerInfo *root, RelOptInfo *relation, Oid relation_id);

/* A scan that hands on only this fraction of the rows that pass its own conditions. */
extern Path *create_scan_path(PlannerInfo *root, RelOptInfo *relation, bool partial,
							  double fraction, List *join_key);

#endif

/* Estimates a scan's size from the table's metadata. */
#ifndef PAIMON_FDW_PLAN_ESTIMATE_H
#define PAIMON_FDW_PLAN_ESTIMATE_H

#include "fdw/plan/scan_plan.h"

/* Sets the relation's tuples, and the plan's row counts and key columns. */
extern void estimate_scan(PlannerInfo *root, RelOptInfo *relation, Oid relation_id,
						  RelationPlan *plan);

#endif

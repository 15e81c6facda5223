/*
 * Keeps a join with an endless side from hanging.
 *
 * Consider a recursive CTE that never ends, joined to a table by key under a LIMIT. With a heap
 * table the index is so cheap that the planner picks a nested loop, and the query ends. Our lookups
 * cost more, so the planner would hash the CTE, and never finish.
 */
#ifndef PAIMON_FDW_PLAN_LOOKUP_JOIN_H
#define PAIMON_FDW_PLAN_LOOKUP_JOIN_H

#include "base/base.h"

#include "nodes/pathnodes.h"

/*
 * If the other side may have no end and the table can be searched by key, leaves a nested loop as
 * the only way to join the two, and returns true.
 */
extern bool insist_on_lookups(PlannerInfo *root, RelOptInfo *join, RelOptInfo *other,
							  RelOptInfo *table, const JoinPathExtraData *extra);

#endif

/*
 * A heap table's index is so cheap that a query which stops early gets a nested loop, and so ends
 * even if the join's other side does not. Our lookups cost more, and would lose to hashing that
 * side.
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

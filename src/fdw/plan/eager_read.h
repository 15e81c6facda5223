/*
 * May one side of a join be read to its end before the join yields a row?
 *
 * A join filter needs all keys of one side first. But a query that stops early, by LIMIT, EXISTS or
 * a cursor, would then read rows that it does not read on a heap table. It could raise an error
 * that it should never have met, call a volatile function too often, or never end. So an eager read
 * is allowed in two cases only: nothing on that side could show it, or something above the join
 * needs every row anyway.
 */
#ifndef PAIMON_FDW_PLAN_EAGER_READ_H
#define PAIMON_FDW_PLAN_EAGER_READ_H

#include "fdw/exec/key_collector.h"

#include "nodes/pathnodes.h"

/* The key is the expression that would be computed for each of the side's rows. */
extern EagerRead judge_eager_read(PlannerInfo *root, const RelOptInfo *join, const RelOptInfo *side,
								  Expr *key);

/*
 * A weaker question, for a side that PostgreSQL itself is free to hash: might that side have no
 * end, in a query that stops early?
 */
extern bool hashing_may_hang(PlannerInfo *root, const RelOptInfo *join, const RelOptInfo *side);

#endif

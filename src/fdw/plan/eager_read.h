/*
 * Whether one side of a join may be read to its end before the join yields a row. A query that
 * stops early would otherwise wait for rows, raise errors or call functions that it never needed.
 */
#ifndef PAIMON_FDW_PLAN_EAGER_READ_H
#define PAIMON_FDW_PLAN_EAGER_READ_H

#include "fdw/exec/key_collector.h"

#include "nodes/pathnodes.h"

/* The key is computed for each of the side's rows. */
extern EagerRead judge_eager_read(PlannerInfo *root, const RelOptInfo *join, const RelOptInfo *side,
								  Expr *key);

/* The weaker question, for a side that PostgreSQL too is free to hash: might it never end? */
extern bool hashing_may_hang(PlannerInfo *root, const RelOptInfo *join, const RelOptInfo *side);

#endif

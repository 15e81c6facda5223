/*
 * Whether one side of a join may be read to its end before the join yields a row. A query that
 * stops early would otherwise wait for rows, raise errors or call functions that it never needed.
 */
#ifndef PAIMON_FDW_PLAN_READ_AHEAD_H
#define PAIMON_FDW_PLAN_READ_AHEAD_H

#include "base/base.h"

#include "nodes/pathnodes.h"

typedef enum ReadAhead
{
	READ_AHEAD_NEVER,
	READ_AHEAD_IF_ALL_IS_FETCHED, /* only the executor's caller knows whether it stops early */
	READ_AHEAD_ALWAYS
} ReadAhead;

/* The key is computed for each of the side's rows. */
extern ReadAhead judge_read_ahead(PlannerInfo *root, const RelOptInfo *join, const RelOptInfo *side,
								  Expr *key);

/* The weaker question, for a side that PostgreSQL too is free to hash: might it never end? */
extern bool hashing_may_hang(PlannerInfo *root, const RelOptInfo *join, const RelOptInfo *side);

#endif

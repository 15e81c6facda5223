/* What the planner knows about one of our foreign tables. */
#ifndef PAIMON_FDW_PLAN_REL_INFO_H
#define PAIMON_FDW_PLAN_REL_INFO_H

#include "base/base.h"

#include "nodes/pathnodes.h"

/* In RelOptInfo.fdw_private. */
typedef struct PaimonRelInfo
{
	List *pushed;			/* the RestrictInfos that the scan runs itself */
	List *local;			/* the others */
	double scanned_rows;	/* in the files that are left after pruning */
	double pushed_rows;		/* that pass the pushed clauses */
	Bitmapset *lookup_keys; /* the columns by which a row is found without a full scan */
	bool is_correlated;		/* it is scanned for one value of an outer query after another */
	bool is_behind_barrier; /* it is behind row security or a security barrier */
	int workers;
} PaimonRelInfo;

extern bool is_paimon_relation(const RelOptInfo *relation);

/* One of those that is no member of an append, and has been sized. */
extern bool is_paimon_base_relation(const RelOptInfo *relation);

/* With no join key, limit or clauses. Appends the conditions' operands. */
extern List *make_scan_private(PlannerInfo *root, const RelOptInfo *relation, List *attributes,
							   List *pushed, List **operands);

#endif

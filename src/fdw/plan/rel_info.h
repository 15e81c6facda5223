/* What the planner knows about one of our foreign tables. */
#ifndef PAIMON_FDW_PLAN_REL_INFO_H
#define PAIMON_FDW_PLAN_REL_INFO_H

#include "base/base.h"

#include "nodes/pathnodes.h"

/* In RelOptInfo.fdw_private, once the relation has been sized. */
typedef struct PaimonRelInfo
{
	List *pushed;			/* the RestrictInfos that the scan runs itself */
	List *local;			/* the others, which the executor runs on the scan's rows */
	double scanned_rows;	/* the rows in the files that are left after pruning */
	double pushed_rows;		/* the rows that pass the pushed clauses */
	Bitmapset *lookup_keys; /* the columns by which a row is found without a full scan */
	bool is_correlated;		/* a correlated subquery scans it for one value after another */
	bool is_behind_barrier; /* row security or a security barrier lies above the scan */
	int workers;			/* for a parallel scan; 0 if none is worth it */
} PaimonRelInfo;

/* Is it one of our foreign tables, or a join or upper relation of only those? */
extern bool is_paimon_relation(const RelOptInfo *relation);

/* Is it one of our foreign tables that has been sized, and is no partition or other child? */
extern bool is_paimon_base_relation(const RelOptInfo *relation);

/*
 * Makes the list of fdw/exec/scan_private.h, with no join key, limit or clauses. The pushed clauses
 * are bare expressions. Their operands are appended to *operands, for fdw_exprs.
 */
extern List *make_scan_private(PlannerInfo *root, const RelOptInfo *relation, List *attributes,
							   List *pushed, List **operands);

#endif

/* What the planner knows about a foreign table, and what its plans carry. */
#ifndef PAIMON_FDW_PLAN_H
#define PAIMON_FDW_PLAN_H

#include "base/base.h"

#include "nodes/pathnodes.h"

/* In RelOptInfo.fdw_private. */
typedef struct RelationPlan
{
	List *pushed;		/* the RestrictInfos that the scan runs itself */
	List *local;		/* the others */
	double pushed_rows; /* that pass the pushed ones */
	int workers;
} RelationPlan;

/* In ForeignScan.fdw_private. A plan holds no snapshot and no files. */
typedef enum ScanPrivate
{
	SCAN_RELATION,	 /* Integer: its OID */
	SCAN_ATTRIBUTES, /* integer list: the columns that become Datums */
	SCAN_CONDITIONS, /* see fdw/condition.h; their operands are in fdw_exprs */
	SCAN_JOIN_KEY /* NIL, or an integer list: a column, and the parameter that has its JoinKeys */
} ScanPrivate;

extern bool is_paimon_base_relation(const RelOptInfo *relation);

/* A scan that hands on only this fraction of the rows that pass its own conditions. */
extern Path *create_scan_path(PlannerInfo *root, RelOptInfo *relation, bool partial,
							  double fraction, List *join_key);

#endif

/* What the planner knows about a foreign table, and what its plans carry. */
#ifndef PAIMON_FDW_PLAN_SCAN_PLAN_H
#define PAIMON_FDW_PLAN_SCAN_PLAN_H

#include "base/base.h"

#include "foreign/fdwapi.h"
#include "nodes/pathnodes.h"

/* Reading the metadata and the first footer, which each rescan repeats. */
#define SCAN_STARTUP_COST 30.0

/* The rows in the pages that a lookup by key has to decode. */
#define LOOKUP_ROWS 50000.0

/* In RelOptInfo.fdw_private. */
typedef struct RelationPlan
{
	List *pushed;			/* the RestrictInfos that the scan runs itself */
	List *local;			/* the others */
	double scanned_rows;	/* in the files that are left after pruning */
	double pushed_rows;		/* that pass the pushed clauses */
	Bitmapset *lookup_keys; /* the columns by which a row is found without a full scan */
	bool is_correlated;		/* it is scanned for one value of an outer query after another */
	bool is_shielded;		/* it is behind row security or a security barrier */
	int workers;
} RelationPlan;

/* In ForeignScan.fdw_private. A plan holds no snapshot and no files. */
typedef enum ScanPrivate
{
	SCAN_RELATION,	 /* Integer: its OID */
	SCAN_ATTRIBUTES, /* integer list: the columns that are read for the output */
	SCAN_CONDITIONS, /* see fdw/expr/condition.h; their operands are in fdw_exprs */
	SCAN_JOIN_KEY, /* NIL, or an integer list: a column, and the parameter that has its JoinKeys */
	SCAN_LIMIT,	   /* Integer: no more rows than this will be fetched; 0 if that is not known */
	SCAN_USER,	   /* Integer: whose user mapping applies; InvalidOid for the current user's */
	SCAN_SHIELDED, /* Boolean: as in RelationPlan */
	SCAN_CLAUSES   /* for EXPLAIN of an aggregating scan: the pushed clauses, on range table entry 1
					*/
} ScanPrivate;

/* With no join key, limit or clauses. Appends the conditions' operands. */
extern List *scan_private(PlannerInfo *root, const RelOptInfo *relation, List *attributes,
						  List *pushed, List **operands);

extern bool is_paimon_relation(const RelOptInfo *relation);

/* One of those that is no member of an append, and has been sized. */
extern bool is_paimon_base_relation(const RelOptInfo *relation);

/* A scan that hands on only this fraction of the rows that pass its own conditions. */
extern Path *create_scan_path(PlannerInfo *root, RelOptInfo *relation, bool partial,
							  double fraction, List *join_key);

/* Of running the pushed clauses, and decoding this many more columns, for one whole scan. */
extern Cost reading_cost(const RelationPlan *plan, int columns);

/* Of decoding and testing this many vectors of so many rows. */
extern Cost vector_cost(double rows, int vectors);

/* The share of a scan's work that falls to one process. */
extern double process_share(const RelationPlan *plan, bool parallel);

/* Called where something does not run on vectors. It fails under debug_require_pushdown. */
extern void require_pushdown(const char *what);

extern void add_planner_callbacks(FdwRoutine *routine);

#endif

/*
 * Aggregation inside the scan. The scan yields partial aggregates, as a parallel worker would, and
 * PostgreSQL's own Finalize node combines them. So a group may be yielded any number of times.
 *
 * The plan's fdw_scan_tlist has the columns to group by, then the Aggrefs.
 */
#ifndef PAIMON_FDW_PLAN_AGGREGATE_H
#define PAIMON_FDW_PLAN_AGGREGATE_H

#include "compute/aggregation.h"
#include "fdw/datum/datum.h"

#include "foreign/fdwapi.h"

/* What we know of the aggregate function, judging by its name and its argument's type. */
extern bool recognize_aggregate(const Aggref *aggregate, MeasureKind *kind);

/* An addition, subtraction or multiplication that a Program can do; width as in Expression. */
extern bool recognize_arithmetic(const OpExpr *operation, Operator *op, int *width);

/* The argument of a conversion that changes no value; or NULL. */
extern Expr *lossless_cast_argument(Expr *expression);

extern void paimonGetForeignUpperPaths(PlannerInfo *root, UpperRelationKind stage,
									   RelOptInfo *input, RelOptInfo *output, void *extra);
extern ForeignScan *plan_aggregate_scan(ForeignPath *path, List *target_list);

extern void aggregate_scan_begin(ForeignScanState *node);
extern TupleTableSlot *aggregate_scan_next(ForeignScanState *node);
extern void aggregate_scan_restart(ForeignScanState *node);

#endif

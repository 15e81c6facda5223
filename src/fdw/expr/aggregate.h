/* Recognises the aggregates, and the arithmetic in their arguments, that compute/ can run. */
#ifndef PAIMON_FDW_EXPR_AGGREGATE_H
#define PAIMON_FDW_EXPR_AGGREGATE_H

#include "compute/aggregation.h"

#include "nodes/pathnodes.h"

/* Is it a built-in count, sum, avg, min or max that we can compute? If so, sets its kind. */
extern bool recognize_aggregate(const Aggref *aggregate, MeasureKind *kind);

/* Is it an addition, subtraction or multiplication that a Program can do? See Expression.width. */
extern bool recognize_arithmetic(const OpExpr *operation, Operator *op, int *width);

/* The argument of a conversion that changes no value; or NULL. */
extern Expr *lossless_cast_argument(Expr *expression);

/* Is it made only of the relation's columns, constants, and such casts and arithmetic? */
extern bool is_computable(const RelOptInfo *relation, Expr *expression);

#endif

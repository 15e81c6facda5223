/* Recognises the aggregates, and the arithmetic in their arguments, that compute/ can run. */
#ifndef PAIMON_FDW_EXPR_AGGREGATE_H
#define PAIMON_FDW_EXPR_AGGREGATE_H

#include "compute/aggregation.h"

#include "nodes/pathnodes.h"

/* What we know of the aggregate function, judging by its name and its argument's type. */
extern bool recognize_aggregate(const Aggref *aggregate, MeasureKind *kind);

/* An addition, subtraction or multiplication that a Program can do; width as in Expression. */
extern bool recognize_arithmetic(const OpExpr *operation, Operator *op, int *width);

/* The argument of a conversion that changes no value; or NULL. */
extern Expr *lossless_cast_argument(Expr *expression);

/* Is it made only of the relation's columns, constants, and such casts and arithmetic? */
extern bool is_computable(const RelOptInfo *relation, Expr *expression);

#endif

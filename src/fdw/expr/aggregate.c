#include "fdw/expr/aggregate.h"

#include "access/transam.h"
#include "catalog/pg_type.h"
#include "utils/fmgroids.h"
#include "utils/lsyscache.h"

#include "fdw/common/compat.h"
#include "fdw/expr/condition.h"

static bool
is_integer_type(Oid type)
{
	return type == INT2OID || type == INT4OID || type == INT8OID;
}

/* avg() of floats keeps squares in its state too, and they can overflow. */
static MeasureKind
sum_kind(Oid type, bool averages)
{
	if (type != FLOAT4OID && type != FLOAT8OID)
		return MEASURE_SUM;
	return averages ? MEASURE_MOMENTS : type == FLOAT4OID ? MEASURE_FLOAT_SUM : MEASURE_DOUBLE_SUM;
}

bool
recognize_aggregate(const Aggref *aggregate, MeasureKind *kind)
{
	const char *name =
		aggregate->aggfnoid < FirstGenbkiObjectId ? get_func_name(aggregate->aggfnoid) : "";
	Oid type = aggregate->aggargtypes != NIL ? linitial_oid(aggregate->aggargtypes) : InvalidOid;
	bool is_number =
		is_integer_type(type) || type == NUMERICOID || type == FLOAT4OID || type == FLOAT8OID;

	if (aggregate->aggfilter != NULL || aggregate->aggdistinct != NIL || aggregate->aggorder != NIL)
		return false;
	*kind = MEASURE_COUNT;
	if (strcmp(name, "sum") == 0 || strcmp(name, "avg") == 0)
	{
		*kind = sum_kind(type, strcmp(name, "avg") == 0);
		return is_number;
	}
	if (strcmp(name, "min") == 0 || strcmp(name, "max") == 0)
	{
		*kind = strcmp(name, "min") == 0 ? MEASURE_MIN : MEASURE_MAX;
		return is_number || type == DATEOID || type == TIMEOID || type == TIMESTAMPOID ||
			   type == TIMESTAMPTZOID ||
			   (type == TEXTOID && OidIsValid(aggregate->inputcollid) &&
				collation_is_c(aggregate->inputcollid));
	}
	return strcmp(name, "count") == 0;
}

bool
recognize_arithmetic(const OpExpr *operation, Operator *op, int *width)
{
	const char *name = operation->opno < FirstGenbkiObjectId && list_length(operation->args) == 2
						   ? get_opname(operation->opno)
						   : "";
	Oid type = operation->opresulttype;
	Oid left, right;

	if (strlen(name) != 1 || strchr("+-*", name[0]) == NULL)
		return false;
	*op = name[0] == '+' ? OPERATOR_ADD : name[0] == '-' ? OPERATOR_SUBTRACT : OPERATOR_MULTIPLY;
	*width = is_integer_type(type) ? get_typlen(type) * BITS_PER_BYTE : 0;
	op_input_types(operation->opno, &left, &right);
	if (type == FLOAT8OID)
		return (left == FLOAT4OID || left == FLOAT8OID) &&
			   (right == FLOAT4OID || right == FLOAT8OID);
	return type == NUMERICOID
			   ? left == NUMERICOID && right == NUMERICOID
			   : is_integer_type(type) && is_integer_type(left) && is_integer_type(right);
}

Expr *
lossless_cast_argument(Expr *expression)
{
	if (IsA(expression, RelabelType))
		return ((RelabelType *) expression)->arg;
	if (!IsA(expression, FuncExpr))
		return NULL;
	switch (((FuncExpr *) expression)->funcid)
	{
		case F_INT4_INT2:
		case F_INT8_INT2:
		case F_INT8_INT4:
		case F_NUMERIC_INT2:
		case F_NUMERIC_INT4:
		case F_NUMERIC_INT8:
		case F_FLOAT8_FLOAT4:
			return linitial(((FuncExpr *) expression)->args);
		default:
			return NULL;
	}
}

bool
is_computable(const RelOptInfo *relation, Expr *expression)
{
	Operator op;
	int width;

	check_stack_depth();
	if (lossless_cast_argument(expression) != NULL)
		return is_computable(relation, lossless_cast_argument(expression));
	if (IsA(expression, Const))
	{
		const Const *constant = (Const *) expression;

		return !constant->constisnull &&
			   (is_integer_type(constant->consttype) || constant->consttype == NUMERICOID ||
				constant->consttype == FLOAT8OID);
	}
	if (IsA(expression, OpExpr))
		return recognize_arithmetic((OpExpr *) expression, &op, &width) &&
			   is_computable(relation, linitial(((OpExpr *) expression)->args)) &&
			   is_computable(relation, lsecond(((OpExpr *) expression)->args));
	return recognize_column(expression, relation) > 0;
}

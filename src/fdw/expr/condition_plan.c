/* Recognises the clauses that a filter can run. */
#include "fdw/expr/condition.h"

#include "access/stratnum.h"
#include "access/sysattr.h"
#include "access/transam.h"
#include "catalog/pg_type.h"
#include "nodes/makefuncs.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/clauses.h"
#include "optimizer/optimizer.h"
#include "utils/builtins.h"
#include "utils/fmgroids.h"
#include "utils/lsyscache.h"

#include "fdw/common/compat.h"

typedef struct Recognizer
{
	const RelOptInfo *relation;
	List *operands;
} Recognizer;

static List *recognize(Recognizer *recognizer, Expr *clause, bool negated);

static Expr *
without_relabeling(Expr *expression)
{
	while (IsA(expression, RelabelType))
		expression = ((RelabelType *) expression)->arg;
	return expression;
}

/* fdw/plan/not_null.c wraps a null test's column in a COALESCE. */
static Expr *
tested_expression(const NullTest *test)
{
	const CoalesceExpr *wrapper = (const CoalesceExpr *) test->arg;

	return IsA(wrapper, CoalesceExpr) && list_length(wrapper->args) == 1 ? linitial(wrapper->args)
																		 : test->arg;
}

static bool
is_row_id_function(Oid function)
{
	return strcmp(get_func_name(function), "row_id") == 0 &&
		   strcmp(get_namespace_name(get_func_namespace(function)), "paimon") == 0;
}

AttrNumber
recognize_column(Expr *expression, const RelOptInfo *relation)
{
	Expr *bare = without_relabeling(expression);
	const FuncExpr *call = IsA(bare, FuncExpr) && list_length(((FuncExpr *) bare)->args) == 1
							   ? (FuncExpr *) bare
							   : NULL;
	const Var *var = call != NULL ? linitial(call->args) : (Var *) bare;

	if (!IsA(var, Var) || (Index) var->varno != relation->relid || var->varlevelsup != 0)
		return InvalidAttrNumber;
	if (call != NULL)
		return var->varattno == SelfItemPointerAttributeNumber && is_row_id_function(call->funcid)
				   ? var->varattno
				   : InvalidAttrNumber;
	return Max(var->varattno, InvalidAttrNumber);
}

/*
 * Types of one family compare with each other by value. 0 stands for those that we never compare.
 */
static int
type_family(Oid type)
{
	switch (type)
	{
		case INT2OID:
		case INT4OID:
		case INT8OID:
			return INT8OID;
		case FLOAT4OID:
		case FLOAT8OID:
			return FLOAT8OID;
		case DATEOID:
		case TIMESTAMPOID:
			return TIMESTAMPOID;
		case BOOLOID:
		case NUMERICOID:
		case TEXTOID:
		case BYTEAOID:
		case TIMEOID:
		case TIMESTAMPTZOID:
			return (int) type;
		default:
			return 0;
	}
}

static Comparison
comparison_by_name(const char *name)
{
	static const char *const names[] = {
		[COMPARE_LESS] = "<",	 [COMPARE_EQUAL] = "=",	   [COMPARE_AT_MOST] = "<=",
		[COMPARE_GREATER] = ">", [COMPARE_UNEQUAL] = "<>", [COMPARE_AT_LEAST] = ">="};

	for (int comparison = COMPARE_LESS; comparison <= COMPARE_AT_LEAST; comparison++)
		if (strcmp(name, names[comparison]) == 0)
			return comparison;
	return 0;
}

/* Under a deterministic collation, equal strings have equal bytes. */
static bool
compares_bytes(Oid collation)
{
	return OidIsValid(collation) && get_collation_isdeterministic(collation);
}

Comparison
recognize_comparison(Oid op, Oid collation, bool column_is_left)
{
	Comparison comparison = op < FirstGenbkiObjectId ? comparison_by_name(get_opname(op)) : 0;
	bool is_equality = comparison == COMPARE_EQUAL || comparison == COMPARE_UNEQUAL;
	Oid left, right;

	op_input_types(op, &left, &right);
	if (comparison == 0 || type_family(left) == 0 || type_family(left) != type_family(right))
		return 0;
	if (left == TEXTOID &&
		(!compares_bytes(collation) || (!is_equality && !collation_is_c(collation))))
		return 0;

	/* With the column on the right, "less" and "greater" change places. */
	return column_is_left || is_equality ? comparison : comparison ^ COMPARE_UNEQUAL;
}

/*
 * Has it one value for a whole pass of the scan? Columns of other relations arrive as parameters.
 */
static bool
is_operand(const Recognizer *recognizer, Expr *expression)
{
	List *vars = pull_var_clause((Node *) expression, PVC_INCLUDE_PLACEHOLDERS);
	ListCell *cell;

	foreach(cell, vars)
		if (!IsA(lfirst(cell), Var) ||
			(Index) lfirst_node(Var, cell)->varno == recognizer->relation->relid)
			return false;
	return !contain_volatile_functions((Node *) expression) &&
		   !contain_subplans((Node *) expression);
}

static List *
leaf(Recognizer *recognizer, ConditionKind kind, AttrNumber attribute, Comparison comparison,
	 Expr *operand, Oid operand_type)
{
	int index = list_length(recognizer->operands);

	if (attribute == InvalidAttrNumber || (operand != NULL && !is_operand(recognizer, operand)))
		return NIL;
	if (operand != NULL)
		recognizer->operands = lappend(recognizer->operands, operand);
	return list_make5(makeInteger(kind), makeInteger(attribute), makeInteger(comparison),
					  makeInteger(index), makeInteger((int) operand_type));
}

/*
 * A pattern that ends in a backslash raises an error only for some rows, so PostgreSQL must run it.
 */
static bool
is_malformed_pattern(const Expr *pattern)
{
	const Const *constant = (const Const *) pattern;

	return IsA(pattern, Const) && !constant->constisnull &&
		   like_compile(bytes_of_string(TextDatumGetCString(constant->constvalue))) == NULL;
}

/*
 * Can the two columns be compared as stored? Integers and dates can. The scale of a decimal or a
 * timestamp depends on the Paimon table, which a plan does not look at.
 */
static bool
have_same_unit(Node *a, Expr *b)
{
	return type_family(exprType(a)) == INT8OID ||
		   (exprType(a) == DATEOID && exprType((Node *) b) == DATEOID);
}

static List *
recognize_operator(Recognizer *recognizer, const OpExpr *clause, bool negated)
{
	Oid function = get_opcode(clause->opno);
	AttrNumber left = recognize_column(linitial(clause->args), recognizer->relation);
	AttrNumber column = left != InvalidAttrNumber
							? left
							: recognize_column(llast(clause->args), recognizer->relation);
	Expr *operand = left != InvalidAttrNumber ? llast(clause->args) : linitial(clause->args);
	Comparison comparison;

	if (list_length(clause->args) != 2)
		return NIL;
	if ((function == F_TEXTLIKE || function == F_TEXTNLIKE) &&
		compares_bytes(clause->inputcollid) && !is_malformed_pattern(operand))
		return leaf(recognizer,
					(function == F_TEXTLIKE) != negated ? CONDITION_LIKE : CONDITION_NOT_LIKE, left,
					0, operand, TEXTOID);
	comparison = recognize_comparison(clause->opno, clause->inputcollid, left != InvalidAttrNumber);
	if (comparison == 0)
		return NIL;
	if (negated)
		comparison = opposite_comparison(comparison);
	if (left != InvalidAttrNumber &&
		recognize_column(operand, recognizer->relation) != InvalidAttrNumber &&
		have_same_unit(linitial(clause->args), operand))
		return list_make4(makeInteger(CONDITION_COMPARE_COLUMNS), makeInteger(left),
						  makeInteger(comparison),
						  makeInteger(recognize_column(operand, recognizer->relation)));
	return leaf(recognizer, CONDITION_COMPARE, column, comparison, operand,
				getBaseType(exprType((Node *) operand)));
}

static List *
recognize_list(Recognizer *recognizer, const ScalarArrayOpExpr *clause, bool negated)
{
	Expr *array = lsecond(clause->args);

	if (recognize_comparison(clause->opno, clause->inputcollid, true) !=
		(clause->useOr ? COMPARE_EQUAL : COMPARE_UNEQUAL))
		return NIL;
	return leaf(recognizer, clause->useOr != negated ? CONDITION_IN : CONDITION_NOT_IN,
				recognize_column(linitial(clause->args), recognizer->relation), 0, array,
				getBaseType(get_base_element_type(exprType((Node *) array))));
}

static List *
recognize_junction(Recognizer *recognizer, const BoolExpr *clause, bool negated)
{
	List *junction = list_make1(
		makeInteger((clause->boolop == AND_EXPR) != negated ? CONDITION_AND : CONDITION_OR));
	ListCell *cell;

	if (clause->boolop == NOT_EXPR)
		return recognize(recognizer, linitial(clause->args), !negated);
	foreach(cell, clause->args)
	{
		List *child = recognize(recognizer, lfirst(cell), negated);

		if (child == NIL)
			return NIL;
		junction = lappend(junction, child);
	}
	return junction;
}

/* A Filter has no NOT, so negation is carried down to the leaves. */
static List *
recognize(Recognizer *recognizer, Expr *clause, bool negated)
{
	const NullTest *test = (const NullTest *) clause;

	check_stack_depth();
	switch (nodeTag(clause))
	{
		case T_BoolExpr:
			return recognize_junction(recognizer, (BoolExpr *) clause, negated);
		case T_OpExpr:
			return recognize_operator(recognizer, (OpExpr *) clause, negated);
		case T_ScalarArrayOpExpr:
			return recognize_list(recognizer, (ScalarArrayOpExpr *) clause, negated);
		case T_NullTest:
			return leaf(recognizer,
						(test->nulltesttype == IS_NULL) != negated ? CONDITION_IS_NULL
																   : CONDITION_IS_NOT_NULL,
						recognize_column(tested_expression(test), recognizer->relation), 0, NULL,
						InvalidOid);
		case T_Var:
			return leaf(recognizer, CONDITION_COMPARE,
						recognize_column(clause, recognizer->relation), COMPARE_EQUAL,
						(Expr *) makeBoolConst(!negated, false), BOOLOID);
		default:
			return NIL;
	}
}

List *
recognize_condition(Expr *clause, const RelOptInfo *relation, List **operands)
{
	int earlier_operands = list_length(*operands);
	Recognizer recognizer = {relation, *operands};
	List *condition = recognize(&recognizer, clause, false);

	*operands = condition != NIL ? recognizer.operands
								 : list_truncate(recognizer.operands, earlier_operands);
	return condition;
}

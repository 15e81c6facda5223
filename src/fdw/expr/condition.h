/*
 * Conditions that a scan runs itself. The planner recognises them and puts them in the plan without
 * looking at the Paimon table; the executor turns them into a filter on its columns.
 */
#ifndef PAIMON_FDW_EXPR_CONDITION_H
#define PAIMON_FDW_EXPR_CONDITION_H

#include "fdw/datum/datum.h"
#include "vector/filter.h"

#include "nodes/execnodes.h"
#include "nodes/pathnodes.h"

typedef enum ConditionKind
{
	CONDITION_AND,
	CONDITION_OR,
	CONDITION_IS_NULL,
	CONDITION_IS_NOT_NULL,
	CONDITION_COMPARE,
	CONDITION_COMPARE_COLUMNS,
	CONDITION_IN,
	CONDITION_NOT_IN,
	CONDITION_LIKE,
	CONDITION_NOT_LIKE
} ConditionKind;

/* A condition is a List. A junction has its kind, then its children. A leaf has these Integers. */
typedef enum ConditionItem
{
	CONDITION_KIND,
	CONDITION_ATTRIBUTE,
	CONDITION_COMPARISON,
	CONDITION_OPERAND,	   /* its place among the plan's expressions; or the other column */
	CONDITION_OPERAND_TYPE /* for IN, of the array's elements */
} ConditionItem;

/* NIL unless a filter gives exactly PostgreSQL's answer. Appends the expressions that it needs. */
extern List *recognize_condition(Expr *clause, const RelOptInfo *relation, List **operands);

/* The column that the expression is, or InvalidAttrNumber. The row id of a ctid counts as ctid. */
extern AttrNumber recognize_column(Expr *expression, const RelOptInfo *relation);

/* What "column operator operand" accepts, or 0 if we do not know the operator to be exact. */
extern Comparison recognize_comparison(Oid op, Oid collation, bool column_is_left);

/* Finds the place in the batches of a foreign table's column. */
typedef int (*ColumnLocator)(void *argument, AttrNumber attribute, const DataType **type);

typedef struct FilterBuilder
{
	List *operands; /* ExprStates */
	ExprContext *context;
	ColumnLocator locate;
	void *argument;
} FilterBuilder;

/* Evaluates the operands. The result is an AND. */
extern Filter *build_filter(const FilterBuilder *builder, List *conditions);

/* Adds the columns, offset by FirstLowInvalidHeapAttributeNumber as pull_varattnos() does. */
extern Bitmapset *condition_attributes(List *condition, Bitmapset *attributes);

/* Can an operand, among the plan's expressions, have another value after a rescan? */
extern bool condition_varies(List *condition, List *operands);

/* The column, if the condition is "column = operand"; otherwise InvalidAttrNumber. */
extern AttrNumber condition_equated_column(List *condition);

#endif

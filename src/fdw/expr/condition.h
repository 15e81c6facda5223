/*
 * Conditions that a scan runs itself, in two stages.
 *
 * The planner turns a clause into a condition: a List that a plan can carry, made without looking
 * at the Paimon table. Whatever a column is compared with is an operand, an expression that
 * PostgreSQL evaluates. The executor turns conditions and their operands' values into a Filter
 * (vector/filter.h) on the table's current types. A pushed clause is not checked again above the
 * scan, so the filter must give exactly PostgreSQL's answer.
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

/*
 * A condition is a List. AND and OR have their kind, then their children. A leaf has these
 * Integers.
 */
typedef enum ConditionItem
{
	CONDITION_KIND,
	CONDITION_ATTRIBUTE,
	CONDITION_COMPARISON,
	CONDITION_OPERAND,	   /* its index in the list of operands; or the other column */
	CONDITION_OPERAND_TYPE /* for IN, of the array's elements */
} ConditionItem;

/* NIL unless a filter gives exactly PostgreSQL's answer. Appends the condition's operands. */
extern List *recognize_condition(Expr *clause, const RelOptInfo *relation, List **operands);

/*
 * The attribute if the expression is a plain column, else InvalidAttrNumber. paimon.row_id(ctid)
 * counts as ctid.
 */
extern AttrNumber recognize_column(Expr *expression, const RelOptInfo *relation);

/* What "column operator operand" accepts, or 0 if we do not know the operator to be exact. */
extern Comparison recognize_comparison(Oid op, Oid collation, bool column_is_left);

/* Gives a foreign table's column's index in the batches, and its Paimon type. */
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

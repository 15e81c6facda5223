/*
 * Arithmetic on the selected rows of a batch.
 *
 * It gives exactly PostgreSQL's results, or declines the whole batch: where a result might not fit
 * in MAX_RESULT_BITS, or PostgreSQL would raise an error. The caller then has PostgreSQL evaluate
 * that batch, so we need not imitate numeric's range or its messages.
 *
 * Integers and decimals are both whole numbers here, of units of 10^-scale.
 */
#ifndef PAIMON_COMPUTE_EXPRESSION_H
#define PAIMON_COMPUTE_EXPRESSION_H

#include "base/array.h"
#include "vector/batch.h"

/* Leaves room in an int128 to add up MAX_SUMMED_ROWS values. */
#define MAX_RESULT_BITS 100
#define MAX_SUMMED_ROWS (INT64CONST(1) << 26)

typedef enum Operator
{
	OPERATOR_COLUMN,
	OPERATOR_CONSTANT,
	OPERATOR_ADD,
	OPERATOR_SUBTRACT,
	OPERATOR_MULTIPLY
} Operator;

typedef struct Expression
{
	Operator op;
	Layout layout; /* for whole numbers, as the last batch needed it */
	int scale;
	int width; /* the bits of the integer type that must hold the result; 0 if any will do */
	int column;
	Value constant;
	const struct Expression *left;
	const struct Expression *right;

	/* The result, by index in the list of rows. A NULL has the cell 0. */
	VectorSpace *space;
	bool has_nulls;
	int bits; /* no whole number in it is above 2^bits in magnitude */
} Expression;

/* Expressions in the order of their evaluation, operands first. Equal ones are there once. */
typedef ArrayOf(Expression *) Program;

extern const Expression *program_column(Program *program, int column, const DataType *type);
extern const Expression *program_constant(Program *program, Layout layout, int scale,
										  Value constant);

/* Returns NULL if the result's scale is too large. */
extern const Expression *program_operation(Program *program, Operator op, const Expression *left,
										   const Expression *right, int width);

/* Computes every expression for these rows. Returns false if it declines the batch. */
extern bool program_run(const Program *program, Batch *batch, const RowNumber *rows, int count);

static inline Value
expression_value(const Expression *expression, int index)
{
	Value value = vector_cell(
		&(Vector){.layout = expression->layout, .cells = expression->space->wides}, index);

	value.is_null = expression->has_nulls && expression->space->nulls[index];
	return value;
}

#endif

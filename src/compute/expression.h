/*
 * Arithmetic on the selected rows of a batch, exactly as PostgreSQL does it, or not at all: where a
 * result is out of reach, or PostgreSQL would raise an error, the batch is left to PostgreSQL.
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

	/* The result, by place in the list of rows. A NULL has the cell 0. */
	VectorSpace *space;
	bool has_nulls;
	int bits; /* no whole number in it is above 2^bits in magnitude */
} Expression;

/* Operands come before their users. Equal expressions are there once. */
typedef ArrayOf(Expression *) Program;

extern const Expression *program_column(Program *program, int column, const DataType *type);
extern const Expression *program_constant(Program *program, Layout layout, int scale,
										  Value constant);

/* Returns NULL if the result's scale is too large. */
extern const Expression *program_operation(Program *program, Operator op, const Expression *left,
										   const Expression *right, int width);

/* Returns false if the batch has to be left to PostgreSQL. */
extern bool program_run(const Program *program, Batch *batch, const RowNumber *rows, int count);

static inline Value
expression_value(const Expression *expression, int place)
{
	Value value = vector_cell(
		&(Vector){.layout = expression->layout, .cells = expression->space->wides}, place);

	value.is_null = expression->has_nulls && expression->space->nulls[place];
	return value;
}

#endif

/*
 * Overflow is ruled out beforehand, and not tested for each row. Each expression knows how many
 * bits its values need in this batch, from which follows how many a sum or product needs. It is
 * computed in 64 bits if that is enough, and otherwise in 128.
 */
#include "compute/expression.h"

#include "vector/kernels.h"

#define MAX_NARROW_BITS 62

/* The least n for which the magnitude is at most 2^n, or one more. */
static int
bits_of(int128 number)
{
	uint128 magnitude = number < 0 ? -(uint128) number : (uint128) number;

	return magnitude >> 64 != 0 ? 65 + pg_leftmost_one_pos64((uint64) (magnitude >> 64))
		   : magnitude <= 1		? 0
								: 1 + pg_leftmost_one_pos64((uint64) magnitude);
}

static Expression *
add_to_program(Program *program, Expression wanted)
{
	Expression *expression;

	array_each(known, *program)
		if (known->op == wanted.op && known->layout == wanted.layout &&
			known->scale == wanted.scale && known->width == wanted.width &&
			known->column == wanted.column && known->constant.wide == wanted.constant.wide &&
			known->left == wanted.left && known->right == wanted.right)
			return known;
	expression = palloc(sizeof(Expression));
	*expression = wanted;
	expression->space = palloc(sizeof(VectorSpace));
	array_push(*program, expression);
	return expression;
}

const Expression *
program_column(Program *program, int column, const DataType *type)
{
	return add_to_program(program, (Expression){.op = OPERATOR_COLUMN,
												.layout = type->layout,
												.scale = type->scale,
												.column = column});
}

const Expression *
program_constant(Program *program, Layout layout, int scale, Value constant)
{
	Expression wanted = {.op = OPERATOR_CONSTANT, .layout = layout, .scale = scale};
	Expression *expression;

	memcpy(&wanted.constant.wide, &constant.wide, layout_width(layout));
	wanted.bits = layout == LAYOUT_REAL ? 0 : bits_of(value_number(layout, &constant));
	expression = add_to_program(program, wanted);
	for (int i = 0; i < BATCH_ROWS; i++)
		space_store(expression->space, layout, i, constant);
	return expression;
}

/* A constant is brought to the scale once, here, instead of for each row. */
static const Expression *
in_scale(Program *program, const Expression *operand, int scale)
{
	int128 factor = power_of_ten(scale - operand->scale);

	if (operand->op != OPERATOR_CONSTANT || operand->layout != LAYOUT_INTEGER ||
		operand->bits + bits_of(factor) > MAX_NARROW_BITS)
		return operand;
	return program_constant(program, LAYOUT_INTEGER, scale,
							(Value){.integer = operand->constant.integer * (int64) factor});
}

const Expression *
program_operation(Program *program, Operator op, const Expression *left, const Expression *right,
				  int width)
{
	int scale =
		op == OPERATOR_MULTIPLY ? left->scale + right->scale : Max(left->scale, right->scale);

	if (scale > MAX_DECIMAL_DIGITS)
		return NULL;
	if (op != OPERATOR_MULTIPLY)
	{
		left = in_scale(program, left, scale);
		right = in_scale(program, right, scale);
	}
	return add_to_program(
		program, (Expression){.op = op,
							  .layout = left->layout == LAYOUT_REAL ? LAYOUT_REAL : LAYOUT_INTEGER,
							  .scale = scale,
							  .width = width,
							  .left = left,
							  .right = right});
}

/* A NULL's cell could hold anything, which would spoil sums and the count of bits. */
static void
clear_null_cells(Expression *expression, int count)
{
	for (int i = 0; expression->has_nulls && i < count; i++)
		if (expression->space->nulls[i])
			space_store(expression->space, expression->layout, i, NULL_VALUE);
}

static void
find_bits(Expression *expression, int count)
{
	uint128 magnitudes = 0;

	if (expression->layout == LAYOUT_INTEGER)
		expression->bits = kernels->magnitude_bits(expression->space->integers, count);
	if (expression->layout != LAYOUT_WIDE)
		return;
	for (int i = 0; i < count; i++)
		magnitudes |= expression->space->wides[i] ^ expression->space->wides[i] >> 127;
	expression->bits = bits_of((int128) magnitudes) + 1;
}

static void
gather_words(const Vector *vector, const RowNumber *restrict rows, int count, int64 *restrict out)
{
	const int64 *cells = vector->cells;
	const uint32 *codes = vector->codes;

	if (codes != NULL)
	{
#pragma GCC unroll 4
		for (int i = 0; i < count; i++)
			out[i] = cells[codes[rows[i]]];
	}
	else
	{
#pragma GCC unroll 4
		for (int i = 0; i < count; i++)
			out[i] = cells[rows[i]];
	}
}

static void
gather_column(Expression *expression, const Vector *vector, const RowNumber *rows, int count)
{
	VectorSpace *space = expression->space;

	if (layout_width(vector->layout) == 8)
		gather_words(vector, rows, count, space->integers);
	else
		for (int i = 0; i < count; i++)
			space->wides[i] = ((const int128 *) vector->cells)[vector_cell_index(vector, rows[i])];
	expression->has_nulls = vector->nulls != NULL;
	for (int i = 0; expression->has_nulls && i < count; i++)
		space->nulls[i] = vector->nulls[rows[i]];
	clear_null_cells(expression, count);
	find_bits(expression, count);
}

static void
join_nulls(Expression *expression, int count)
{
	const Expression *left = expression->left;
	const Expression *right = expression->right;

	expression->has_nulls = left->has_nulls || right->has_nulls;
	for (int i = 0; expression->has_nulls && i < count; i++)
		expression->space->nulls[i] = (left->has_nulls && left->space->nulls[i]) ||
									  (right->has_nulls && right->space->nulls[i]);
}

/* PostgreSQL raises an error for an overflow to infinity and an underflow to zero. */
static bool
compute_reals(Expression *expression, int count)
{
	const double *left = (const double *) expression->left->space->integers;
	const double *right = (const double *) expression->right->space->integers;
	double *out = (double *) expression->space->integers;
	Operator op = expression->op;
	bool fails = false;

	for (int i = 0; i < count; i++)
	{
		double a = left[i];
		double b = right[i];

		out[i] = op == OPERATOR_ADD ? a + b : op == OPERATOR_SUBTRACT ? a - b : a * b;
		fails |= (isinf(out[i]) && !isinf(a) && !isinf(b)) ||
				 (op == OPERATOR_MULTIPLY && out[i] == 0 && a != 0 && b != 0);
	}
	clear_null_cells(expression, count);
	return !fails;
}

static inline int128
number_at(const Expression *expression, int i)
{
	return expression->layout == LAYOUT_WIDE ? expression->space->wides[i]
											 : expression->space->integers[i];
}

/* Would PostgreSQL's smallint, integer or bigint hold every result? */
static bool
fits_width(const Expression *expression, int count)
{
	bool fits = true;

	for (int i = 0; expression->width > 0 && expression->bits >= expression->width - 1 && i < count;
		 i++)
	{
		int128 excess = number_at(expression, i) >> (expression->width - 1);

		fits &= excess == 0 || excess == -1;
	}
	return fits;
}

static bool
compute_numbers(Expression *expression, int count)
{
	const Expression *left = expression->left;
	const Expression *right = expression->right;
	VectorSpace *out = expression->space;
	bool multiplies = expression->op == OPERATOR_MULTIPLY;
	int128 left_factor = multiplies ? 1 : power_of_ten(expression->scale - left->scale);
	int128 right_factor = multiplies ? 1
									 : power_of_ten(expression->scale - right->scale) *
										   (expression->op == OPERATOR_SUBTRACT ? -1 : 1);

	expression->bits =
		multiplies
			? left->bits + right->bits
			: Max(left->bits + bits_of(left_factor), right->bits + bits_of(right_factor)) + 1;
	expression->layout = expression->bits > MAX_NARROW_BITS || left->layout == LAYOUT_WIDE ||
								 right->layout == LAYOUT_WIDE
							 ? LAYOUT_WIDE
							 : LAYOUT_INTEGER;
	if (expression->bits > MAX_RESULT_BITS)
		return false;

	if (expression->layout == LAYOUT_WIDE)
		for (int i = 0; i < count; i++)
			out->wides[i] =
				multiplies ? number_at(left, i) * number_at(right, i)
						   : number_at(left, i) * left_factor + number_at(right, i) * right_factor;
	else if (multiplies)
		kernels->multiply(left->space->integers, right->space->integers, count, out->integers);
	else
		kernels->combine(left->space->integers, (int64) left_factor, right->space->integers,
						 (int64) right_factor, count, out->integers);
	clear_null_cells(expression, count);
	return fits_width(expression, count);
}

bool
program_run(const Program *program, Batch *batch, const RowNumber *rows, int count)
{
	array_each(expression, *program)
	{
		if (expression->op == OPERATOR_COLUMN)
			gather_column(expression, batch_column(batch, expression->column), rows, count);
		else if (expression->op != OPERATOR_CONSTANT)
		{
			join_nulls(expression, count);
			if (!(expression->layout == LAYOUT_REAL ? compute_reals(expression, count)
													: compute_numbers(expression, count)))
				return false;
		}
	}
	return true;
}

/*
 * Conditions on the columns of a batch. A filter selects the rows for which PostgreSQL would say
 * true.
 *
 * Its own tests never raise an error. That is why it may run on rows that the query must not see,
 * such as deleted ones or those that lose a merge, and on statistics. There is no NOT: it is pushed
 * into the leaves beforehand, so that NULL can simply count as false.
 */
#ifndef PAIMON_VECTOR_FILTER_H
#define PAIMON_VECTOR_FILTER_H

#include "vector/batch.h"
#include "vector/key_sketch.h"
#include "vector/like.h"

typedef enum FilterKind
{
	FILTER_AND, /* with no children, true */
	FILTER_OR,	/* with no children, false */
	FILTER_IS_NULL,
	FILTER_IS_NOT_NULL,
	FILTER_COMPARE,
	FILTER_COMPARE_COLUMNS, /* of LAYOUT_INTEGER, in the same unit */
	FILTER_IN,
	FILTER_NOT_IN,
	FILTER_LIKE,
	FILTER_NOT_LIKE,
	FILTER_SKETCH /* may let other rows through as well; a join above removes them */
} FilterKind;

/* A comparison is a set of bits, one for each outcome that it accepts. */
typedef enum Comparison
{
	COMPARE_LESS = 1,
	COMPARE_EQUAL = 2,
	COMPARE_GREATER = 4,
	COMPARE_AT_MOST = COMPARE_LESS | COMPARE_EQUAL,
	COMPARE_AT_LEAST = COMPARE_GREATER | COMPARE_EQUAL,
	COMPARE_UNEQUAL = COMPARE_LESS | COMPARE_GREATER
} Comparison;

typedef struct Filter
{
	FilterKind kind;
	ArrayOf(struct Filter *) children;

	int column;
	Layout layout;
	Comparison comparison;
	Value operand;
	int other_column;
	const ValueSet *set;
	const KeySketch *sketch;
	const LikePattern *pattern;

	/* The answer for each entry of the last dictionary seen, as far as it has been needed. */
	Scratch verdicts;
	uint64 verdicts_dictionary;
} Filter;

extern Filter *filter_junction(FilterKind kind);
extern void filter_add(Filter *junction, Filter *child);
extern Filter *filter_null_test(int column, bool is_null);
extern Filter *filter_compare(int column, Layout layout, Comparison comparison, Value operand);
extern Filter *filter_compare_columns(int column, Comparison comparison, int other_column);
extern Filter *filter_membership(int column, const ValueSet *set, bool negated);
extern Filter *filter_like(int column, const LikePattern *pattern, bool negated);
extern Filter *filter_sketch(int column, const KeySketch *sketch);

/* Gives a comparison another operand, which it only borrows. */
extern void filter_move_operand(Filter *comparison, Value operand);

/* The columns that the filter reads. */
extern IntegerArray filter_columns(const Filter *filter);

/* Divides an AND into the conditions that read only allowed columns, and the rest. */
extern void filter_divide(const Filter *conjunction, const bool *allowed, Filter **within,
						  Filter **rest);

/* Narrows the batch's selection. */
extern void filter_apply(Filter *filter, Batch *batch);

/* False only if no row with these statistics, given by column, can pass. */
extern bool filter_may_match(const Filter *filter, const ColumnStats *stats);

/* True only if every row with these statistics passes. */
extern bool filter_must_match(const Filter *filter, const ColumnStats *stats);

/* The only values that the column can have in a row that passes, or NULL if they are not known. */
extern const ValueSet *filter_possible_values(const Filter *filter, int column, Layout layout);

static inline Comparison
opposite_comparison(Comparison comparison)
{
	return comparison ^ (COMPARE_UNEQUAL | COMPARE_EQUAL);
}

static inline bool
comparison_accepts(Comparison comparison, int order)
{
	return (comparison & (order < 0	   ? COMPARE_LESS
						  : order == 0 ? COMPARE_EQUAL
									   : COMPARE_GREATER)) != 0;
}

/* PostgreSQL's order, which differs from Paimon's for the two zeros. Neither value is NULL. */
static inline int
filter_order(Layout layout, const Value *a, const Value *b)
{
	return layout == LAYOUT_REAL ? real_compare(a->real, b->real) : value_compare(layout, a, b);
}

#endif

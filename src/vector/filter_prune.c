/* Decides without reading rows: can any row with given statistics pass a filter? */
#include "vector/filter.h"

/* A longer IN list prunes only where the column has a single value. */
#define MAX_VALUES_TO_WALK 1024

static bool
has_bounds(Layout layout, const ColumnStats *stats)
{
	if (stats->min.is_null || stats->max.is_null)
		return false;
	return layout != LAYOUT_REAL || (!isnan(stats->min.real) && !isnan(stats->max.real));
}

static bool
bounds_allow(Layout layout, const ColumnStats *stats, Comparison comparison, const Value *operand)
{
	int low = filter_order(layout, &stats->min, operand);
	int high = filter_order(layout, &stats->max, operand);

	/* Writers leave NaN out of their bounds, so one may be anywhere. */
	if (layout == LAYOUT_REAL && comparison_accepts(comparison, real_compare(NAN, operand->real)))
		return true;
	return ((comparison & COMPARE_LESS) != 0 && low < 0) ||
		   ((comparison & COMPARE_GREATER) != 0 && high > 0) ||
		   ((comparison & COMPARE_EQUAL) != 0 && low <= 0 && high >= 0);
}

static bool
is_constant(Layout layout, const ColumnStats *stats)
{
	return layout != LAYOUT_REAL && value_compare(layout, &stats->min, &stats->max) == 0;
}

static bool
bounds_allow_member(const ValueSet *set, const ColumnStats *stats)
{
	if (is_constant(set->layout, stats))
		return value_set_contains(set, &stats->min);
	if (set->values.count > MAX_VALUES_TO_WALK)
		return true;
	array_each(value, set->values)
		if (bounds_allow(set->layout, stats, COMPARE_EQUAL, &value))
			return true;
	return false;
}

static bool
bounds_allow_key(const KeySketch *sketch, const ColumnStats *stats)
{
	if (is_constant(sketch->layout, stats))
		return key_sketch_may_contain(sketch, &stats->min);
	return bounds_allow(sketch->layout, stats, COMPARE_AT_LEAST, &sketch->min) &&
		   bounds_allow(sketch->layout, stats, COMPARE_AT_MOST, &sketch->max);
}

static bool
leaf_may_match(const Filter *filter, const ColumnStats *stats)
{
	if (filter->kind == FILTER_IS_NULL)
		return stats->null_count != 0;
	if (stats->all_null)
		return false;
	if (filter->kind == FILTER_IS_NOT_NULL || filter->kind == FILTER_COMPARE_COLUMNS ||
		!has_bounds(filter->layout, stats))
		return true;
	switch (filter->kind)
	{
		case FILTER_COMPARE:
			return bounds_allow(filter->layout, stats, filter->comparison, &filter->operand);
		case FILTER_IN:
			return bounds_allow_member(filter->set, stats);
		case FILTER_NOT_IN:
			return !is_constant(filter->layout, stats) ||
				   !value_set_contains(filter->set, &stats->min);
		case FILTER_LIKE:
			return like_may_match(filter->pattern, stats->min.bytes, stats->max.bytes);
		case FILTER_NOT_LIKE:
			return !is_constant(LAYOUT_BYTES, stats) ||
				   !like_matches(filter->pattern, stats->min.bytes);
		default:
			return bounds_allow_key(filter->sketch, stats);
	}
}

bool
filter_may_match(const Filter *filter, const ColumnStats *stats)
{
	bool needs_all = filter->kind == FILTER_AND;

	if (filter->kind != FILTER_AND && filter->kind != FILTER_OR)
		return leaf_may_match(filter, &stats[filter->column]);
	check_stack_depth();
	array_each(child, filter->children)
		if (filter_may_match(child, stats) != needs_all)
			return !needs_all;
	return needs_all;
}

static bool
leaf_must_match(const Filter *filter, const ColumnStats *stats)
{
	if (filter->kind == FILTER_IS_NULL)
		return stats->all_null;
	if (stats->null_count != 0 || filter->kind == FILTER_IS_NOT_NULL)
		return stats->null_count == 0;
	if (filter->kind == FILTER_COMPARE_COLUMNS || !has_bounds(filter->layout, stats))
		return false;
	if (filter->kind == FILTER_COMPARE)
		return !bounds_allow(filter->layout, stats, opposite_comparison(filter->comparison),
							 &filter->operand);
	return is_constant(filter->layout, stats) &&
		   (filter->kind == FILTER_LIKE ? like_matches(filter->pattern, stats->min.bytes)
										: leaf_may_match(filter, stats));
}

bool
filter_must_match(const Filter *filter, const ColumnStats *stats)
{
	bool needs_all = filter->kind == FILTER_AND;

	if (filter->kind != FILTER_AND && filter->kind != FILTER_OR)
		return leaf_must_match(filter, &stats[filter->column]);
	check_stack_depth();
	array_each(child, filter->children)
		if (filter_must_match(child, stats) != needs_all)
			return !needs_all;
	return needs_all;
}

static const ValueSet *
fewest_values(const Filter *conjunction, int column, Layout layout)
{
	const ValueSet *fewest = NULL;

	array_each(child, conjunction->children)
	{
		const ValueSet *values = filter_possible_values(child, column, layout);

		if (values != NULL && (fewest == NULL || values->values.count < fewest->values.count))
			fewest = values;
	}
	return fewest;
}

static const ValueSet *
all_values(const Filter *disjunction, int column, Layout layout)
{
	ValueSet *all = value_set_create(layout);

	array_each(child, disjunction->children)
	{
		const ValueSet *values = filter_possible_values(child, column, layout);

		if (values == NULL)
			return NULL;
		array_each(value, values->values)
			value_set_add(all, &value);
	}
	return all;
}

const ValueSet *
filter_possible_values(const Filter *filter, int column, Layout layout)
{
	check_stack_depth();

	/* Equal reals can have different bits. */
	if (layout == LAYOUT_REAL)
		return NULL;
	if (filter->kind == FILTER_AND)
		return fewest_values(filter, column, layout);
	if (filter->kind == FILTER_OR)
		return all_values(filter, column, layout);
	if (filter->column == column && filter->kind == FILTER_IN)
		return filter->set;
	if (filter->column == column && filter->kind == FILTER_COMPARE &&
		filter->comparison == COMPARE_EQUAL)
	{
		ValueSet *only = value_set_create(layout);

		value_set_add(only, &filter->operand);
		return only;
	}
	return NULL;
}

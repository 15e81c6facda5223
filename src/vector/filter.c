/* Building filters and taking them apart. */
#include "vector/filter.h"

static Filter *
create_filter(FilterKind kind, int column, Layout layout)
{
	Filter *filter = palloc0(sizeof(Filter));

	filter->kind = kind;
	filter->column = filter->other_column = column;
	filter->layout = layout;
	scratch_init(&filter->verdicts);
	return filter;
}

static bool
is_junction(const Filter *filter)
{
	return filter->kind == FILTER_AND || filter->kind == FILTER_OR;
}

Filter *
filter_junction(FilterKind kind)
{
	return create_filter(kind, -1, LAYOUT_INTEGER);
}

void
filter_add(Filter *junction, Filter *child)
{
	if (child->kind != junction->kind)
		array_push(junction->children, child);
	else
		array_push_all(junction->children, child->children);
}

Filter *
filter_null_test(int column, bool is_null)
{
	return create_filter(is_null ? FILTER_IS_NULL : FILTER_IS_NOT_NULL, column, LAYOUT_INTEGER);
}

Filter *
filter_compare(int column, Layout layout, Comparison comparison, Value operand)
{
	Filter *filter = create_filter(FILTER_COMPARE, column, layout);

	filter->comparison = comparison;
	filter->operand = value_copy(layout, operand);
	return filter;
}

void
filter_move_operand(Filter *comparison, Value operand)
{
	comparison->operand = operand;
	comparison->verdicts_dictionary = 0;
}

Filter *
filter_compare_columns(int column, Comparison comparison, int other_column)
{
	Filter *filter = create_filter(FILTER_COMPARE_COLUMNS, column, LAYOUT_INTEGER);

	filter->comparison = comparison;
	filter->other_column = other_column;
	return filter;
}

Filter *
filter_membership(int column, const ValueSet *set, bool negated)
{
	Filter *filter = create_filter(negated ? FILTER_NOT_IN : FILTER_IN, column, set->layout);

	filter->set = set;
	return filter;
}

Filter *
filter_like(int column, const LikePattern *pattern, bool negated)
{
	Filter *filter = create_filter(negated ? FILTER_NOT_LIKE : FILTER_LIKE, column, LAYOUT_BYTES);

	filter->pattern = pattern;
	return filter;
}

Filter *
filter_sketch(int column, const KeySketch *sketch)
{
	Filter *filter;

	if (sketch->few_keys != NULL)
		return filter_membership(column, sketch->few_keys, false);
	filter = create_filter(FILTER_SKETCH, column, sketch->layout);
	filter->sketch = sketch;
	return filter;
}

static void
include_column(IntegerArray *columns, int wanted)
{
	array_each(column, *columns)
		if (column == wanted)
			return;
	array_push(*columns, wanted);
}

static void
collect_columns(const Filter *filter, IntegerArray *columns)
{
	check_stack_depth();
	array_each(child, filter->children)
		collect_columns(child, columns);
	if (!is_junction(filter))
	{
		include_column(columns, filter->column);
		include_column(columns, filter->other_column);
	}
}

IntegerArray
filter_columns(const Filter *filter)
{
	IntegerArray columns = {0};

	collect_columns(filter, &columns);
	return columns;
}

static bool
reads_only(const Filter *filter, const bool *allowed)
{
	check_stack_depth();
	array_each(child, filter->children)
		if (!reads_only(child, allowed))
			return false;
	return is_junction(filter) || (allowed[filter->column] && allowed[filter->other_column]);
}

void
filter_divide(const Filter *conjunction, const bool *allowed, Filter **within, Filter **rest)
{
	Assert(conjunction->kind == FILTER_AND);
	*within = filter_junction(FILTER_AND);
	*rest = filter_junction(FILTER_AND);
	array_each(child, conjunction->children)
		filter_add(reads_only(child, allowed) ? *within : *rest, child);
}

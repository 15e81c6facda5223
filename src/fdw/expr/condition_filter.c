/* Turns a plan's conditions into a filter, with each constant in the column's own unit. */
#include "fdw/expr/condition.h"

#include "access/sysattr.h"
#include "executor/executor.h"
#include "nodes/nodeFuncs.h"
#include "utils/array.h"

typedef struct Leaf
{
	int column;
	const DataType *type;
	Oid operand_type;
} Leaf;

static int
item(List *condition, ConditionItem which)
{
	return intVal(list_nth(condition, which));
}

static bool
is_junction(List *condition)
{
	return item(condition, CONDITION_KIND) <= CONDITION_OR;
}

static Filter *
always_false(void)
{
	return filter_junction(FILTER_OR);
}

static Filter *
pair(FilterKind kind, Filter *first, Filter *second)
{
	Filter *junction = filter_junction(kind);

	filter_add(junction, first);
	filter_add(junction, second);
	return junction;
}

/* A number beyond the column's 64 bits compares alike with every value. */
static Filter *
compare_number(const Leaf *leaf, Comparison comparison, int128 number)
{
	Layout layout = leaf->type->layout;

	if (layout == LAYOUT_WIDE || number == (int64) number)
		return filter_compare(leaf->column, layout, comparison, value_of_number(layout, number));
	return comparison_accepts(comparison, number > 0 ? -1 : 1)
			   ? filter_null_test(leaf->column, false)
			   : always_false();
}

/*
 * In the column's unit, the operand may fall between two values, as 1.5 does for an integer. Or it
 * may equal many, as a timestamp does for nanoseconds. range_of_datum() covers both.
 */
static Filter *
compare(const Leaf *leaf, Comparison comparison, Datum operand)
{
	NumberRange range;

	if (leaf->type->layout == LAYOUT_REAL || leaf->type->layout == LAYOUT_BYTES)
		return filter_compare(leaf->column, leaf->type->layout, comparison,
							  value_equal_to(operand, leaf->operand_type, leaf->type));
	range = range_of_datum(operand, leaf->operand_type, leaf->type);
	if (range.low == range.high || comparison == COMPARE_LESS || comparison == COMPARE_AT_LEAST)
		return compare_number(leaf, comparison, range.low);
	if (comparison == COMPARE_EQUAL)
		return range.low > range.high
				   ? always_false()
				   : pair(FILTER_AND, compare_number(leaf, COMPARE_AT_LEAST, range.low),
						  compare_number(leaf, COMPARE_AT_MOST, range.high));
	if (comparison == COMPARE_UNEQUAL)
		return pair(FILTER_OR, compare_number(leaf, COMPARE_LESS, range.low),
					compare_number(leaf, COMPARE_GREATER, range.high));
	return compare_number(leaf, comparison, range.high);
}

/* A ValueSet compares bits, which is wrong for nanosecond timestamps, the two zeros and NaN. */
static bool
needs_comparison(const Leaf *leaf, const Value *value)
{
	return type_has_nanos(leaf->type) ||
		   (leaf->type->layout == LAYOUT_REAL && (value->real == 0 || isnan(value->real)));
}

static Filter *
membership(const Leaf *leaf, ArrayType *array, bool negated)
{
	Filter *junction = filter_junction(negated ? FILTER_AND : FILTER_OR);
	ValueSet *set = value_set_create(leaf->type->layout);
	ArrayIterator elements = array_create_iterator(array, 0, NULL);
	Datum element;
	bool is_null;

	/* Even a NULL is "not in" an empty list. */
	if (ArrayGetNItems(ARR_NDIM(array), ARR_DIMS(array)) == 0)
		return junction;
	while (array_iterate(elements, &element, &is_null))
	{
		Value value =
			is_null ? NULL_VALUE : value_equal_to(element, leaf->operand_type, leaf->type);

		CHECK_FOR_INTERRUPTS();
		if (is_null && negated)
			return always_false();
		if (value.is_null)
			continue;
		if (needs_comparison(leaf, &value))
			filter_add(junction, compare(leaf, negated ? COMPARE_UNEQUAL : COMPARE_EQUAL, element));
		else
			value_set_add(set, &value);
	}
	filter_add(junction, filter_membership(leaf->column, set, negated));
	return junction->children.count == 1 ? junction->children.items[0] : junction;
}

static Filter *
like(const Leaf *leaf, Datum operand, bool negated)
{
	const LikePattern *pattern =
		like_compile(value_equal_to(operand, leaf->operand_type, leaf->type).bytes);

	if (pattern == NULL)
		ereport(ERROR, errcode(ERRCODE_INVALID_ESCAPE_SEQUENCE),
				errmsg("LIKE pattern must not end with escape character"));
	return filter_like(leaf->column, pattern, negated);
}

static Filter *
build_leaf(const FilterBuilder *builder, List *condition)
{
	ConditionKind kind = item(condition, CONDITION_KIND);
	Leaf leaf = {0};
	Datum operand;
	bool is_null;

	leaf.column = builder->locate(builder->argument,
								  (AttrNumber) item(condition, CONDITION_ATTRIBUTE), &leaf.type);
	if (kind == CONDITION_IS_NULL || kind == CONDITION_IS_NOT_NULL)
		return filter_null_test(leaf.column, kind == CONDITION_IS_NULL);
	if (kind == CONDITION_COMPARE_COLUMNS)
		return filter_compare_columns(
			leaf.column, item(condition, CONDITION_COMPARISON),
			builder->locate(builder->argument, (AttrNumber) item(condition, CONDITION_OPERAND),
							&leaf.type));

	leaf.operand_type = item(condition, CONDITION_OPERAND_TYPE);
	operand =
		ExecEvalExprSwitchContext(list_nth(builder->operands, item(condition, CONDITION_OPERAND)),
								  builder->context, &is_null);
	if (is_null)
		return always_false();
	if (kind == CONDITION_COMPARE)
		return compare(&leaf, item(condition, CONDITION_COMPARISON), operand);
	if (kind == CONDITION_LIKE || kind == CONDITION_NOT_LIKE)
		return like(&leaf, operand, kind == CONDITION_NOT_LIKE);
	return membership(&leaf, DatumGetArrayTypeP(operand), kind == CONDITION_NOT_IN);
}

static Filter *
build_junction(const FilterBuilder *builder, FilterKind kind, List *conditions, int first)
{
	Filter *junction = filter_junction(kind);

	check_stack_depth();
	for (int i = first; i < list_length(conditions); i++)
	{
		List *condition = list_nth(conditions, i);

		if (is_junction(condition))
			filter_add(junction,
					   build_junction(builder,
									  item(condition, CONDITION_KIND) == CONDITION_AND ? FILTER_AND
																					   : FILTER_OR,
									  condition, 1));
		else
			filter_add(junction, build_leaf(builder, condition));
	}
	return junction;
}

Filter *
build_filter(const FilterBuilder *builder, List *conditions)
{
	return build_junction(builder, FILTER_AND, conditions, 0);
}

Bitmapset *
condition_attributes(List *condition, Bitmapset *attributes)
{
	if (item(condition, CONDITION_KIND) == CONDITION_COMPARE_COLUMNS)
		attributes = bms_add_member(attributes, item(condition, CONDITION_OPERAND) -
													FirstLowInvalidHeapAttributeNumber);
	if (!is_junction(condition))
		return bms_add_member(attributes, item(condition, CONDITION_ATTRIBUTE) -
											  FirstLowInvalidHeapAttributeNumber);
	check_stack_depth();
	for (int i = 1; i < list_length(condition); i++)
		attributes = condition_attributes(list_nth(condition, i), attributes);
	return attributes;
}

static bool
has_executor_parameter(Node *node, void *unused)
{
	if (node == NULL)
		return false;
	return IsA(node, Param) ? ((Param *) node)->paramkind == PARAM_EXEC
							: expression_tree_walker(node, has_executor_parameter, NULL);
}

bool
condition_varies(List *condition, List *operands)
{
	ConditionKind kind = item(condition, CONDITION_KIND);

	if (!is_junction(condition))
		return kind != CONDITION_IS_NULL && kind != CONDITION_IS_NOT_NULL &&
			   kind != CONDITION_COMPARE_COLUMNS &&
			   has_executor_parameter(list_nth(operands, item(condition, CONDITION_OPERAND)), NULL);
	check_stack_depth();
	for (int i = 1; i < list_length(condition); i++)
		if (condition_varies(list_nth(condition, i), operands))
			return true;
	return false;
}

AttrNumber
condition_equated_column(List *condition)
{
	if (item(condition, CONDITION_KIND) != CONDITION_COMPARE ||
		item(condition, CONDITION_COMPARISON) != COMPARE_EQUAL)
		return InvalidAttrNumber;
	return (AttrNumber) item(condition, CONDITION_ATTRIBUTE);
}

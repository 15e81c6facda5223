#include "read/merge/aggregator.h"

#include "read/merge/entry_collector.h"
#include "read/merge/sketch_collector.h"
#include "table/schema/options.h"
#include "table/value/value_text.h"

typedef enum AggregateKind
{
	AGGREGATE_SUM,
	AGGREGATE_PRODUCT,
	AGGREGATE_MIN,
	AGGREGATE_MAX,
	AGGREGATE_LAST,
	AGGREGATE_LAST_NON_NULL,
	AGGREGATE_FIRST,
	AGGREGATE_FIRST_NON_NULL,
	AGGREGATE_AND,
	AGGREGATE_OR,
	AGGREGATE_LIST,
	AGGREGATE_ENTRIES,
	AGGREGATE_SKETCH
} AggregateKind;

typedef struct Function
{
	const char *name;
	AggregateKind kind;
	bool retracts;
	CollectorKind collects;		/* for AGGREGATE_ENTRIES */
	const UnionMethods *unites; /* for AGGREGATE_SKETCH */
} Function;

static const Function functions[] = {
	{"sum", AGGREGATE_SUM, .retracts = true},
	{"product", AGGREGATE_PRODUCT, .retracts = true},
	{"min", AGGREGATE_MIN},
	{"max", AGGREGATE_MAX},
	{"last_value", AGGREGATE_LAST, .retracts = true},
	{"last_non_null_value", AGGREGATE_LAST_NON_NULL, .retracts = true},
	{"first_value", AGGREGATE_FIRST},
	{"first_non_null_value", AGGREGATE_FIRST_NON_NULL},
	{"first_not_null_value", AGGREGATE_FIRST_NON_NULL},
	{"bool_and", AGGREGATE_AND},
	{"bool_or", AGGREGATE_OR},
	{"listagg", AGGREGATE_LIST},
	{"collect", AGGREGATE_ENTRIES, .retracts = true, .collects = COLLECT},
	{"merge_map", AGGREGATE_ENTRIES, .retracts = true, .collects = MERGE_MAP},
	{"merge_map_with_keytime", AGGREGATE_ENTRIES, .collects = MERGE_MAP_BY_TIME},
	{"nested_update", AGGREGATE_ENTRIES, .retracts = true, .collects = NESTED_UPDATE},
	{"nested_partial_update", AGGREGATE_ENTRIES, .collects = NESTED_PARTIAL_UPDATE},
	{"rbm32", AGGREGATE_SKETCH, .unites = &roaring32_union},
	{"rbm64", AGGREGATE_SKETCH, .unites = &roaring64_union},
	{"theta_sketch", AGGREGATE_SKETCH, .unites = &theta_union},
	{"hll_sketch", AGGREGATE_SKETCH, .unites = &hll_union},
};

struct Aggregator
{
	const char *table;
	const Field *field;
	const char *name;
	AggregateKind kind;
	bool retracts;
	bool ignores_retractions;
	Bytes delimiter;
	bool distinct;
	bool has_first;
	EntryCollector *entries;   /* for AGGREGATE_ENTRIES */
	SketchCollector *sketches; /* for AGGREGATE_SKETCH */
};

static bool
accepts_type(AggregateKind kind, const DataType *type)
{
	switch (kind)
	{
		case AGGREGATE_SUM:
		case AGGREGATE_PRODUCT:
			return type->kind >= TYPE_TINYINT && type->kind <= TYPE_DECIMAL;
		case AGGREGATE_AND:
		case AGGREGATE_OR:
			return type->kind == TYPE_BOOLEAN;
		case AGGREGATE_LIST:
			return type_is_string(type);
		case AGGREGATE_MIN:
		case AGGREGATE_MAX:
			return type_is_scalar(type);
		case AGGREGATE_SKETCH:
			return type->kind == TYPE_VARBINARY;
		default:
			return true;
	}
}

static const Function *
find_function(const char *name)
{
	for (size_t i = 0; i < lengthof(functions); i++)
		if (strcmp(functions[i].name, name) == 0)
			return &functions[i];
	return NULL;
}

bool
rejects_retractions(const char *function)
{
	const Function *found = find_function(function);

	return found != NULL && !found->retracts;
}

Aggregator *
aggregator_create(const TableSchema *schema, const Field *field, const char *function)
{
	const char *delimiter = field_option_verbatim(schema, field, OPTION_FIELDS_LIST_AGG_DELIMITER);
	const Function *found = find_function(function);
	Aggregator *aggregator = palloc(sizeof(Aggregator));
	EntryCollector *entries = NULL;

	if (found == NULL || !accepts_type(found->kind, &field->type) ||
		(found->kind == AGGREGATE_ENTRIES &&
		 (entries = entry_collector_create(schema, field, found->collects)) == NULL))
		fail_unsupported("merge", schema->origin->table,
						 "the aggregate function \"%s\" of column \"%s\"", function, field->name);
	*aggregator = (Aggregator){
		.table = schema->origin->table,
		.field = field,
		.name = function,
		.kind = found->kind,
		.retracts = found->retracts,
		.ignores_retractions = field_option_boolean(schema, field, OPTION_FIELDS_IGNORE_RETRACT),
		.delimiter = bytes_of_string(delimiter),
		.distinct = field_option_boolean(schema, field, OPTION_FIELDS_DISTINCT),
		.entries = entries};
	if (found->kind == AGGREGATE_SKETCH)
		aggregator->sketches = sketch_collector_create(schema, field, found->unites);
	return aggregator;
}

bool
aggregator_accumulates(const Aggregator *aggregator)
{
	return aggregator->kind != AGGREGATE_LAST && aggregator->kind != AGGREGATE_LAST_NON_NULL;
}

void
aggregator_reset(Aggregator *aggregator)
{
	aggregator->has_first = false;
	if (aggregator->entries != NULL)
		entry_collector_reset(aggregator->entries);
}

Value
aggregator_finish(Aggregator *aggregator, Value state)
{
	if (aggregator->entries != NULL)
		return entry_collector_finish(aggregator->entries, state);
	if (aggregator->sketches != NULL)
		return sketch_collector_finish(aggregator->sketches, state);
	return state;
}

void
aggregator_check_input(Aggregator *aggregator, Value input)
{
	if (aggregator->entries != NULL)
		entry_collector_check_input(aggregator->entries, input);
	if (aggregator->sketches != NULL && !input.is_null)
		sketch_collector_check_input(aggregator->sketches, input.bytes);
}

static void fail_arithmetic(const Aggregator *aggregator) pg_attribute_noreturn();

static void
fail_arithmetic(const Aggregator *aggregator)
{
	ereport(ERROR, errcode(ERRCODE_NUMERIC_VALUE_OUT_OF_RANGE),
			errmsg("the %s of column \"%s\" of Paimon table \"%s\" is out of range for %s",
				   aggregator->name, aggregator->field->name, aggregator->table,
				   aggregator->field->type.name));
}

static int128
divide_half_up(int128 dividend, int128 divisor)
{
	int128 remainder = dividend % divisor;
	int128 size = remainder < 0 ? -remainder : remainder;

	return dividend / divisor + (size >= (divisor < 0 ? -divisor : divisor) - size
									 ? ((dividend < 0) == (divisor < 0) ? 1 : -1)
									 : 0);
}

static Value
real_arithmetic(const Aggregator *aggregator, double a, double b, bool inverse)
{
	double result =
		aggregator->kind == AGGREGATE_SUM ? (inverse ? a - b : a + b) : (inverse ? a / b : a * b);

	/* A double is wide enough that rounding twice gives float arithmetic's own result. */
	return (Value){.real = aggregator->field->type.kind == TYPE_FLOAT ? (float) result : result};
}

static int128
exact_product(const Aggregator *aggregator, int128 a, int128 b, bool inverse)
{
	const DataType *type = &aggregator->field->type;
	int128 unit = power_of_ten(type->scale);
	int128 product;

	if ((inverse && b == 0) || __builtin_mul_overflow(a, inverse ? unit : b, &product))
		fail_arithmetic(aggregator);
	return type->kind == TYPE_DECIMAL ? divide_half_up(product, inverse ? b : unit)
		   : inverse				  ? a / b
									  : product;
}

/*
 * A sum or product, or its inverse for a retraction. Java's FieldSumAgg and FieldProductAgg raise
 * an error when an integer overflows, and give NULL when a decimal does.
 */
static Value
arithmetic(const Aggregator *aggregator, Value a, Value b, bool inverse)
{
	const DataType *type = &aggregator->field->type;
	int128 left = value_number(type->layout, &a);
	int128 right = value_number(type->layout, &b);
	int128 result;

	if (type->layout == LAYOUT_REAL)
		return real_arithmetic(aggregator, a.real, b.real, inverse);
	if (aggregator->kind == AGGREGATE_PRODUCT)
		result = exact_product(aggregator, left, right, inverse);
	else if (__builtin_add_overflow(left, inverse ? -right : right, &result))
		return NULL_VALUE;

	/* Java's DecimalUtils adds decimals of up to 18 digits without checking their precision. */
	if (type->kind == TYPE_DECIMAL && aggregator->kind == AGGREGATE_SUM &&
		type->layout == LAYOUT_INTEGER && result == (int64) result)
		return value_of_number(type->layout, result);
	if (type_holds_number(type, result))
		return value_of_number(type->layout, result);
	if (type->kind != TYPE_DECIMAL)
		fail_arithmetic(aggregator);
	return NULL_VALUE;
}

/* Takes the next item off a list. Its data is NULL after the last. */
static Bytes
take_item(Bytes *list, Bytes delimiter)
{
	const uint8 *found =
		delimiter.size > 0 ? memmem(list->data, list->size, delimiter.data, delimiter.size) : NULL;
	Bytes item = bytes_of(list->data, found != NULL ? (size_t) (found - list->data) : list->size);

	*list = found != NULL
				? bytes_of(found + delimiter.size, list->size - item.size - delimiter.size)
				: bytes_of(NULL, 0);
	return item;
}

static bool
list_contains(Bytes list, Bytes delimiter, Bytes item)
{
	while (list.data != NULL)
		if (bytes_equal(take_item(&list, delimiter), item))
			return true;
	return false;
}

/* As Java's FieldListaggAgg, which skips blank strings. */
static Value
extend_list(const Aggregator *aggregator, Value list, Value input)
{
	StringInfoData text;

	if (input.is_null || text_is_blank(input.bytes))
		return list;
	if (list.is_null || text_is_blank(list.bytes))
		return input;
	initStringInfo(&text);
	append_bytes(&text, list.bytes.data, list.bytes.size);
	while (input.bytes.data != NULL)
	{
		Bytes item = take_item(&input.bytes,
							   aggregator->distinct ? aggregator->delimiter : bytes_of(NULL, 0));

		CHECK_FOR_INTERRUPTS();
		if (aggregator->distinct &&
			(text_is_blank(item) ||
			 list_contains(bytes_of_buffer(&text), aggregator->delimiter, item)))
			continue;
		append_bytes(&text, aggregator->delimiter.data, aggregator->delimiter.size);
		append_bytes(&text, item.data, item.size);
	}
	return (Value){.bytes = bytes_of_buffer(&text)};
}

Value
aggregator_add(Aggregator *aggregator, Value state, Value input)
{
	Layout layout = aggregator->field->type.layout;

	switch (aggregator->kind)
	{
		case AGGREGATE_LAST:
			return input;
		case AGGREGATE_LIST:
			return extend_list(aggregator, state, input);
		case AGGREGATE_ENTRIES:
			return entry_collector_add(aggregator->entries, state, input);
		case AGGREGATE_SKETCH:
			return sketch_collector_add(aggregator->sketches, state, input, false);
		case AGGREGATE_FIRST:
		case AGGREGATE_FIRST_NON_NULL:
			if (aggregator->has_first ||
				(input.is_null && aggregator->kind == AGGREGATE_FIRST_NON_NULL))
				return state;
			aggregator->has_first = true;
			return input;
		default:
			break;
	}
	if (state.is_null || input.is_null)
		return state.is_null ? input : state;
	switch (aggregator->kind)
	{
		case AGGREGATE_SUM:
		case AGGREGATE_PRODUCT:
			return arithmetic(aggregator, state, input, false);
		case AGGREGATE_MIN:
		case AGGREGATE_AND:
			return value_compare(layout, &state, &input) < 0 ? state : input;
		case AGGREGATE_MAX:
		case AGGREGATE_OR:
			return value_compare(layout, &state, &input) < 0 ? input : state;
		default:
			return input;
	}
}

/*
 * Java's FieldAggregator.aggReversed() swaps the arguments. FieldCollectAgg does not, unless it is
 * wrapped in a FieldIgnoreRetractAgg.
 */
Value
aggregator_add_older(Aggregator *aggregator, Value state, Value input)
{
	if (strcmp(aggregator->name, "collect") == 0 && !aggregator->ignores_retractions)
		return aggregator_add(aggregator, state, input);
	if (aggregator->entries != NULL)
		return entry_collector_add_older(aggregator->entries, state, input);
	if (aggregator->sketches != NULL)
		return sketch_collector_add(aggregator->sketches, state, input, true);
	return aggregator_add(aggregator, input, state);
}

Value
aggregator_retract(const Aggregator *aggregator, Value state, Value input)
{
	Layout layout = aggregator->field->type.layout;

	if (aggregator->ignores_retractions)
		return state;
	if (!aggregator->retracts)
		ereport(
			ERROR, errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
			errmsg(
				"aggregate function \"%s\" of column \"%s\" of Paimon table \"%s\" cannot retract a row",
				aggregator->name, aggregator->field->name, aggregator->table),
			errhint("Set the table's option \"%s\" to true.",
					field_option_key(aggregator->field, OPTION_FIELDS_IGNORE_RETRACT)));
	switch (aggregator->kind)
	{
		case AGGREGATE_ENTRIES:
			return entry_collector_retract(aggregator->entries, state, input);
		case AGGREGATE_LAST:
			return NULL_VALUE;
		case AGGREGATE_LAST_NON_NULL:
			return input.is_null ? state : NULL_VALUE;
		case AGGREGATE_PRODUCT:
			return state.is_null || input.is_null ? state
												  : arithmetic(aggregator, state, input, true);
		case AGGREGATE_SUM:
			if (state.is_null && !input.is_null)
				state = layout == LAYOUT_REAL ? (Value){.real = -0.0} : value_of_number(layout, 0);
			return input.is_null ? state : arithmetic(aggregator, state, input, true);
		default:
			elog(ERROR, "no way to retract from \"%s\"", aggregator->name);
	}
}

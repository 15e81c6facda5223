#include "fdw/datum/variant.h"

#include "catalog/pg_type.h"
#include "utils/builtins.h"

#include "format/variant_builder.h"
#include "vector/nested.h"

typedef struct Decoder
{
	JsonbBuilder *builder;
	VariantNames names;
	size_t bytes_left; /* a budget: members that share bytes could multiply without end */
} Decoder;

static void
push_variant(Decoder *decoder, JsonbIteratorToken token, Cursor bytes)
{
	JsonbBuilder *builder = decoder->builder;
	Variant variant = variant_parse(bytes);
	bool is_object = variant.kind == VARIANT_OBJECT;
	size_t own_size = variant.kind == VARIANT_SCALAR ? variant.encoded.size : 1;

	CHECK_FOR_INTERRUPTS();
	check_stack_depth();
	if (own_size > decoder->bytes_left)
		fail_damaged(bytes.origin, "a VARIANT has more values than bytes");
	decoder->bytes_left -= own_size;
	if (variant.kind == VARIANT_SCALAR)
	{
		jsonb_push(builder, token, jsonb_of_scalar(builder->column, &variant.type, &variant.value));
		return;
	}
	pushJsonbValue(&builder->state, is_object ? WJB_BEGIN_OBJECT : WJB_BEGIN_ARRAY, NULL);
	for (uint32 i = 0; i < variant.count; i++)
	{
		if (is_object)
			jsonb_push(
				builder, WJB_KEY,
				jsonb_string(builder->column, variant_member_name(&variant, i, &decoder->names)));
		push_variant(decoder, is_object ? WJB_VALUE : WJB_ELEM, variant_member(&variant, i));
	}
	pushJsonbValue(&builder->state, is_object ? WJB_END_OBJECT : WJB_END_ARRAY, NULL);
}

void
variant_push(JsonbBuilder *builder, JsonbIteratorToken token, Bytes items)
{
	Origin origin = {builder->column->table, .column = builder->column->field->name};
	Cursor members = cursor_over(items, &origin);
	Bytes value = nested_next(&members, LAYOUT_BYTES).bytes;
	Bytes metadata = nested_next(&members, LAYOUT_BYTES).bytes;
	Decoder decoder = {builder, variant_names(cursor_over(metadata, &origin)), value.size};

	push_variant(&decoder, token, cursor_over(value, &origin));
}

/*
 * As Java's GenericVariantBuilder parses JSON: an integer if it is one, else a decimal if one holds
 * it, else a double.
 */
static void
append_number(VariantBuilder *builder, Datum number)
{
	int scale = DatumGetInt32(DirectFunctionCall1(numeric_scale, number));
	DataType type = {TYPE_DECIMAL, LAYOUT_WIDE, .precision = MAX_DECIMAL_DIGITS,
					 .scale = Min(scale, MAX_DECIMAL_DIGITS)};
	NumberRange range = range_of_datum(number, NUMERICOID, &type);
	Value value = {.wide = range.low};

	if (range.low != range.high || !type_holds_number(&type, range.low))
	{
		type = (DataType){TYPE_DOUBLE, LAYOUT_REAL};
		value.real = DatumGetFloat8(DirectFunctionCall1(numeric_float8, number));
	}
	else if (scale == 0 && range.low == (int64) range.low)
		type.kind = TYPE_BIGINT;
	variant_append_scalar(builder, &type, value);
}

static void
append_json(VariantBuilder *builder, const JsonbValue *json)
{
	CHECK_FOR_INTERRUPTS();
	check_stack_depth();
	if (json->type == jbvBinary)
	{
		JsonbIterator *iterator = JsonbIteratorInit(json->val.binary.data);
		VariantContainer container = variant_open(
			builder, JsonContainerIsObject(json->val.binary.data) ? VARIANT_OBJECT : VARIANT_ARRAY);
		Bytes name = {0};
		JsonbValue part;

		for (JsonbIteratorToken token;
			 (token = JsonbIteratorNext(&iterator, &part, true)) != WJB_DONE;)
			if (token == WJB_KEY)
				name = bytes_of(part.val.string.val, part.val.string.len);
			else if (token == WJB_VALUE || token == WJB_ELEM)
			{
				variant_add_member(builder, &container, name);
				append_json(builder, &part);
			}
		variant_close(builder, &container);
	}
	else if (json->type == jbvNumeric)
		append_number(builder, NumericGetDatum(json->val.numeric));
	else if (json->type == jbvString)
		variant_append_scalar(
			builder, &(DataType){TYPE_VARCHAR, LAYOUT_BYTES},
			(Value){.bytes = bytes_of(json->val.string.val, json->val.string.len)});
	else
		variant_append_scalar(builder, &(DataType){TYPE_BOOLEAN, LAYOUT_INTEGER},
							  json->type == jbvBool ? (Value){.integer = json->val.boolean}
													: NULL_VALUE);
}

void
variant_of_jsonb(const TypedField *column, const JsonbValue *json, StringInfo items)
{
	VariantBuilder builder;
	int start = items->len;

	variant_builder_init(&builder);
	append_json(&builder, json);
	variant_finish(&builder, items);
	if (items->len - start > VARIANT_SIZE_LIMIT)
		fail_to_convert(column, ERRCODE_PROGRAM_LIMIT_EXCEEDED,
						"is larger than the VARIANT values that Java reads", NULL);
}

#include "fdw/datum/nested_datum.h"

#include "catalog/pg_type.h"
#include "utils/array.h"
#include "utils/typcache.h"

#include "fdw/datum/jsonb_scalar.h"
#include "fdw/datum/variant.h"
#include "vector/nested.h"

static void push_value(JsonbBuilder *builder, JsonbIteratorToken token, const DataType *type,
					   Value value);

static Datum
array_datum(const TypedField *column, Cursor items)
{
	const DataType *type = column->field->type.members.items[0].type;
	const TypeCacheEntry *element_type =
		lookup_type_cache(lookup_type_cache(column->sql_type, 0)->typelem, 0);
	Field field;
	TypedField element = typed_member(column, type, element_type->type_id, &field);
	int lower_bound = 1;
	int count = 0;
	Datum *values;
	bool *nulls;

	for (Cursor counted = items; cursor_remaining(&counted) > 0; count++)
		nested_next(&counted, type->layout);
	values = palloc(count * sizeof(Datum));
	nulls = palloc(count);
	for (int i = 0; i < count; i++)
	{
		Value value = nested_next(&items, type->layout);

		nulls[i] = value.is_null;
		values[i] = value.is_null ? 0 : datum_of_value(&element, &value);
	}
	return PointerGetDatum(construct_md_array(values, nulls, 1, &count, &lower_bound,
											  element.sql_type, element_type->typlen,
											  element_type->typbyval, element_type->typalign));
}

static void
push_members(JsonbBuilder *builder, const DataType *type, Cursor *items)
{
	pushJsonbValue(&builder->state, WJB_BEGIN_OBJECT, NULL);
	array_each(member, type->members)
	{
		jsonb_push(builder, WJB_KEY, jsonb_string(builder->column, bytes_of_string(member.name)));
		push_value(builder, WJB_VALUE, member.type, nested_next(items, member.type->layout));
	}
	pushJsonbValue(&builder->state, WJB_END_OBJECT, NULL);
}

/* For an ARRAY, and for a MAP with nested keys, which becomes a list of key-value objects. */
static void
push_list(JsonbBuilder *builder, const DataType *type, Cursor *items)
{
	const DataType *element = type->members.items[0].type;

	pushJsonbValue(&builder->state, WJB_BEGIN_ARRAY, NULL);
	while (cursor_remaining(items) > 0)
		if (type->kind == TYPE_MAP)
			push_members(builder, type, items);
		else
			push_value(builder, WJB_ELEM, element, nested_next(items, element->layout));
	pushJsonbValue(&builder->state, WJB_END_ARRAY, NULL);
}

static void
push_map(JsonbBuilder *builder, const DataType *type, Cursor *items)
{
	const DataType *key_type = type->members.items[0].type;
	const DataType *value_type = type->members.items[1].type;

	pushJsonbValue(&builder->state, WJB_BEGIN_OBJECT, NULL);
	while (cursor_remaining(items) > 0)
	{
		Value key = nested_next(items, key_type->layout);

		if (key.is_null)
			fail_to_convert(builder->column, ERRCODE_NULL_VALUE_NOT_ALLOWED,
							"has a map key that is NULL, which jsonb cannot hold", NULL);
		jsonb_push(builder, WJB_KEY, jsonb_key_of_scalar(builder->column, key_type, &key));
		push_value(builder, WJB_VALUE, value_type, nested_next(items, value_type->layout));
	}
	pushJsonbValue(&builder->state, WJB_END_OBJECT, NULL);
}

static void
push_value(JsonbBuilder *builder, JsonbIteratorToken token, const DataType *type, Value value)
{
	Cursor items;

	CHECK_FOR_INTERRUPTS();
	if (value.is_null || !type_is_nested(type))
	{
		jsonb_push(builder, token, jsonb_of_scalar(builder->column, type, &value));
		return;
	}
	items = cursor_over(value.bytes, NULL);
	if (type->kind == TYPE_VARIANT)
		variant_push(builder, token, value.bytes);
	else if (type->kind == TYPE_ROW)
		push_members(builder, type, &items);
	else if (type->kind == TYPE_MAP && type_is_scalar(type->members.items[0].type))
		push_map(builder, type, &items);
	else
		push_list(builder, type, &items);
}

Datum
datum_of_nested(const TypedField *column, Bytes items)
{
	JsonbBuilder builder = {column};
	JsonbValue *wrapper;

	if (column->sql_type != JSONBOID)
		return array_datum(column, cursor_over(items, NULL));

	/* A VARIANT may be a scalar, which pushJsonbValue() takes only inside a container. */
	pushJsonbValue(&builder.state, WJB_BEGIN_ARRAY, NULL);
	push_value(&builder, WJB_ELEM, &column->field->type, (Value){.bytes = items});
	wrapper = pushJsonbValue(&builder.state, WJB_END_ARRAY, NULL);
	return JsonbPGetDatum(JsonbValueToJsonb(&wrapper->val.array.elems[0]));
}

#include "fdw/datum/nested_value.h"

#include "catalog/pg_type.h"
#include "utils/arrayaccess.h"
#include "utils/builtins.h"
#include "utils/lsyscache.h"
#include "utils/timestamp.h"
#include "utils/typcache.h"

#include "base/clock.h"
#include "base/map.h"
#include "fdw/datum/datetime_text.h"
#include "fdw/datum/nested_datum.h"
#include "fdw/datum/types.h"
#include "fdw/datum/variant.h"
#include "vector/nested.h"

typedef struct Encoder
{
	const TypedField *column;
	bool was_stored; /* see nested_of_stored_datum() */
	StringInfoData items;
} Encoder;

static void append_members(Encoder *encoder, const DataType *type, const JsonbValue *json);

static void fail_shape(const Encoder *encoder, const DataType *type, const char *expected)
	pg_attribute_noreturn();

static void
fail_shape(const Encoder *encoder, const DataType *type, const char *expected)
{
	fail_to_convert(encoder->column, ERRCODE_INVALID_PARAMETER_VALUE,
					psprintf("needs %s for its %s", expected, type->name), NULL);
}

static void
append_null(Encoder *encoder, const char *name, bool nullable)
{
	if (!nullable && !encoder->was_stored)
		fail_to_convert(encoder->column, ERRCODE_NOT_NULL_VIOLATION,
						psprintf("has a null \"%s\", which must not be null", name), NULL);
	nested_append(&encoder->items, LAYOUT_BYTES, &NULL_VALUE);
}

static void
append_datum(Encoder *encoder, const DataType *type, Oid sql_type, Datum datum)
{
	Field field;
	TypedField member = typed_member(encoder->column, type, sql_type, &field);
	Value value = encoder->was_stored ? value_equal_to(datum, sql_type, type)
									  : value_of_datum(&member, datum);

	nested_append(&encoder->items, type->layout, &value);
}

/* Paimon's type VECTOR is an array of a fixed length, without NULLs. */
static bool
has_fixed_length(const DataType *type)
{
	return type->kind == TYPE_ARRAY && type->precision > 0;
}

static void
require_length(const Encoder *encoder, const DataType *type, int count)
{
	if (has_fixed_length(type) && count != type->precision)
		fail_shape(encoder, type, psprintf("%d elements", type->precision));
}

static void
append_elements(Encoder *encoder, const DataType *type, AnyArrayType *array)
{
	const TypeMember *element = &type->members.items[0];
	const TypeCacheEntry *form = lookup_type_cache(AARR_ELEMTYPE(array), 0);
	int count = ArrayGetNItems(AARR_NDIM(array), AARR_DIMS(array));
	array_iter iterator;

	if (AARR_NDIM(array) > 1)
		fail_shape(encoder, type, "an array of one dimension");
	require_length(encoder, type, count);
	array_iter_setup(&iterator, array);
	for (int i = 0; i < count; i++)
	{
		bool is_null;
		Datum datum =
			array_iter_next(&iterator, &is_null, i, form->typlen, form->typbyval, form->typalign);

		if (is_null)
			append_null(encoder, element->name, element->type->nullable && !has_fixed_length(type));
		else
			append_datum(encoder, element->type, form->type_id, datum);
	}
}

/*
 * An instant without a zone is read as UTC, as we show them. That is refused where the session's
 * zone differs from UTC, since the user could have meant either.
 */
static Datum
parse_temporal(const Encoder *encoder, const DataType *type, Oid sql_type, const char *text)
{
	DateTimeReading reading = read_datetime(text, sql_type);

	if (reading.problem != NULL)
		fail_to_convert(encoder->column, reading.sqlstate,
						psprintf("has an invalid %s: %s", type->name, reading.problem), NULL);
	if (reading.lacks_zone &&
		zone_offset_millis(session_timezone, DatumGetTimestampTz(reading.datum) / 1000 -
												 SetEpochTimestamp() / 1000) != 0)
		fail_to_convert(encoder->column, ERRCODE_INVALID_DATETIME_FORMAT,
						psprintf("has the instant \"%s\", which lacks a zone", text),
						"Add an offset such as +08:00, or Z for UTC.");
	return reading.datum;
}

static void
append_parsed(Encoder *encoder, const DataType *type, char *text)
{
	Oid sql_type = sql_type_of(type).oid;
	Oid input, parameter;

	if (type->kind >= TYPE_DATE)
	{
		append_datum(encoder, type, sql_type, parse_temporal(encoder, type, sql_type, text));
		return;
	}
	getTypeInputInfo(sql_type, &input, &parameter);
	append_datum(encoder, type, sql_type, OidInputFunctionCall(input, text, parameter, -1));
}

static char *
string_of(const JsonbValue *json)
{
	return pnstrdup(json->val.string.val, json->val.string.len);
}

static void
append_number(Encoder *encoder, const DataType *type, Datum number)
{
	if (type_is_integer(type))
	{
		NumberRange range = range_of_datum(number, NUMERICOID, type);

		if (range.low != range.high)
			fail_shape(encoder, type, "a whole number");
	}
	if (type->layout == LAYOUT_REAL)
	{
		char *text = DatumGetCString(DirectFunctionCall1(numeric_out, number));

		/* jsonb_of_scalar() spells a stored -0 as 0.0. */
		append_parsed(encoder, type,
					  encoder->was_stored && strcmp(text, "0.0") == 0 ? pstrdup("-0") : text);
	}
	else
		append_datum(encoder, type, NUMERICOID, number);
}

static void
append_scalar(Encoder *encoder, const DataType *type, const JsonbValue *json)
{
	bool is_number = type->kind >= TYPE_TINYINT && type->kind <= TYPE_DECIMAL;

	if (type->kind == TYPE_BOOLEAN && json->type == jbvBool)
		append_datum(encoder, type, BOOLOID, BoolGetDatum(json->val.boolean));
	else if (is_number && json->type == jbvNumeric)
		append_number(encoder, type, NumericGetDatum(json->val.numeric));
	else if (json->type == jbvString && (type->kind > TYPE_DECIMAL || type->layout == LAYOUT_REAL))
		append_parsed(encoder, type, string_of(json));
	else
		fail_shape(encoder, type,
				   is_number					? "a JSON number"
				   : type->kind == TYPE_BOOLEAN ? "true or false"
												: "a JSON string");
}

/* json is NULL if an object lacks the member. */
static void
append_item(Encoder *encoder, const TypeMember *member, bool nullable, const JsonbValue *json)
{
	int start;

	CHECK_FOR_INTERRUPTS();
	if (json == NULL || (json->type == jbvNull && (nullable || member->type->kind != TYPE_VARIANT)))
		append_null(encoder, member->name, nullable);
	else if (!type_is_nested(member->type))
		append_scalar(encoder, member->type, json);
	else
	{
		start = nested_open(&encoder->items);
		append_members(encoder, member->type, json);
		nested_close(&encoder->items, start);
	}
}

static JsonbContainer *
require_container(const Encoder *encoder, const DataType *type, const JsonbValue *json, bool object)
{
	if (json->type != jbvBinary || JsonContainerIsObject(json->val.binary.data) != object)
		fail_shape(encoder, type, object ? "a JSON object" : "a JSON array");
	return json->val.binary.data;
}

static void
append_fields(Encoder *encoder, const DataType *type, const JsonbValue *json)
{
	JsonbContainer *object = require_container(encoder, type, json, true);
	uint32 found = 0;
	StringInfoData names;

	for (int i = 0; i < type->members.count; i++)
	{
		const TypeMember *member = &type->members.items[i];
		JsonbValue space;
		const JsonbValue *field =
			getKeyJsonValueFromContainer(object, member->name, (int) strlen(member->name), &space);

		found += field != NULL;
		append_item(encoder, member, member->type->nullable && (type->kind != TYPE_MAP || i > 0),
					field);
	}
	if (found == JsonContainerSize(object))
		return;
	initStringInfo(&names);
	array_each(member, type->members)
		appendStringInfo(&names, "%s\"%s\"", names.len > 0 ? ", " : "", member.name);
	fail_shape(encoder, type, psprintf("an object with no keys but %s", names.data));
}

/* Different texts can be the same key, as "1" and "01" are. */
static void
require_distinct_keys(const Encoder *encoder, const DataType *type, int start)
{
	Cursor entries =
		cursor_over(bytes_of(encoder->items.data + start, encoder->items.len - start), NULL);
	Map *seen = map_create();

	while (cursor_remaining(&entries) > 0)
	{
		Bytes key = {entries.next};

		CHECK_FOR_INTERRUPTS();
		nested_next(&entries, type->members.items[0].type->layout);
		key.size = entries.next - key.data;
		nested_next(&entries, type->members.items[1].type->layout);
		if (map_get(seen, key) != NULL)
			fail_shape(encoder, type, "distinct keys");
		map_put(seen, key, seen);
	}
}

static void
append_keyed_entries(Encoder *encoder, const DataType *type, const JsonbValue *json)
{
	JsonbIterator *iterator = JsonbIteratorInit(require_container(encoder, type, json, true));
	const TypeMember *value = &type->members.items[1];
	JsonbIteratorToken token;
	JsonbValue part;

	while ((token = JsonbIteratorNext(&iterator, &part, true)) != WJB_DONE)
		if (token == WJB_KEY)
			append_parsed(encoder, type->members.items[0].type, string_of(&part));
		else if (token == WJB_VALUE)
			append_item(encoder, value, value->type->nullable, &part);
}

/* For an ARRAY, and for a MAP with nested keys, which is a list of key-value objects. */
static void
append_list(Encoder *encoder, const DataType *type, const JsonbValue *json)
{
	JsonbContainer *array = require_container(encoder, type, json, false);
	JsonbIterator *iterator = JsonbIteratorInit(array);
	const TypeMember *element = &type->members.items[0];
	JsonbValue part;

	require_length(encoder, type, (int) JsonContainerSize(array));
	JsonbIteratorNext(&iterator, &part, true);
	while (JsonbIteratorNext(&iterator, &part, true) == WJB_ELEM)
		if (type->kind == TYPE_MAP)
			append_fields(encoder, type, &part);
		else
			append_item(encoder, element, element->type->nullable && !has_fixed_length(type),
						&part);
}

static void
append_members(Encoder *encoder, const DataType *type, const JsonbValue *json)
{
	int start = encoder->items.len;

	if (type->kind == TYPE_VARIANT)
		variant_of_jsonb(encoder->column, json, &encoder->items);
	else if (type->kind == TYPE_ROW)
		append_fields(encoder, type, json);
	else if (type->kind == TYPE_MAP && type_is_scalar(type->members.items[0].type))
		append_keyed_entries(encoder, type, json);
	else
		append_list(encoder, type, json);
	if (type->kind == TYPE_MAP && !type_is_string(type->members.items[0].type) &&
		!encoder->was_stored)
		require_distinct_keys(encoder, type, start);
}

static Value
encode(Encoder encoder, Datum datum)
{
	const DataType *type = &encoder.column->field->type;

	initStringInfo(&encoder.items);
	if (encoder.column->sql_type == JSONBOID)
	{
		Jsonb *document = DatumGetJsonbP(datum);
		JsonbValue json;

		if (!JsonbExtractScalar(&document->root, &json))
			JsonbToJsonbValue(document, &json);
		append_members(&encoder, type, &json);
	}
	else
		append_elements(&encoder, type, DatumGetAnyArrayP(datum));
	return (Value){.bytes = bytes_of_buffer(&encoder.items)};
}

Value
nested_of_datum(const TypedField *column, Datum datum)
{
	return encode((Encoder){column, false}, datum);
}

Value
nested_of_stored_datum(const TypedField *column, Datum datum)
{
	return encode((Encoder){column, true}, datum);
}

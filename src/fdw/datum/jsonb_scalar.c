#include "fdw/datum/jsonb_scalar.h"

#include "catalog/pg_type.h"
#include "utils/builtins.h"
#include "utils/json.h"

#include "fdw/datum/nested_datum.h"
#include "fdw/datum/scaled_numeric.h"
#include "fdw/datum/types.h"
#include "table/value/value_text.h"

JsonbValue
jsonb_string(const TypedField *column, Bytes text)
{
	if (!bytes_are_text(text))
		fail_to_convert(column, ERRCODE_CHARACTER_NOT_IN_REPERTOIRE,
						"is not valid UTF-8, or has a NUL character", NULL);
	return (JsonbValue){.type = jbvString, .val.string = {(int) text.size, (char *) text.data}};
}

static const char *
hex_text(Bytes bytes)
{
	char *text = palloc0(2 * bytes.size + sizeof("\\x"));

	text[0] = '\\';
	text[1] = 'x';
	hex_encode((const char *) bytes.data, bytes.size, text + 2);
	return text;
}

static const char *
temporal_text(const TypedField *column, const DataType *type, const Value *value)
{
	const int utc = 0;
	Field field;
	TypedField member = typed_member(column, type, sql_type_of(type).oid, &field);

	return JsonEncodeDateTime(NULL, datum_of_value(&member, value), member.sql_type, &utc);
}

static Bytes
scalar_text(const TypedField *column, const DataType *type, const Value *value)
{
	if (type_is_string(type))
		return value->bytes;
	if (type->layout == LAYOUT_BYTES)
		return bytes_of_string(hex_text(value->bytes));
	if (type->layout == LAYOUT_REAL)
		return bytes_of_string(shortest_decimal(value->real, type->kind == TYPE_FLOAT));
	if (type->kind >= TYPE_DATE)
		return bytes_of_string(temporal_text(column, type, value));
	return value_text(value, type, TEXT_CAST, NULL);
}

JsonbValue
jsonb_key_of_scalar(const TypedField *column, const DataType *type, const Value *value)
{
	return jsonb_string(column, scalar_text(column, type, value));
}

JsonbValue
jsonb_of_scalar(const TypedField *column, const DataType *type, const Value *value)
{
	Datum number;

	if (value->is_null)
		return (JsonbValue){.type = jbvNull};
	if (type->kind == TYPE_BOOLEAN)
		return (JsonbValue){.type = jbvBool, .val.boolean = value->integer != 0};
	if (type_is_integer(type) || type->kind == TYPE_DECIMAL)
		number = numeric_of_scaled(value_number(type->layout, value), type->scale);
	else if (type->layout == LAYOUT_REAL && value->real == 0 && signbit(value->real))
		number = numeric_of_scaled(0, 1); /* jsonb has no -0, but an UPDATE can tell 0.0 from 0 */
	else if (type->layout == LAYOUT_REAL && isfinite(value->real))
		number =
			DirectFunctionCall3(numeric_in, PointerGetDatum(scalar_text(column, type, value).data),
								ObjectIdGetDatum(InvalidOid), Int32GetDatum(-1));
	else
		return jsonb_key_of_scalar(column, type, value);
	return (JsonbValue){.type = jbvNumeric, .val.numeric = DatumGetNumeric(number)};
}

#include "fdw/functions/partition_result.h"

#include "base/clock.h"
#include "fdw/datum/jsonb_scalar.h"
#include "fdw/datum/types.h"

/* PostgreSQL would cut the fraction to microseconds. */
static const char *
text_with_nanos(const TypedField *key, const Value *value, int64 nanos)
{
	JsonbValue whole =
		jsonb_key_of_scalar(key, &key->field->type, &(Value){.wide = value->wide - nanos});
	const char *text = pnstrdup(whole.val.string.val, whole.val.string.len);
	int seconds_end = (int) (strcspn(text, "T") + strlen("THH:MM:SS"));
	int digits = NANO_DIGITS;

	for (; nanos % 10 == 0; nanos /= 10)
		digits--;
	return psprintf("%.*s.%0*lld%s", seconds_end, text, digits, (long long) nanos,
					text + seconds_end);
}

/* As in any jsonb, except where that would make two partitions look alike. */
static JsonbValue
exact_jsonb(const TypedField *key, const Value *value)
{
	const DataType *type = &key->field->type;
	int64 nanos =
		!value->is_null && type_has_nanos(type)
			? (int64) (value->wide - floor_divide(value->wide, NANOS_PER_SECOND) * NANOS_PER_SECOND)
			: 0;

	if (nanos != 0)
		return jsonb_string(key, bytes_of_string(text_with_nanos(key, value, nanos)));
	if (!value->is_null && type->layout == LAYOUT_REAL && value->real == 0 && signbit(value->real))
		return jsonb_key_of_scalar(key, type, value);
	return jsonb_of_scalar(key, type, value);
}

Datum
partition_jsonb(const TableSchema *schema, const PartitionState *partition)
{
	JsonbParseState *state = NULL;

	pushJsonbValue(&state, WJB_BEGIN_OBJECT, NULL);
	for (int i = 0; i < schema->partition_keys.count; i++)
	{
		const Field *field = schema->partition_keys.items[i];
		TypedField key = {field, sql_type_of(&field->type).oid, schema->origin->table};
		JsonbValue name = jsonb_string(&key, bytes_of_string(field->name));
		JsonbValue value = exact_jsonb(&key, &partition->values[i]);

		pushJsonbValue(&state, WJB_KEY, &name);
		pushJsonbValue(&state, WJB_VALUE, &value);
	}
	return JsonbPGetDatum(JsonbValueToJsonb(pushJsonbValue(&state, WJB_END_OBJECT, NULL)));
}

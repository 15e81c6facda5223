#include "fdw/datum/datum.h"

#include "catalog/pg_type.h"
#include "mb/pg_wchar.h"
#include "utils/builtins.h"
#include "utils/date.h"
#include "utils/timestamp.h"

#include "base/clock.h"
#include "fdw/datum/nested_datum.h"
#include "fdw/datum/nested_value.h"
#include "fdw/datum/scaled_numeric.h"

/* Paimon counts from 1970, and PostgreSQL from 2000. */
#define EPOCH_DIFFERENCE_DAYS (POSTGRES_EPOCH_JDATE - UNIX_EPOCH_JDATE)
#define EPOCH_DIFFERENCE_MICROS (EPOCH_DIFFERENCE_DAYS * USECS_PER_DAY)

void
fail_to_convert(const TypedField *column, int sqlstate, const char *cause, const char *hint)
{
	ereport(ERROR, errcode(sqlstate),
			errmsg("a value in column \"%s\" of Paimon table \"%s\" %s", column->field->name,
				   column->table, cause),
			hint != NULL ? errhint("%s", hint) : 0);
}

Datum
timestamp_of_nanos(int128 nanos, bool *in_range)
{
	int128 micros = floor_divide(nanos, 1000) - EPOCH_DIFFERENCE_MICROS;

	*in_range = IS_VALID_TIMESTAMP(micros);
	return TimestampGetDatum((Timestamp) micros);
}

static Datum
temporal_datum(const TypedField *column, const Value *value)
{
	const DataType *type = &column->field->type;
	int128 micros;

	if (type->kind == TYPE_DATE && IS_VALID_DATE(value->integer - EPOCH_DIFFERENCE_DAYS))
		return DateADTGetDatum((DateADT) (value->integer - EPOCH_DIFFERENCE_DAYS));
	if (type->kind == TYPE_TIME && value->integer >= 0 && value->integer <= MILLIS_PER_DAY)
		return TimeADTGetDatum(value->integer * 1000);
	if (type_is_timestamp(type))
	{
		micros = (type->scale == 9 ? floor_divide(value->wide, 1000)
								   : (int128) value->integer * (type->scale == 3 ? 1000 : 1)) -
				 EPOCH_DIFFERENCE_MICROS;
		if (IS_VALID_TIMESTAMP(micros))
			return TimestampGetDatum((Timestamp) micros);
	}
	fail_to_convert(column, ERRCODE_DATETIME_VALUE_OUT_OF_RANGE,
					psprintf("is out of range for type %s", format_type_be(column->sql_type)),
					NULL);
}

static Datum
varlena_datum(const TypedField *column, Bytes bytes)
{
	struct varlena *result;

	if (column->sql_type != BYTEAOID && !bytes_are_text(bytes))
		fail_to_convert(column, ERRCODE_CHARACTER_NOT_IN_REPERTOIRE,
						"is not valid UTF-8, or has a NUL character",
						"To read its bytes, change the foreign table's column to type bytea.");
	result = palloc(VARHDRSZ + bytes.size);
	SET_VARSIZE(result, VARHDRSZ + bytes.size);
	memcpy(VARDATA(result), bytes.data, bytes.size);
	return PointerGetDatum(result);
}

Datum
datum_of_value(const TypedField *column, const Value *value)
{
	const DataType *type = &column->field->type;

	switch (column->sql_type)
	{
		case BOOLOID:
			return BoolGetDatum(value->integer != 0);
		case INT2OID:
			return Int16GetDatum((int16) value->integer);
		case INT4OID:
			return Int32GetDatum((int32) value->integer);
		case INT8OID:
			return Int64GetDatum(value->integer);
		case FLOAT4OID:
			return Float4GetDatum((float) value->real);
		case FLOAT8OID:
			return Float8GetDatum(value->real);
		case NUMERICOID:
			return numeric_of_scaled(value_number(type->layout, value), type->scale);
		case TEXTOID:
		case VARCHAROID:
		case BYTEAOID:
			return varlena_datum(column, value->bytes);
		default:
			return type_is_nested(type) ? datum_of_nested(column, value->bytes)
										: temporal_datum(column, value);
	}
}

/* Since 1970, or since midnight for a time. An infinity becomes a number beyond every value. */
static int128
micros_of_datum(Datum datum, Oid sql_type)
{
	if (sql_type == TIMEOID)
		return DatumGetTimeADT(datum);
	if (sql_type == DATEOID)
	{
		DateADT date = DatumGetDateADT(datum);

		return DATE_NOT_FINITE(date) ? THREE_WAY(date, 0) * power_of_ten(30)
									 : ((int128) date + EPOCH_DIFFERENCE_DAYS) * USECS_PER_DAY;
	}
	return TIMESTAMP_NOT_FINITE(DatumGetTimestamp(datum))
			   ? THREE_WAY(DatumGetTimestamp(datum), 0) * power_of_ten(30)
			   : (int128) DatumGetTimestamp(datum) + EPOCH_DIFFERENCE_MICROS;
}

static int64
micros_per_unit(const DataType *type)
{
	return type->kind == TYPE_DATE ? USECS_PER_DAY : type->scale == 3 ? 1000 : 1;
}

static NumberRange
exactly(int128 number)
{
	return (NumberRange){number, number};
}

NumberRange
range_of_datum(Datum datum, Oid sql_type, const DataType *type)
{
	ScaledNumeric number;
	int128 micros;

	switch (sql_type)
	{
		case BOOLOID:
			return exactly(DatumGetBool(datum));
		case INT2OID:
			return exactly(DatumGetInt16(datum));
		case INT4OID:
			return exactly(DatumGetInt32(datum));
		case INT8OID:
			return exactly(DatumGetInt64(datum));
		case NUMERICOID:
			number = scale_numeric(datum, type->scale);
			return number.negative
					   ? (NumberRange){-number.magnitude, -number.magnitude - number.has_fraction}
					   : (NumberRange){number.magnitude + number.has_fraction, number.magnitude};
		default:
			if (sql_type == DATEOID && type->kind == TYPE_DATE &&
				!DATE_NOT_FINITE(DatumGetDateADT(datum)))
				return exactly((int64) DatumGetDateADT(datum) + EPOCH_DIFFERENCE_DAYS);
			micros = micros_of_datum(datum, sql_type);
			if (type_has_nanos(type))
				return (NumberRange){micros * 1000, micros * 1000 + 999};
			return (NumberRange){-floor_divide(-micros, micros_per_unit(type)),
								 floor_divide(micros, micros_per_unit(type))};
	}
}

Value
value_equal_to(Datum datum, Oid sql_type, const DataType *type)
{
	NumberRange range;

	if (type->layout == LAYOUT_REAL)
		return (Value){.real =
						   sql_type == FLOAT4OID ? DatumGetFloat4(datum) : DatumGetFloat8(datum)};
	if (type->layout == LAYOUT_BYTES)
	{
		const struct varlena *stored = PG_DETOAST_DATUM_PACKED(datum);

		return (Value){.bytes = bytes_of(VARDATA_ANY(stored), VARSIZE_ANY_EXHDR(stored))};
	}
	range = range_of_datum(datum, sql_type, type);
	if (range.low > range.high ||
		(type->layout == LAYOUT_INTEGER && range.low != (int64) range.low))
		return NULL_VALUE;
	return value_of_number(type->layout, range.low);
}

static void fail_to_store(const TypedField *column, int sqlstate) pg_attribute_noreturn();

static void
fail_to_store(const TypedField *column, int sqlstate)
{
	fail_to_convert(column, sqlstate,
					psprintf("does not fit its type %s", column->field->type.name), NULL);
}

/* As PostgreSQL does for a column's precision: half away from midnight, or from the year 2000. */
static int64
round_micros(int64 micros, int precision)
{
	int64 unit = (int64) power_of_ten(6 - precision);

	return (micros + (micros < 0 ? -unit : unit) / 2) / unit * unit;
}

static Value
temporal_value(const TypedField *column, Datum datum)
{
	const DataType *type = &column->field->type;
	int precision = Min(type->precision, type->kind == TYPE_TIME ? 3 : 6);
	int128 number;

	if (type->kind == TYPE_DATE ? DATE_NOT_FINITE(DatumGetDateADT(datum))
								: TIMESTAMP_NOT_FINITE(DatumGetTimestamp(datum)))
		fail_to_store(column, ERRCODE_DATETIME_VALUE_OUT_OF_RANGE);
	if (type->kind == TYPE_DATE)
		return (Value){.integer = (int64) DatumGetDateADT(datum) + EPOCH_DIFFERENCE_DAYS};

	datum = Int64GetDatum(round_micros(DatumGetInt64(datum), precision));
	number = range_of_datum(datum, column->sql_type, type).low;
	if (type->kind == TYPE_TIME ? number >= MILLIS_PER_DAY
								: type->layout == LAYOUT_INTEGER && number != (int64) number)
		fail_to_store(column, ERRCODE_DATETIME_VALUE_OUT_OF_RANGE);
	return value_of_number(type->layout, number);
}

static Value
number_value(const TypedField *column, Datum datum)
{
	const DataType *type = &column->field->type;
	int128 number;

	if (column->sql_type == NUMERICOID)
	{
		ScaledNumeric scaled = scale_numeric(datum, type->scale);

		number = (scaled.magnitude + scaled.rounds_up) * (scaled.negative ? -1 : 1);
	}
	else
		number = range_of_datum(datum, column->sql_type, type).low;
	if (!type_holds_number(type, number))
		fail_to_store(column, ERRCODE_NUMERIC_VALUE_OUT_OF_RANGE);
	return value_of_number(type->layout, number);
}

/*
 * A bare VARBINARY is stored as VARBINARY(1). Java checks no length, so people declare it for
 * values of any size, as Paimon's own manual does for sketches.
 */
static bool
is_too_long(const DataType *type, Bytes value)
{
	if (value.size <= (size_t) type->precision || type->kind == TYPE_BLOB ||
		(type->kind == TYPE_VARBINARY && type->precision == 1))
		return false;
	return !type_is_string(type) ||
		   pg_mbstrlen_with_len((const char *) value.data, (int) value.size) > type->precision;
}

Value
value_of_datum(const TypedField *column, Datum datum)
{
	const DataType *type = &column->field->type;
	Value value;

	if (type_is_nested(type))
		return nested_of_datum(column, datum);
	if (type->kind >= TYPE_DATE)
		return temporal_value(column, datum);
	if (type->layout == LAYOUT_INTEGER || type->layout == LAYOUT_WIDE)
		return number_value(column, datum);

	value = value_equal_to(datum, column->sql_type, type);
	if (type->layout == LAYOUT_BYTES)
	{
		if (is_too_long(type, value.bytes))
			fail_to_store(column, ERRCODE_STRING_DATA_RIGHT_TRUNCATION);
	}
	else if (isnan(value.real))
		value.real = NAN; /* Java's one NaN: a key's bits choose its bucket */
	else if (type->kind == TYPE_FLOAT)
	{
		if ((isinf((float) value.real) && !isinf(value.real)) ||
			((float) value.real == 0 && value.real != 0))
			fail_to_store(column, ERRCODE_NUMERIC_VALUE_OUT_OF_RANGE);
		value.real = (float) value.real;
	}
	return value;
}

static inline bool
is_inline(const struct varlena *stored)
{
	return !VARATT_IS_EXTERNAL(stored) && !VARATT_IS_COMPRESSED(stored);
}

/* Returns false unless the Datum is of a common kind, and fits without a closer look. */
static inline bool
store_plain_value(const TypedField *column, Datum datum, Value *out)
{
	const DataType *type = &column->field->type;
	const struct varlena *stored = (const struct varlena *) DatumGetPointer(datum);

	out->is_null = false;
	switch (column->sql_type)
	{
		case INT4OID:
			out->integer = DatumGetInt32(datum);
			return type->kind == TYPE_INT;
		case INT8OID:
			out->integer = DatumGetInt64(datum);
			return type->kind == TYPE_BIGINT;
		case DATEOID:
			out->integer = (int64) DatumGetDateADT(datum) + EPOCH_DIFFERENCE_DAYS;
			return type->kind == TYPE_DATE && !DATE_NOT_FINITE(DatumGetDateADT(datum));
		case NUMERICOID:
			return type->kind == TYPE_DECIMAL && type->layout == LAYOUT_INTEGER &&
				   is_inline(stored) && scale_small_numeric(stored, type, &out->integer);
		case TEXTOID:
		case VARCHAROID:
			if (!is_inline(stored))
				return false;
			out->bytes = bytes_of(VARDATA_ANY(stored), VARSIZE_ANY_EXHDR(stored));
			return out->bytes.size <= (size_t) type->precision;
		default:
			return false;
	}
}

void
store_datum(const TypedField *column, Datum datum, Value *out)
{
	if (unlikely(!store_plain_value(column, datum, out)))
		*out = value_of_datum(column, datum);
}

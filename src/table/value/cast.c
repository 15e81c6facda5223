#include "table/value/cast.h"

#include "table/value/value_parse.h"
#include "table/value/value_text.h"
#include "vector/nested.h"

/* It is given a value that is not NULL, and a zeroed result. */
typedef bool (*Conversion)(const Cast *cast, Value value, Value *result);

typedef struct MemberCast
{
	int source; /* among the old members; -1 if the member has been added */
	const Cast *cast;
} MemberCast;

struct Cast
{
	const DataType *from;
	const DataType *to;
	TimeZone *zone;
	Conversion convert;			 /* NULL if nothing changes */
	ArrayOf(MemberCast) members; /* by new member; by old member in a cast to a string */
};

static bool
is_number(const DataType *type)
{
	return type->kind >= TYPE_TINYINT && type->kind <= TYPE_DECIMAL;
}

static bool
is_binary(const DataType *type)
{
	return type->kind == TYPE_BINARY || type->kind == TYPE_VARBINARY;
}

/* In a cast to or from a timestamp, these count seconds since 1970. */
static bool
counts_seconds(const DataType *type)
{
	return type->kind == TYPE_INT || type->kind == TYPE_BIGINT;
}

static bool
widen(const Cast *cast, Value value, Value *result)
{
	*result = value_widen(value, cast->from, cast->to);
	return true;
}

static int64
wrap_around(int128 number, const DataType *type)
{
	int spare_bits = 64 - (8 << (type->kind - TYPE_TINYINT));

	return (int64) ((uint64) number << spare_bits) >> spare_bits;
}

/*
 * Java's cast of a real stops at the ends of a long or an int. Narrower types wrap around from
 * there.
 */
static int64
saturate(double number, const DataType *type)
{
	int64 max = type->kind == TYPE_BIGINT ? PG_INT64_MAX : PG_INT32_MAX;

	if (isnan(number))
		return 0;
	if (number >= (double) max)
		return max;
	return number <= (double) (-max - 1) ? -max - 1 : (int64) number;
}

static bool
number_to_integer(const Cast *cast, Value value, Value *result)
{
	const DataType *from = cast->from;

	result->integer = wrap_around(from->layout == LAYOUT_REAL ? saturate(value.real, cast->to)
															  : value_number(from->layout, &value) /
																	power_of_ten(from->scale),
								  cast->to);
	return true;
}

static bool
number_to_real(const Cast *cast, Value value, Value *result)
{
	const DataType *from = cast->from;

	if (from->layout == LAYOUT_REAL)
		result->real = value.real;
	else if (from->layout == LAYOUT_WIDE)
		result->real = strtod(decimal_text(value.wide, from->scale), NULL);
	else if (from->kind == TYPE_DECIMAL || cast->to->kind == TYPE_DOUBLE)
		result->real = (double) value.integer / (double) power_of_ten(from->scale);
	else
		result->real = (float) value.integer; /* by way of a double it would round twice */
	if (cast->to->kind == TYPE_FLOAT)
		result->real = (float) result->real;
	return true;
}

/* Java rounds the digits that a double prints, not its exact value. */
static bool
number_to_decimal(const Cast *cast, Value value, Value *result)
{
	const DataType *from = cast->from;

	return value_parse(from->layout == LAYOUT_REAL
						   ? shortest_decimal(value.real, false)
						   : decimal_text(value_number(from->layout, &value), from->scale),
					   cast->to, NULL, result);
}

static bool
integer_to_boolean(const Cast *cast, Value value, Value *result)
{
	result->integer = value.integer != 0;
	return true;
}

static Bytes
pad(Bytes bytes, size_t count, char filler)
{
	char *padded = palloc(bytes.size + count);

	if (bytes.size > 0)
		memcpy(padded, bytes.data, bytes.size);
	memset(padded + bytes.size, filler, count);
	return bytes_of(padded, bytes.size + count);
}

static bool
scalar_to_string(const Cast *cast, Value value, Value *result)
{
	Bytes text = value_text(&value, cast->from, TEXT_CAST, cast->zone);
	int room = cast->to->precision;
	size_t size = 0;

	for (; size < text.size && room > 0; room--)
		for (size++; size < text.size && continues_character(text.data[size]);)
			size++;
	text.size = size;
	result->bytes = cast->to->kind == TYPE_CHAR && room > 0 ? pad(text, room, ' ') : text;
	return true;
}

static bool
bytes_to_binary(const Cast *cast, Value value, Value *result)
{
	size_t length = cast->to->precision;
	Bytes bytes = bytes_of(value.bytes.data, Min(value.bytes.size, length));

	result->bytes = cast->to->kind == TYPE_BINARY ? pad(bytes, length - bytes.size, '\0') : bytes;
	return true;
}

static bool
parse_string(const Cast *cast, Value value, Value *result)
{
	return bytes_are_text(value.bytes) &&
		   value_parse((const char *) bytes_copy(value.bytes).data, cast->to, cast->zone, result);
}

static int128
nanos_of(const Cast *cast, Value value)
{
	const DataType *from = cast->from;

	return value_number(from->layout, &value) *
		   (from->kind == TYPE_DATE ? NANOS_PER_DAY : power_of_ten(9 - from->scale));
}

static bool
scalar_to_timestamp(const Cast *cast, Value value, Value *result)
{
	const DataType *from = cast->from;
	const DataType *to = cast->to;
	int128 unit = power_of_ten(9 - to->precision);
	int128 nanos = nanos_of(cast, value);

	if (!timestamp_value(nanos, to, result))
		return false;

	/* Java turns a number of seconds into a wall clock reading, even where an instant belongs. */
	if (from->kind == TYPE_TIMESTAMP_LTZ ? to->kind == TYPE_TIMESTAMP
										 : counts_seconds(from) && to->kind == TYPE_TIMESTAMP_LTZ)
		nanos = wall_clock_of_instant_nanos(cast->zone, nanos);
	else if (to->kind == TYPE_TIMESTAMP_LTZ &&
			 (from->kind == TYPE_TIMESTAMP || from->kind == TYPE_DATE))
		nanos = instant_of_wall_clock_nanos(cast->zone, nanos);
	if (type_is_timestamp(from) && from->precision > to->precision)
		nanos = floor_divide(nanos, unit) * unit;
	return timestamp_value(nanos, to, result);
}

static bool
timestamp_to_date_or_time(const Cast *cast, Value value, Value *result)
{
	int128 nanos = nanos_of(cast, value);
	int128 day;

	if (cast->from->kind == TYPE_TIMESTAMP_LTZ)
		nanos = wall_clock_of_instant_nanos(cast->zone, nanos);
	day = floor_divide(nanos, NANOS_PER_DAY);
	result->integer =
		(int32) (cast->to->kind == TYPE_DATE ? day
											 : (nanos - day * NANOS_PER_DAY) / NANOS_PER_MILLI);
	return true;
}

static bool
timestamp_to_seconds(const Cast *cast, Value value, Value *result)
{
	result->integer = wrap_around(floor_divide(nanos_of(cast, value), NANOS_PER_SECOND), cast->to);
	return true;
}

static Cursor
items_of(Value value)
{
	return cursor_over(value.bytes, NULL);
}

static bool
convert_members(const Cast *cast, Value value, Value *result)
{
	Cursor items = items_of(value);
	Value *old = palloc(cast->from->members.count * sizeof(Value));
	StringInfo out = makeStringInfo();

	while (cursor_remaining(&items) > 0)
	{
		CHECK_FOR_INTERRUPTS();
		for (int i = 0; i < cast->from->members.count; i++)
			old[i] = nested_next(&items, cast->from->members.items[i].type->layout);
		for (int i = 0; i < cast->members.count; i++)
		{
			MemberCast member = cast->members.items[i];
			Value item = NULL_VALUE;

			if (member.source >= 0 && !cast_apply(member.cast, old[member.source], &item))
				return false;
			nested_append(out, cast->to->members.items[i].type->layout, &item);
		}
	}
	result->bytes = bytes_copy(bytes_of_buffer(out));
	pfree(out->data);
	return true;
}

/* [1, 2], {a -> 1, b -> null} or {1, a} */
static bool
nested_to_string(const Cast *cast, Value value, Value *result)
{
	TypeKind kind = cast->from->kind;
	Cursor items = items_of(value);
	StringInfo out = makeStringInfo();

	append_byte(out, kind == TYPE_ARRAY ? '[' : '{');
	for (int i = 0; cursor_remaining(&items) > 0; i++)
	{
		const Cast *member = cast->members.items[i % cast->members.count].cast;
		Value text;

		if (!cast_apply(member, nested_next(&items, member->from->layout), &text))
			return false;
		if (i > 0)
			appendStringInfoString(out, kind == TYPE_MAP && i % 2 == 1 ? " -> " : ", ");
		if (text.is_null)
			text.bytes = bytes_of_string("null");
		append_bytes(out, text.bytes.data, text.bytes.size);
	}
	append_byte(out, kind == TYPE_ARRAY ? ']' : '}');
	result->bytes = bytes_of_buffer(out);
	return true;
}

/* NULL if there is none. */
static Conversion
scalar_conversion(const DataType *from, const DataType *to)
{
	bool is_temporal = from->kind >= TYPE_DATE;

	if (type_is_string(to))
		return !is_temporal || to->precision == UNLIMITED_LENGTH ? scalar_to_string : NULL;
	if (is_binary(to))
		return from->layout == LAYOUT_BYTES ? bytes_to_binary : NULL;
	if (type_is_string(from))
		return parse_string;
	if (is_number(to) && (is_number(from) || from->kind == TYPE_BOOLEAN))
		return to->kind == TYPE_DECIMAL	   ? number_to_decimal
			   : to->layout == LAYOUT_REAL ? number_to_real
										   : number_to_integer;
	if (to->kind == TYPE_BOOLEAN)
		return type_is_integer(from) ? integer_to_boolean : NULL;
	if (type_is_timestamp(to))
		return is_temporal || counts_seconds(from) ? scalar_to_timestamp : NULL;
	if (!type_is_timestamp(from))
		return NULL;
	if (to->kind == TYPE_DATE || to->kind == TYPE_TIME)
		return timestamp_to_date_or_time;
	return counts_seconds(to) ? timestamp_to_seconds : NULL;
}

static bool
plan_scalar(Cast *cast)
{
	const DataType *from = cast->from;
	const DataType *to = cast->to;

	if (type_widens_to(from, to))
	{
		cast->convert = from->layout != to->layout || from->scale != to->scale ? widen : NULL;
		return true;
	}
	if (is_binary(from) && type_is_string(to))
		return true;
	cast->convert = scalar_conversion(from, to);
	return cast->convert != NULL && from->kind != TYPE_BLOB && to->kind != TYPE_BLOB;
}

/* The fields of a ROW are matched by id, and other members by their places. */
static bool
plan_members(Cast *cast)
{
	const DataType *from = cast->from;
	const DataType *to = cast->to;
	bool changes = from->members.count != to->members.count;

	for (int i = 0; i < to->members.count; i++)
	{
		MemberCast member = {to->kind == TYPE_ROW ? -1 : i};

		for (int old = 0; to->kind == TYPE_ROW && old < from->members.count; old++)
			if (from->members.items[old].id == to->members.items[i].id)
				member.source = old;
		if (member.source >= 0)
		{
			member.cast = cast_find(from->members.items[member.source].type,
									to->members.items[i].type, cast->zone);
			if (member.cast == NULL)
				return false;
		}
		changes = changes || member.source != i || !cast_is_identity(member.cast);
		array_push(cast->members, member);
	}
	cast->convert = changes ? convert_members : NULL;
	return !changes || from->members.count > 0;
}

static bool
plan_printing(Cast *cast)
{
	static const DataType string = {
		.kind = TYPE_VARCHAR, .layout = LAYOUT_BYTES, .precision = UNLIMITED_LENGTH};

	if (cast->from->kind == TYPE_VARIANT)
		return false;
	array_each(member, cast->from->members)
	{
		array_push(cast->members,
				   (MemberCast){.cast = cast_find(member.type, &string, cast->zone)});
		if (array_last(cast->members).cast == NULL)
			return false;
	}
	cast->convert = nested_to_string;
	return true;
}

const Cast *
cast_find(const DataType *from, const DataType *to, TimeZone *zone)
{
	Cast *cast = palloc(sizeof(Cast));
	bool found = false;

	*cast = (Cast){from, to, zone};
	if (type_is_scalar(from) && type_is_scalar(to))
		found = plan_scalar(cast);
	else if (type_is_nested(from) && from->kind == to->kind)
		found = plan_members(cast);
	else if (type_is_nested(from) && type_is_string(to))
		found = plan_printing(cast);
	return found ? cast : NULL;
}

bool
cast_is_identity(const Cast *cast)
{
	return cast->convert == NULL;
}

bool
cast_apply(const Cast *cast, Value value, Value *result)
{
	*result = value;
	if (value.is_null || cast_is_identity(cast))
		return true;
	*result = (Value){0};
	return cast->convert(cast, value, result);
}

#include "format/avro/value.h"

#include "base/clock.h"
#include "base/file_limits.h"
#include "format/column_failure.h"
#include "format/stored_names.h"
#include "vector/nested.h"

struct AvroReading
{
	const AvroSchema *written;
	const AvroSchema *value; /* the same, without the union with null */
	const DataType *type;
	const char *column;
	int extra_digits; /* that the file's times have, compared with the type's */

	/* By the type's members. The key of Avro's own maps, and a field that is absent, have none. */
	AvroReading **members;
	const AvroSchema *record; /* whose fields the members are, if any */
	int *member_fields;
	bool members_in_order; /* as the record's fields, with none left out */
};

static bool
can_hold(const AvroSchema *value, const DataType *type)
{
	AvroKind kind = value->kind;
	bool is_bytes = kind == AVRO_BYTES || kind == AVRO_FIXED;

	switch (type->kind)
	{
		case TYPE_BOOLEAN:
			return kind == AVRO_BOOLEAN;
		case TYPE_TINYINT:
		case TYPE_SMALLINT:
		case TYPE_INT:
		case TYPE_DATE:
			return kind == AVRO_INT;
		case TYPE_BIGINT:
		case TYPE_TIME:
			return kind == AVRO_INT || kind == AVRO_LONG;
		case TYPE_TIMESTAMP:
		case TYPE_TIMESTAMP_LTZ:
			return kind == AVRO_LONG;
		case TYPE_FLOAT:
			return kind == AVRO_FLOAT;
		case TYPE_DOUBLE:
			return kind == AVRO_FLOAT || kind == AVRO_DOUBLE;
		case TYPE_DECIMAL:
			return is_bytes && value->scale == type->scale;
		case TYPE_ARRAY:
			return kind == AVRO_ARRAY;
		case TYPE_MAP:
			/* Avro's own maps have only string keys. Other maps are arrays of pairs. */
			return kind == AVRO_MAP
					   ? type_is_string(type->members.items[0].type)
					   : kind == AVRO_ARRAY && value->children.items[0]->kind == AVRO_RECORD &&
							 value->children.items[0]->children.count == 2;
		case TYPE_ROW:
		case TYPE_VARIANT:
			return kind == AVRO_RECORD;
		default:
			return is_bytes || kind == AVRO_STRING;
	}
}

static void
match_members(AvroReading *reading, const Origin *origin)
{
	const DataType *type = reading->type;
	const AvroSchema *value = reading->value;
	int count = type->members.count;
	StringArray names;

	reading->members = palloc0(count * sizeof(AvroReading *));
	if (type->kind == TYPE_ARRAY || value->kind == AVRO_MAP)
	{
		reading->members[count - 1] = avro_reading_create(
			value->children.items[0], array_last(type->members).type, reading->column, origin);
		return;
	}
	reading->record = type->kind == TYPE_MAP ? value->children.items[0] : value;
	names = avro_field_names(reading->record);
	reading->member_fields = palloc(count * sizeof(int));
	reading->members_in_order = count == reading->record->children.count;
	for (int i = 0; i < count; i++)
	{
		const TypeMember *member = &type->members.items[i];
		int field = type->kind == TYPE_MAP ? i : stored_member_find(names, type, member, origin);

		reading->member_fields[i] = field;
		reading->members_in_order &= field == i;
		if (field >= 0)
			reading->members[i] = avro_reading_create(reading->record->children.items[field],
													  member->type, reading->column, origin);
	}
}

AvroReading *
avro_reading_create(const AvroSchema *written, const DataType *type, const char *column,
					const Origin *origin)
{
	AvroReading *reading = palloc(sizeof(AvroReading));
	const AvroSchema *value = avro_without_null(written);

	check_stack_depth();
	if (value == NULL || !can_hold(value, type))
		fail_column_type(origin, column, type);
	*reading = (AvroReading){.written = written, .value = value, .type = type, .column = column};
	if ((type_is_timestamp(type) || type->kind == TYPE_TIME) && value->scale > 0)
		reading->extra_digits = (int) value->scale - (type->kind == TYPE_TIME ? 3 : type->scale);
	if (type_is_nested(type))
		match_members(reading, origin);
	return reading;
}

static Value
checked_number(const AvroReading *reading, int128 number, const Origin *origin)
{
	const DataType *type = reading->type;
	bool fits = type->kind == TYPE_TINYINT		   ? number == (int8) number
				: type->kind == TYPE_SMALLINT	   ? number == (int16) number
				: reading->value->kind == AVRO_INT ? number == (int32) number
												   : number == (int64) number;

	if (!fits && type->layout != LAYOUT_WIDE)
		fail_value_too_large(origin, reading->column, type);
	return value_of_number(type->layout, number);
}

static Value
read_number(const AvroReading *reading, Cursor *input)
{
	int128 number = cursor_zigzag(input);

	if (reading->extra_digits > 0)
		number = floor_divide(number, power_of_ten(reading->extra_digits));
	else if (reading->extra_digits < 0)
		number *= power_of_ten(-reading->extra_digits);
	return checked_number(reading, number, input->origin);
}

static Value
read_bytes(const AvroReading *reading, Cursor *input)
{
	Bytes bytes = reading->value->kind == AVRO_FIXED
					  ? cursor_take(input, reading->value->fixed_size)
					  : cursor_sized(input);

	if (reading->type->kind != TYPE_DECIMAL)
		return (Value){.bytes = bytes};
	if (bytes.size < 1 || bytes.size > sizeof(int128))
		fail_decimal_size(input->origin, reading->column, bytes.size);
	return checked_number(reading, wide_from_big_endian(bytes), input->origin);
}

Value
avro_read_scalar(const AvroReading *reading, Cursor *input)
{
	float single;

	switch (avro_choose_branch(reading->written, input)->kind)
	{
		case AVRO_NULL:
			return NULL_VALUE;
		case AVRO_BOOLEAN:
			return (Value){.integer = cursor_byte(input) != 0};
		case AVRO_INT:
		case AVRO_LONG:
			return read_number(reading, input);
		case AVRO_FLOAT:
			memcpy(&single, cursor_take(input, sizeof(single)).data, sizeof(single));
			return (Value){.real = single};
		case AVRO_DOUBLE:
			return (Value){.integer = (int64) cursor_le64(input)};
		default:
			return read_bytes(reading, input);
	}
}

static void
read_record(const AvroReading *reading, Cursor *input, StringInfo out)
{
	const AvroSchema *record = reading->record;
	Cursor *fields;

	if (reading->members_in_order)
	{
		for (int i = 0; i < record->children.count; i++)
			avro_read_item(reading->members[i], input, out);
		return;
	}
	fields = palloc(record->children.count * sizeof(Cursor));
	for (int i = 0; i < record->children.count; i++)
	{
		fields[i] = *input;
		avro_skip(record->children.items[i], input);
	}
	for (int i = 0; i < reading->type->members.count; i++)
	{
		if (reading->members[i] != NULL)
			avro_read_item(reading->members[i], &fields[reading->member_fields[i]], out);
		else
			nested_append(out, LAYOUT_INTEGER, &NULL_VALUE);
	}
	pfree(fields);
}

static void
read_collection(const AvroReading *reading, Cursor *input, StringInfo out)
{
	int64 items = 0;

	for (int64 count; (count = avro_next_item_count(input)) > 0;)
		for (; count > 0; count--)
		{
			CHECK_FOR_INTERRUPTS();
			limit_items(++items, input->origin);
			if (reading->value->kind == AVRO_MAP)
				nested_append(out, LAYOUT_BYTES, &(Value){.bytes = cursor_sized(input)});
			if (reading->record != NULL)
				read_record(reading, input, out);
			else
				avro_read_item(reading->members[reading->type->members.count - 1], input, out);
		}
}

void
avro_read_item(const AvroReading *reading, Cursor *input, StringInfo out)
{
	if (!type_is_nested(reading->type))
	{
		Value item = avro_read_scalar(reading, input);

		nested_append(out, reading->type->layout, &item);
	}
	else if (avro_choose_branch(reading->written, input)->kind == AVRO_NULL)
		nested_append(out, LAYOUT_BYTES, &NULL_VALUE);
	else
	{
		int start = nested_open(out);

		CHECK_FOR_INTERRUPTS();
		check_stack_depth();
		if (reading->value->kind == AVRO_RECORD)
			read_record(reading, input, out);
		else
			read_collection(reading, input, out);
		nested_close(out, start);
	}
	limit_values_size(out->len, input->origin);
}

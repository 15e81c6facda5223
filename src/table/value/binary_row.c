#include "table/value/binary_row.h"

#include "base/clock.h"

#define SLOT_SIZE 8

/* A string of up to 7 bytes lies in its slot, whose last byte is then this plus the length. */
#define INLINE_FLAG 0x80
#define WIDE_DECIMAL_SIZE 16

/* A byte for the row's kind, then a bit for each field's nullness, padded to whole slots. */
static size_t
header_size(size_t field_count)
{
	return (field_count + 71) / 64 * SLOT_SIZE;
}

/* Then the milliseconds are in the variable part, and the slot has the nanoseconds within one. */
static bool
has_fine_timestamp(const DataType *type)
{
	return type_is_timestamp(type) && type->scale > 3;
}

int
binary_row_field_count(Bytes row, const Origin *origin)
{
	Cursor cursor = cursor_over(row, origin);
	size_t count = cursor_be32(&cursor);

	cursor_take(&cursor, header_size(count) + count * SLOT_SIZE);
	return (int) count;
}

/* The upper half of a slot is an offset from the start of the row. */
static Bytes
variable_part(Bytes body, uint64 slot, size_t size, const Origin *origin)
{
	Cursor cursor = cursor_over(body, origin);

	cursor_take(&cursor, slot >> 32);
	return cursor_take(&cursor, size);
}

static Value
decode_slot(Bytes body, const uint8 *slot_bytes, const DataType *type, const Origin *origin)
{
	uint64 slot = load_le64(slot_bytes);
	int inline_size = slot_bytes[SLOT_SIZE - 1] - INLINE_FLAG;
	float single;

	if (type->layout == LAYOUT_BYTES)
	{
		if (inline_size >= SLOT_SIZE)
			fail_damaged(origin, "a binary row has an inline string of %d bytes", inline_size);
		return (Value){.bytes = inline_size >= 0
									? bytes_of(slot_bytes, inline_size)
									: variable_part(body, slot, (uint32) slot, origin)};
	}
	if (has_fine_timestamp(type))
	{
		int128 nanos =
			(int128) (int64) load_le64(variable_part(body, slot, sizeof(int64), origin).data) *
				NANOS_PER_MILLI +
			(uint32) slot;
		int128 count = type->scale == 6 ? floor_divide(nanos, 1000) : nanos;

		if ((uint32) slot >= NANOS_PER_MILLI || (type->scale == 6 && count != (int64) count))
			fail_damaged(origin, "a binary row has a timestamp that is out of range");
		return value_of_number(type->layout, count);
	}
	if (type->layout == LAYOUT_WIDE)
	{
		if ((uint32) slot < 1 || (uint32) slot > WIDE_DECIMAL_SIZE)
			fail_damaged(origin, "a binary row has a decimal of %u bytes", (uint32) slot);
		return (Value){.wide =
						   wide_from_big_endian(variable_part(body, slot, (uint32) slot, origin))};
	}
	switch (type->kind)
	{
		case TYPE_BOOLEAN:
			return (Value){.integer = (uint8) slot != 0};
		case TYPE_TINYINT:
			return (Value){.integer = (int8) slot};
		case TYPE_SMALLINT:
			return (Value){.integer = (int16) slot};
		case TYPE_INT:
		case TYPE_DATE:
		case TYPE_TIME:
			return (Value){.integer = (int32) slot};
		case TYPE_FLOAT:
			memcpy(&single, slot_bytes, sizeof(single));
			return (Value){.real = single};
		default:
			return (Value){.integer = (int64) slot};
	}
}

Value
binary_row_value(Bytes row, int index, const DataType *type, const Origin *origin)
{
	int count = binary_row_field_count(row, origin);
	Bytes body = bytes_of(row.data + BINARY_ROW_PREFIX_SIZE, row.size - BINARY_ROW_PREFIX_SIZE);

	if (index >= count)
		fail_damaged(origin, "a binary row has only %d fields", count);
	if ((body.data[1 + index / 8] >> (index % 8) & 1) != 0)
		return NULL_VALUE;
	return decode_slot(body, body.data + header_size(count) + (size_t) index * SLOT_SIZE, type,
					   origin);
}

Value *
binary_row_values(Bytes row, FieldArray fields, const Origin *origin)
{
	Value *values = palloc(fields.count * sizeof(Value));

	for (int i = 0; i < fields.count; i++)
		values[i] = binary_row_value(row, i, &fields.items[i]->type, origin);
	return values;
}

static void
append_zeros(StringInfo out, size_t size)
{
	enlargeStringInfo(out, (int) size);
	memset(out->data + out->len, 0, size);
	out->len += (int) size;
}

/* Appends the bytes, padded to the reserved size, and returns the upper half of their slot. */
static uint64
append_variable_part(StringInfo out, Bytes bytes, size_t reserved)
{
	uint64 offset = out->len - BINARY_ROW_PREFIX_SIZE;

	append_bytes(out, bytes.data, bytes.size);
	append_zeros(out, reserved - bytes.size);
	return offset << 32;
}

static uint64
encode_bytes(StringInfo out, Bytes bytes)
{
	uint64 slot = (uint64) (INLINE_FLAG + bytes.size) << 56;

	if (bytes.size >= SLOT_SIZE)
		return append_variable_part(out, bytes, TYPEALIGN(SLOT_SIZE, bytes.size)) | bytes.size;
	if (bytes.size > 0)
		memcpy(&slot, bytes.data, bytes.size);
	return slot;
}

/* Even a NULL takes its room in the variable part, here and for a wide decimal. */
static uint64
encode_fine_timestamp(StringInfo out, const DataType *type, const Value *value)
{
	int128 nanos =
		value->is_null ? 0 : value_number(type->layout, value) * (type->scale == 6 ? 1000 : 1);
	int64 millis = (int64) floor_divide(nanos, NANOS_PER_MILLI);

	return append_variable_part(out, bytes_of(&millis, sizeof(millis)), sizeof(millis)) |
		   (uint64) (nanos - (int128) millis * NANOS_PER_MILLI);
}

static uint64
encode_wide_decimal(StringInfo out, const Value *value)
{
	uint8 digits[WIDE_DECIMAL_SIZE];
	int size = value->is_null ? 0 : wide_to_big_endian(value->wide, digits);

	return append_variable_part(out, bytes_of(digits + WIDE_DECIMAL_SIZE - size, size),
								WIDE_DECIMAL_SIZE) |
		   size;
}

static uint64
encode_slot(StringInfo out, const DataType *type, const Value *value)
{
	float single;

	if (has_fine_timestamp(type))
		return encode_fine_timestamp(out, type, value);
	if (type->layout == LAYOUT_WIDE)
		return encode_wide_decimal(out, value);
	if (value->is_null)
		return 0;
	if (type->layout == LAYOUT_BYTES)
		return encode_bytes(out, value->bytes);
	switch (type->kind)
	{
		case TYPE_BOOLEAN:
		case TYPE_TINYINT:
			return (uint8) value->integer;
		case TYPE_SMALLINT:
			return (uint16) value->integer;
		case TYPE_INT:
		case TYPE_DATE:
		case TYPE_TIME:
			return (uint32) value->integer;
		case TYPE_FLOAT:
			single = (float) value->real;
			return load_le32((const uint8 *) &single);
		default:
			return value->integer;
	}
}

void
binary_row_encode(StringInfo out, FieldArray fields, const Value *values)
{
	size_t slots = BINARY_ROW_PREFIX_SIZE + header_size(fields.count);

	resetStringInfo(out);
	append_be32(out, fields.count);
	append_zeros(out, header_size(fields.count) + (size_t) fields.count * SLOT_SIZE);
	for (int i = 0; i < fields.count; i++)
	{
		uint64 slot = encode_slot(out, &fields.items[i]->type, &values[i]);

		memcpy(out->data + slots + (size_t) i * SLOT_SIZE, &slot, SLOT_SIZE);
		if (values[i].is_null)
			((uint8 *) out->data)[BINARY_ROW_PREFIX_SIZE + 1 + i / 8] |= 1 << (i % 8);
	}
}

Bytes
binary_row_create(FieldArray fields, const Value *values)
{
	StringInfoData text;
	Bytes row;

	initStringInfo(&text);
	binary_row_encode(&text, fields, values);
	row = bytes_copy(bytes_of_buffer(&text));
	pfree(text.data);
	return row;
}

int
values_compare(FieldArray fields, const Value *a, const Value *b)
{
	int order = 0;

	for (int i = 0; i < fields.count && order == 0; i++)
		order = value_compare(fields.items[i]->type.layout, &a[i], &b[i]);
	return order;
}

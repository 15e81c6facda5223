#include "format/parquet/thrift.h"

#define MAX_NESTING 32
#define LONG_LIST 15

static bool skip_value(Cursor *cursor, ThriftType type, int depth);

static bool
is_boolean(ThriftType type)
{
	return type == THRIFT_TRUE || type == THRIFT_FALSE;
}

static bool
read_field_header(ThriftReader *reader)
{
	uint8 header = cursor_byte(reader->cursor);

	reader->type = header & 0x0F;
	if (reader->type == THRIFT_STOP)
		return false;
	reader->id =
		(int16) (header >> 4 != 0 ? reader->id + (header >> 4) : cursor_zigzag(reader->cursor));

	/* A boolean's value is its type. */
	reader->unread = !is_boolean(reader->type);
	return true;
}

static int
checked_length(const Cursor *cursor, uint64 length)
{
	if (length > cursor_remaining(cursor))
		fail_damaged(cursor->origin, "a list in its metadata claims more items than it has bytes");
	return (int) length;
}

static int
read_list_header(Cursor *cursor, ThriftType *item_type)
{
	uint8 header = cursor_byte(cursor);

	*item_type = header & 0x0F;
	return checked_length(cursor, header >> 4 == LONG_LIST ? cursor_varint(cursor) : header >> 4);
}

/* Skipping reports failure instead of raising it, so that it can also probe a partial read. */
static bool
skip_bytes(Cursor *cursor, uint64 size)
{
	if (size > cursor_remaining(cursor))
		return false;
	cursor->next += size;
	return true;
}

static bool
try_varint(Cursor *cursor, uint64 *value)
{
	*value = 0;
	for (int shift = 0; shift < 64 && cursor->next < cursor->end; shift += 7)
	{
		*value |= (uint64) (*cursor->next & 0x7F) << shift;
		if (*cursor->next++ < 0x80)
			return true;
	}
	return false;
}

static bool
skip_fields(Cursor *cursor, int depth)
{
	while (cursor->next < cursor->end)
	{
		uint8 header = *cursor->next++;
		ThriftType type = header & 0x0F;
		uint64 id;

		if (type == THRIFT_STOP)
			return true;
		if ((header >> 4 == 0 && !try_varint(cursor, &id)) ||
			(!is_boolean(type) && !skip_value(cursor, type, depth)))
			return false;
	}
	return false;
}

static bool
skip_items(Cursor *cursor, int depth)
{
	const uint8 *header = cursor->next;
	uint64 length;

	if (!skip_bytes(cursor, 1))
		return false;
	length = *header >> 4;
	if (length == LONG_LIST && !try_varint(cursor, &length))
		return false;
	while (length > 0 && skip_value(cursor, *header & 0x0F, depth))
		length--;
	return length == 0;
}

static bool
skip_pairs(Cursor *cursor, int depth)
{
	uint64 length;
	const uint8 *types;

	if (!try_varint(cursor, &length))
		return false;
	types = cursor->next;
	if (length > 0 && !skip_bytes(cursor, 1))
		return false;
	while (length > 0 && skip_value(cursor, *types >> 4, depth) &&
		   skip_value(cursor, *types & 0x0F, depth))
		length--;
	return length == 0;
}

static bool
skip_value(Cursor *cursor, ThriftType type, int depth)
{
	uint64 number;

	if (depth > MAX_NESTING)
		return false;
	switch (type)
	{
		case THRIFT_TRUE:
		case THRIFT_FALSE:
		case THRIFT_BYTE:
			return skip_bytes(cursor, 1);
		case THRIFT_I16:
		case THRIFT_I32:
		case THRIFT_I64:
			return try_varint(cursor, &number);
		case THRIFT_DOUBLE:
			return skip_bytes(cursor, 8);
		case THRIFT_UUID:
			return skip_bytes(cursor, 16);
		case THRIFT_BINARY:
			return try_varint(cursor, &number) && skip_bytes(cursor, number);
		case THRIFT_LIST:
		case THRIFT_SET:
			return skip_items(cursor, depth + 1);
		case THRIFT_MAP:
			return skip_pairs(cursor, depth + 1);
		case THRIFT_STRUCT:
			return skip_fields(cursor, depth + 1);
		default:
			return false;
	}
}

static void
skip_or_fail(Cursor *cursor, ThriftType type)
{
	if (!skip_value(cursor, type, 0))
		fail_damaged(cursor->origin, "its Parquet metadata is malformed");
}

void
thrift_skip_struct(Cursor *cursor)
{
	skip_or_fail(cursor, THRIFT_STRUCT);
}

bool
thrift_struct_is_complete(Bytes bytes)
{
	Cursor cursor = cursor_over(bytes, NULL);

	return skip_value(&cursor, THRIFT_STRUCT, 0);
}

bool
thrift_next(ThriftReader *reader)
{
	if (reader->unread)
		skip_or_fail(reader->cursor, reader->type);
	reader->unread = false;
	return read_field_header(reader);
}

static void
claim_field(ThriftReader *reader, bool type_fits)
{
	if (!type_fits)
		fail_damaged(reader->cursor->origin, "field %d in its metadata has the wrong type",
					 reader->id);
	reader->unread = false;
}

bool
thrift_bool(ThriftReader *reader)
{
	claim_field(reader, is_boolean(reader->type));
	return reader->type == THRIFT_TRUE;
}

int32
thrift_i32(ThriftReader *reader)
{
	claim_field(reader, reader->type == THRIFT_I32);
	return (int32) cursor_zigzag(reader->cursor);
}

int64
thrift_i64(ThriftReader *reader)
{
	claim_field(reader, reader->type == THRIFT_I64);
	return cursor_zigzag(reader->cursor);
}

Bytes
thrift_binary_item(Cursor *cursor)
{
	return cursor_take(cursor, cursor_varint(cursor));
}

Bytes
thrift_binary(ThriftReader *reader)
{
	claim_field(reader, reader->type == THRIFT_BINARY);
	return thrift_binary_item(reader->cursor);
}

ThriftReader
thrift_struct(ThriftReader *reader)
{
	claim_field(reader, reader->type == THRIFT_STRUCT);
	return thrift_begin(reader->cursor);
}

int
thrift_list(ThriftReader *reader, ThriftType item_type)
{
	ThriftType found;
	int length;

	claim_field(reader, reader->type == THRIFT_LIST);
	length = read_list_header(reader->cursor, &found);
	claim_field(reader,
				length == 0 || found == item_type || (is_boolean(found) && is_boolean(item_type)));
	return length;
}

static void
put_field_header(ThriftWriter *writer, int id, ThriftType type)
{
	int step = id - writer->last_id;

	Assert(step > 0 && step <= 15);
	append_byte(writer->out, step << 4 | type);
	writer->last_id = id;
}

void
thrift_put_bool(ThriftWriter *writer, int id, bool value)
{
	put_field_header(writer, id, value ? THRIFT_TRUE : THRIFT_FALSE);
}

void
thrift_put_i32(ThriftWriter *writer, int id, int32 value)
{
	put_field_header(writer, id, THRIFT_I32);
	append_zigzag(writer->out, value);
}

void
thrift_put_i64(ThriftWriter *writer, int id, int64 value)
{
	put_field_header(writer, id, THRIFT_I64);
	append_zigzag(writer->out, value);
}

void
thrift_put_binary_item(StringInfo out, Bytes value)
{
	append_varint(out, value.size);
	append_bytes(out, value.data, value.size);
}

void
thrift_put_binary(ThriftWriter *writer, int id, Bytes value)
{
	put_field_header(writer, id, THRIFT_BINARY);
	thrift_put_binary_item(writer->out, value);
}

ThriftWriter
thrift_put_struct(ThriftWriter *writer, int id)
{
	put_field_header(writer, id, THRIFT_STRUCT);
	return thrift_writer(writer->out);
}

void
thrift_put_empty_struct(ThriftWriter *writer, int id)
{
	ThriftWriter empty = thrift_put_struct(writer, id);

	thrift_end(&empty);
}

void
thrift_put_list(ThriftWriter *writer, int id, ThriftType item_type, int length)
{
	put_field_header(writer, id, THRIFT_LIST);
	append_byte(writer->out, Min(length, LONG_LIST) << 4 | item_type);
	if (length >= LONG_LIST)
		append_varint(writer->out, length);
}

void
thrift_end(ThriftWriter *writer)
{
	append_byte(writer->out, THRIFT_STOP);
}

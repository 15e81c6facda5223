/*
 * A record has a magic number, a version and a count; the bytes of each member (keys, then values);
 * each member's list of lengths; and the size of each list.
 */
#include "format/blob/collection.h"

#include "base/file_limits.h"
#include "format/blob/layout.h"
#include "vector/nested.h"

#define ARRAY_MAGIC 0x41424342
#define MAP_MAGIC 0x4D424342
#define MAX_MEMBERS 2

typedef struct MemberReader
{
	Cursor lengths;
	int64 length; /* the last; the list has differences */
	Cursor bytes;
} MemberReader;

/* The stored size of a map's key; 0 if it varies, and -1 for a type that cannot be a key. */
static int
key_size(const DataType *type)
{
	switch (type->kind)
	{
		case TYPE_BOOLEAN:
		case TYPE_TINYINT:
			return 1;
		case TYPE_SMALLINT:
			return 2;
		case TYPE_INT:
		case TYPE_DATE:
		case TYPE_TIME:
			return 4;
		case TYPE_BIGINT:
		case TYPE_DECIMAL:
			return type->layout == LAYOUT_WIDE ? 0 : 8;
		default:
			return type->kind >= TYPE_CHAR && type->kind <= TYPE_VARBINARY ? 0 : -1;
	}
}

bool
type_is_blob_collection(const DataType *type)
{
	return (type->kind == TYPE_ARRAY ||
			(type->kind == TYPE_MAP && key_size(type->members.items[0].type) >= 0)) &&
		   array_last(type->members).type->kind == TYPE_BLOB;
}

static Cursor
split_tail(Cursor *cursor, uint64 size)
{
	Cursor tail = *cursor;

	*cursor = cursor_split(&tail, cursor_remaining(cursor) - size);
	return tail;
}

static Value
next_bytes(MemberReader *reader)
{
	CHECK_FOR_INTERRUPTS();
	reader->length += cursor_zigzag(&reader->lengths);
	return reader->length == BLOB_NULL
			   ? NULL_VALUE
			   : (Value){.bytes = cursor_take(&reader->bytes, reader->length)};
}

static Value
next_item(MemberReader *reader, const DataType *type)
{
	Value item = next_bytes(reader);
	size_t size = item.bytes.size;
	int64 number;

	if (item.is_null || type->layout == LAYOUT_BYTES)
		return item;
	if (type->layout == LAYOUT_WIDE ? size < 1 || size > sizeof(int128)
									: size != (size_t) key_size(type))
		fail_damaged(reader->bytes.origin, "a map key of type %s has %zu bytes", type->name, size);
	if (type->layout == LAYOUT_WIDE)
		return (Value){.wide = wide_from_big_endian(item.bytes)};
	number = item.bytes.data[size - 1] >= 0x80 ? -1 : 0;
	memcpy(&number, item.bytes.data, size);
	return (Value){.integer = number};
}

Bytes
blob_collection_decode(const DataType *type, Cursor record)
{
	int member_count = Min(type->members.count, MAX_MEMBERS);
	uint32 magic = cursor_le32(&record);
	int version = cursor_byte(&record);
	uint32 count = cursor_le32(&record);
	Cursor list_sizes = split_tail(&record, member_count * sizeof(uint32));
	MemberReader readers[MAX_MEMBERS] = {0};
	StringInfoData items;

	if (magic != (type->kind == TYPE_MAP ? MAP_MAGIC : ARRAY_MAGIC))
		fail_damaged(record.origin, "a record does not begin as that of a %s does", type->name);
	if (version != BLOB_FORMAT_VERSION)
		fail_unsupported_file(record.origin, "version %d of the %s of BLOB", version, type->name);
	limit_items(count, record.origin);
	limit_values_size(cursor_remaining(&record), record.origin);
	for (int i = member_count - 1; i >= 0; i--)
		readers[i].lengths = split_tail(&record, load_le32(list_sizes.next + i * sizeof(uint32)));
	for (int i = 0; i < member_count; i++)
	{
		MemberReader ahead = {readers[i].lengths, 0, record};

		for (uint32 item = 0; item < count; item++)
			next_bytes(&ahead);
		readers[i].bytes = cursor_split(&record, ahead.bytes.next - record.next);
	}

	initStringInfo(&items);
	for (uint32 item = 0; item < count; item++)
		for (int i = 0; i < member_count; i++)
		{
			Value value = next_item(&readers[i], type->members.items[i].type);

			nested_append(&items, type->members.items[i].type->layout, &value);
		}
	return bytes_of_buffer(&items);
}

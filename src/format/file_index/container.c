#include "format/file_index/container.h"

#include "base/file_limits.h"

#define MAGIC UINT64CONST(1493475289347502)
#define VERSION 1

/* The magic, the version and the size of the whole head. */
#define PREAMBLE_SIZE 16

const char *const file_index_kind_names[FILE_INDEX_KIND_COUNT] = {"bitmap", "bloom-filter"};

/* Java's FastHash and BitmapTypeVisitor. */
bool
file_index_takes(FileIndexKind kind, const DataType *type)
{
	if (type->kind == TYPE_BOOLEAN)
		return kind == INDEX_BITMAP;
	if (type->kind == TYPE_BINARY || type->kind == TYPE_VARBINARY)
		return kind == INDEX_BLOOM_FILTER;
	return type_is_scalar(type) && type->kind != TYPE_DECIMAL && type->kind != TYPE_BLOB;
}

static void
append_surrogate(StringInfo out, uint32 unit)
{
	append_byte(out, 0xE0 | unit >> 12);
	append_byte(out, 0x80 | (unit >> 6 & 0x3F));
	append_byte(out, 0x80 | (unit & 0x3F));
}

/* Java's DataOutput.writeUTF spells a character of four bytes as its two UTF-16 surrogates. */
static Bytes
java_spelling(const char *name)
{
	StringInfo out = makeStringInfo();
	Cursor text = cursor_over(bytes_of_string(name), NULL);

	while (cursor_remaining(&text) > 0)
	{
		uint32 code = cursor_byte(&text);

		if (code < 0xF0 || cursor_remaining(&text) < 3)
		{
			append_byte(out, code);
			continue;
		}
		code &= 0x07;
		for (int i = 0; i < 3; i++)
			code = code << 6 | (cursor_byte(&text) & 0x3F);
		append_surrogate(out, 0xD800 + ((code - 0x10000) >> 10));
		append_surrogate(out, 0xDC00 + (code & 0x3FF));
	}
	return bytes_of_buffer(out);
}

static Bytes
read_name(Cursor *head)
{
	return cursor_take(head, pg_bswap16(cursor_le16(head)));
}

typedef struct HeadItem
{
	Bytes column;
	Bytes kind;
	FileRange place;
} HeadItem;

typedef struct Head
{
	int64 size; /* 0 for a version that we do not know */
	ArrayOf(HeadItem) items;
} Head;

/* The names last until the file's next read. */
static Head
read_head(InputFile *file)
{
	const Origin *origin = input_origin(file);
	Cursor cursor = cursor_over(input_read(file, 0, PREAMBLE_SIZE, input_scratch(file)), origin);
	Head head = {0};

	if (pg_bswap64(cursor_le64(&cursor)) != MAGIC)
		fail_damaged(origin, "a file index does not begin as one should");
	if (cursor_be32(&cursor) != VERSION)
		return head;
	head.size = cursor_be32(&cursor);
	limit_size(head.size, MAX_FOOTER_SIZE, "a file index with a head", origin);
	cursor = cursor_over(
		input_read(file, PREAMBLE_SIZE, head.size - PREAMBLE_SIZE, input_scratch(file)), origin);

	for (uint32 columns = cursor_be32(&cursor); columns > 0; columns--)
	{
		HeadItem item = {read_name(&cursor)};

		for (uint32 indexes = cursor_be32(&cursor); indexes > 0; indexes--)
		{
			item.kind = read_name(&cursor);
			item.place.offset = (int32) cursor_be32(&cursor);
			item.place.size = cursor_be32(&cursor);
			if (item.place.size > 0)
				array_push(head.items, item);
		}
	}
	return head;
}

FileRange
file_index_locate(InputFile *file, const char *column, FileIndexKind kind)
{
	Head head = read_head(file);
	Bytes wanted = java_spelling(column);

	array_each(item, head.items)
	{
		if (!bytes_equal(item.column, wanted) ||
			!bytes_equal(item.kind, bytes_of_string(file_index_kind_names[kind])))
			continue;
		if (item.place.offset < head.size || item.place.offset + item.place.size > input_size(file))
			fail_damaged(input_origin(file),
						 "the file index of column \"%s\" lies outside its container", column);
		return item.place;
	}
	return (FileRange){0};
}

int64
file_index_end(InputFile *file)
{
	Head head = read_head(file);
	int64 end = head.size > 0 ? head.size : input_size(file);

	array_each(item, head.items)
		end = Max(end, item.place.offset + item.place.size);
	return Min(end, input_size(file));
}

static void
append_name(StringInfo out, const char *name)
{
	Bytes spelling = java_spelling(name);

	append_byte(out, spelling.size >> 8);
	append_byte(out, spelling.size);
	append_bytes(out, spelling.data, spelling.size);
}

static int
end_of_column(FileIndexListingArray indexes, int start)
{
	int end = start + 1;

	while (end < indexes.count &&
		   strcmp(indexes.items[end].column, indexes.items[start].column) == 0)
		end++;
	return end;
}

static Bytes
encode_head(FileIndexListingArray indexes, int64 head_size)
{
	StringInfo out = makeStringInfo();
	int64 offset = head_size;
	int column_count = 0;

	for (int i = 0; i < indexes.count; i = end_of_column(indexes, i))
		column_count++;
	append_le64(out, pg_bswap64(MAGIC));
	append_be32(out, VERSION);
	append_be32(out, head_size);
	append_be32(out, column_count);
	for (int i = 0; i < indexes.count;)
	{
		int end = end_of_column(indexes, i);

		append_name(out, indexes.items[i].column);
		append_be32(out, end - i);
		for (; i < end; i++)
		{
			append_name(out, file_index_kind_names[indexes.items[i].kind]);
			append_be32(out, offset);
			append_be32(out, indexes.items[i].size);
			offset += indexes.items[i].size;
		}
	}

	/* The size of a part that is kept for later versions. */
	append_be32(out, 0);
	return bytes_of_buffer(out);
}

/* The offsets count from the container's start, so the head is encoded once just to be measured. */
Bytes
file_index_head(FileIndexListingArray indexes)
{
	return encode_head(indexes, (int64) encode_head(indexes, 0).size);
}

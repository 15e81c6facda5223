#include "format/file_index/bitmap_writer.h"

#include "base/sorter.h"
#include "format/file_index/key.h"
#include "vector/bitmap.h"
#include "vector/value_set.h"

/* The parts of an index, in their order. */
typedef enum Part
{
	PART_HEAD,
	PART_DIRECTORY,
	PART_ENTRIES,
	PART_BITMAPS,
	PART_COUNT
} Part;

struct BitmapWriter
{
	const DataType *type;
	BitmapLayout layout;
	MemoryContext scratch; /* for one batch, or one key */
	int64 row_count;
	Bitmap *nulls;
	int64 some_null_row;

	/* Each group is a sortable key, the batch's first row, and a RowNumber for each member. */
	Sorter *groups;

	SpillBuffer *parts[PART_COUNT];
	int64 key_count;
	int64 block_count;
	StringInfoData block; /* the entries of the open one */
	int64 block_entry_count;
};

BitmapWriter *
bitmap_writer_create(const DataType *type, BitmapLayout layout, size_t memory_limit)
{
	BitmapWriter *writer = palloc0(sizeof(BitmapWriter));

	writer->type = type;
	writer->layout = layout;
	writer->scratch = context_create("Paimon bitmap index");
	writer->nulls = bitmap_create();
	writer->groups = sorter_create_within(memory_limit);
	for (int part = 0; part < PART_COUNT; part++)
		writer->parts[part] = spill_buffer_create();
	initStringInfo(&writer->block);
	return writer;
}

static void
append_big_endian(StringInfo out, uint64 number, int width)
{
	uint64 swapped = pg_bswap64(number);

	append_bytes(out, (const uint8 *) &swapped + sizeof(swapped) - width, width);
}

/*
 * Bytes that sort as the keys do, whatever follows them. An integer has its sign bit inverted. In a
 * string each zero byte is followed by a one, and two zeros end it.
 */
static void
append_sortable_key(StringInfo out, const DataType *type, Value key)
{
	int width = index_key_width(type);

	if (type->layout != LAYOUT_BYTES)
	{
		append_big_endian(out, (uint64) key.integer ^ UINT64CONST(1) << (8 * width - 1), width);
		return;
	}
	for (size_t i = 0; i < key.bytes.size; i++)
	{
		append_byte(out, key.bytes.data[i]);
		if (key.bytes.data[i] == 0)
			append_byte(out, 1);
	}
	append_big_endian(out, 0, 2);
}

/* Takes a sortable key, and appends the key as the index stores it. */
static void
convert_sortable_key(Cursor *group, const DataType *type, StringInfo out)
{
	int width = index_key_width(type);
	StringInfoData string;

	if (type->layout != LAYOUT_BYTES)
	{
		uint8 bytes[sizeof(int64)];

		memcpy(bytes, cursor_take(group, width).data, width);
		bytes[0] ^= 0x80;
		append_big_endian(
			out, index_key_flip(type, (int64) wide_from_big_endian(bytes_of(bytes, width))), width);
		return;
	}
	initStringInfo(&string);
	for (uint8 byte; (byte = cursor_byte(group)) != 0 || cursor_byte(group) != 0;)
		append_byte(&string, byte);
	append_be32(out, string.len);
	append_bytes(out, string.data, string.len);
}

static void
sort_groups(BitmapWriter *writer, const Vector *values, const Selection *selection)
{
	ValueSet *keys = value_set_create(index_key_layout(writer->type));
	StringInfo group = makeStringInfo();

	/* The rows of each key, as a list that ends with -1. */
	int16 first[BATCH_ROWS], next[BATCH_ROWS];

	memset(first, -1, sizeof(first));
	for (int row = selection->count - 1; row >= 0; row--)
	{
		Value value = vector_value(values, selection->rows[row]);
		uint32 number;

		if (value.is_null)
		{
			writer->some_null_row = writer->row_count + row;
			bitmap_add(writer->nulls, writer->some_null_row);
			continue;
		}
		value = index_key(writer->type, value);
		number = value_set_add(keys, &value);
		next[row] = first[number];
		first[number] = (int16) row;
	}
	for (int number = 0; number < keys->values.count; number++)
	{
		resetStringInfo(group);
		append_sortable_key(group, writer->type, keys->values.items[number]);
		append_be32(group, writer->row_count);
		for (int16 row = first[number]; row >= 0; row = next[row])
			append_bytes(group, &row, sizeof(row));
		sorter_add(writer->groups, bytes_of_buffer(group));
	}
}

void
bitmap_writer_append(BitmapWriter *writer, const Vector *values, const Selection *selection)
{
	MemoryContext caller = MemoryContextSwitchTo(writer->scratch);

	if (writer->row_count + selection->count <= PG_INT32_MAX)
		sort_groups(writer, values, selection);
	writer->row_count += selection->count;
	MemoryContextSwitchTo(caller);
	MemoryContextReset(writer->scratch);
}

static void
add_number(const BitmapWriter *writer, Part part, int64 number)
{
	uint32 swapped = pg_bswap32((uint32) number);

	spill_buffer_append(writer->parts[part], bytes_of(&swapped, sizeof(swapped)));
}

static void
close_block(BitmapWriter *writer)
{
	if (writer->block_entry_count == 0)
		return;
	add_number(writer, PART_ENTRIES, writer->block_entry_count);
	spill_buffer_append(writer->parts[PART_ENTRIES], bytes_of_buffer(&writer->block));
	resetStringInfo(&writer->block);
	writer->block_entry_count = 0;
}

/* Java fails on a key that is too long for a block. We give it one of its own, which Java reads. */
static void
add_entry(BitmapWriter *writer, Bytes key, int64 offset, int64 size)
{
	writer->key_count++;
	if (writer->layout.version == 1)
	{
		spill_buffer_append(writer->parts[PART_ENTRIES], key);
		add_number(writer, PART_ENTRIES, offset);
		return;
	}
	if ((int64) (writer->block.len + key.size + 3 * sizeof(int32)) > writer->layout.block_size)
		close_block(writer);
	if (writer->block_entry_count++ == 0)
	{
		writer->block_count++;
		spill_buffer_append(writer->parts[PART_DIRECTORY], key);
		add_number(writer, PART_DIRECTORY, spill_buffer_size(writer->parts[PART_ENTRIES]));
	}
	append_bytes(&writer->block, key.data, key.size);
	append_be32(&writer->block, offset);
	append_be32(&writer->block, size);
}

static Bytes
serialize_rows(const Bitmap *rows)
{
	StringInfo out = makeStringInfo();

	bitmap_write(rows, BITMAP_NARROW, out);
	return bytes_of_buffer(out);
}

/*
 * Adds the entry of the group's key, with all groups that have it. Returns the group after those.
 */
static Bytes
add_key(BitmapWriter *writer, Bytes group)
{
	StringInfo key = makeStringInfo();
	Cursor cursor = cursor_over(group, NULL);
	Bitmap *rows = NULL; /* most keys of a large index have one row, and need none */
	int64 first_row = -1;
	Bytes sortable, stored;

	convert_sortable_key(&cursor, writer->type, key);
	sortable = bytes_copy(bytes_of(group.data, cursor.next - group.data));
	do
	{
		int64 batch_start;

		cursor =
			cursor_over(bytes_of(group.data + sortable.size, group.size - sortable.size), NULL);
		for (batch_start = cursor_be32(&cursor); cursor_remaining(&cursor) > 0;)
		{
			int64 row = batch_start + cursor_le16(&cursor);

			if (first_row < 0)
			{
				first_row = row;
				continue;
			}
			if (rows == NULL)
				bitmap_add(rows = bitmap_create(), first_row);
			bitmap_add(rows, row);
		}
		group = sorter_next(writer->groups);
	} while (group.size > sortable.size && memcmp(group.data, sortable.data, sortable.size) == 0);

	if (rows == NULL)
	{
		add_entry(writer, bytes_of_buffer(key), -1 - first_row, -1);
		return group;
	}
	stored = serialize_rows(rows);
	add_entry(writer, bytes_of_buffer(key), spill_buffer_size(writer->parts[PART_BITMAPS]),
			  (int64) stored.size);
	spill_buffer_append(writer->parts[PART_BITMAPS], stored);
	return group;
}

static void
add_keys(BitmapWriter *writer)
{
	MemoryContext caller;

	sorter_sort(writer->groups);
	for (Bytes group = sorter_next(writer->groups); group.data != NULL;)
	{
		caller = MemoryContextSwitchTo(writer->scratch);
		group = add_key(writer, group);
		MemoryContextSwitchTo(caller);
		MemoryContextReset(writer->scratch);
	}
	close_block(writer);
}

int64
bitmap_writer_finish(BitmapWriter *writer)
{
	int64 null_count = bitmap_count(writer->nulls);
	Bytes nulls = serialize_rows(writer->nulls);
	int64 size = 0;

	if (null_count > 1)
		spill_buffer_append(writer->parts[PART_BITMAPS], nulls);
	add_keys(writer);

	spill_buffer_append(writer->parts[PART_HEAD], bytes_of(&(uint8){writer->layout.version}, 1));
	add_number(writer, PART_HEAD, writer->row_count);
	add_number(writer, PART_HEAD, writer->key_count);
	spill_buffer_append(writer->parts[PART_HEAD], bytes_of(&(uint8){null_count > 0}, 1));
	if (null_count > 0)
		add_number(writer, PART_HEAD, null_count == 1 ? -1 - writer->some_null_row : 0);
	if (writer->layout.version == 2)
	{
		if (null_count > 0)
			add_number(writer, PART_HEAD, (int64) nulls.size);
		add_number(writer, PART_HEAD, writer->block_count);
		add_number(writer, PART_DIRECTORY, spill_buffer_size(writer->parts[PART_ENTRIES]));
	}
	for (int part = 0; part < PART_COUNT; part++)
		size += spill_buffer_size(writer->parts[part]);
	return writer->row_count <= PG_INT32_MAX ? size : PG_INT64_MAX;
}

void
bitmap_writer_drain(BitmapWriter *writer, BytesConsumer consume, void *argument)
{
	for (int part = 0; part < PART_COUNT; part++)
		spill_buffer_drain(writer->parts[part], consume, argument);
}

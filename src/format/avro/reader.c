/*
 * An Avro data file behind the FileReader interface. It holds rows, so its columns share one
 * expanded block, and one pass over a batch's rows finds the values of all that are open.
 */
#include "format/avro/reader.h"

#include "base/file_limits.h"
#include "format/avro/container.h"
#include "format/avro/value.h"
#include "vector/nested.h"

#define MAX_VARINT_SIZE 10
#define MAX_ROWS (INT64CONST(1) << 60)

typedef struct Block
{
	int64 offset;
	int64 size;
	int64 end_row;
} Block;

typedef struct AvroFile
{
	FileReader reader;
	InputFile *file;
	const Origin *origin;
	AvroInput input;
	const AvroSchema *written;
	const AvroSchema *record;
	Scratch stored;

	ArrayOf(Block) blocks; /* those with rows, as far as they are listed */
	int64 listed_size;
	int64 listed_rows;

	int64 expanded_offset; /* of a block, or 0 */
	Cursor records;		   /* at next_row */
	int64 next_row;

	/*
	 * Where each value of the batch begins: by field, then by row from located_row. NULL for a
	 * field that is not open.
	 */
	const uint8 ***starts;
	int64 located_row;
	int located_count;
	StringArray names; /* of the record's fields */
} AvroFile;

typedef struct AvroColumn
{
	ColumnReader reader;
	AvroFile *avro;
	int field;
	const DataType *type;
	const AvroReading *reading;
	StringInfoData items;
	VectorSpace space;
} AvroColumn;

static Cursor
peek(AvroFile *avro, int64 offset)
{
	int64 size = Min(input_size(avro->file) - offset, 2 * (int64) MAX_VARINT_SIZE);

	CHECK_FOR_INTERRUPTS();
	return cursor_over(input_read(avro->file, offset, Max(size, 0), input_scratch(avro->file)),
					   avro->origin);
}

static int64
take_long(Cursor *peeked, int64 *offset)
{
	const uint8 *start = peeked->next;
	int64 value = cursor_zigzag(peeked);

	*offset += peeked->next - start;
	return value;
}

/* Moves the offset past a length and that many bytes. */
static void
pass_sized(AvroFile *avro, Cursor peeked, int64 *offset)
{
	int64 size = take_long(&peeked, offset);

	if (size < 0 || size > input_size(avro->file) - *offset)
		fail_damaged(avro->origin, "it claims " INT64_FORMAT " bytes at offset " INT64_FORMAT, size,
					 *offset);
	*offset += size;
}

static int64
measure_header(AvroFile *avro)
{
	int64 offset = strlen(AVRO_MAGIC);

	for (;;)
	{
		Cursor peeked = peek(avro, offset);
		int64 count = take_long(&peeked, &offset);

		if (count == 0)
			return offset + AVRO_SYNC_SIZE;
		if (count < 0)
			take_long(&peeked, &offset);
		for (; count != 0; count += count < 0 ? 1 : -1)
		{
			pass_sized(avro, peek(avro, offset), &offset);
			pass_sized(avro, peek(avro, offset), &offset);
			limit_size(offset, MAX_FOOTER_SIZE, "a header", avro->origin);
		}
	}
}

/* Avro has no index, so a block is found only by following the headers of those before it. */
static void
list_next_block(AvroFile *avro)
{
	int64 start = avro->listed_size;
	int64 offset = start;
	Cursor peeked = peek(avro, offset);
	int64 count = take_long(&peeked, &offset);

	pass_sized(avro, peeked, &offset);
	if (count < 0 || count > MAX_ROWS - avro->listed_rows)
		fail_damaged(avro->origin, "an Avro block claims " INT64_FORMAT " records", count);
	avro->listed_size = offset + AVRO_SYNC_SIZE;
	avro->listed_rows += count;
	if (count > 0)
		array_push(avro->blocks, (Block){start, avro->listed_size - start, avro->listed_rows});
}

static bool
is_fully_listed(const AvroFile *avro)
{
	return avro->listed_size >= input_size(avro->file);
}

/* Once the claimed rows are all found, the rest of the file must have none. */
static void
list_blocks_through(AvroFile *avro, int64 position)
{
	int64 claimed = avro->reader.row_count;

	while (!is_fully_listed(avro) &&
		   (avro->listed_rows <= position || avro->listed_rows >= claimed))
		list_next_block(avro);
	if (is_fully_listed(avro) && claimed != UNKNOWN_COUNT && avro->listed_rows != claimed)
		fail_damaged(avro->origin,
					 "it has " INT64_FORMAT " rows, but its manifest says " INT64_FORMAT,
					 avro->listed_rows, claimed);
}

/* The result lasts until the next call. */
static const Block *
find_block(AvroFile *avro, int64 position)
{
	int low = 0;
	int high;

	list_blocks_through(avro, position);
	high = avro->blocks.count - 1;
	while (low < high)
	{
		int middle = low + (high - low) / 2;

		if (avro->blocks.items[middle].end_row <= position)
			low = middle + 1;
		else
			high = middle;
	}
	return &avro->blocks.items[low];
}

static void
expand_block(AvroFile *avro, const Block *block)
{
	int64 count;

	limit_size(block->size, MAX_PIECE_SIZE, "a block", avro->origin);
	avro->input.file = cursor_over(
		input_read(avro->file, block->offset, block->size, &avro->stored), avro->origin);
	if (!avro_input_next_block(&avro->input, &avro->records, &count))
		elog(ERROR, "an Avro block has no bytes");
	avro->next_row = block == avro->blocks.items ? 0 : block[-1].end_row;
	avro->expanded_offset = block->offset;
}

static void
locate_values(AvroFile *avro, int64 position, int count)
{
	const Block *block = find_block(avro, position);

	if (block->offset != avro->expanded_offset || position < avro->next_row)
		expand_block(avro, block);
	for (; avro->next_row < position; avro->next_row++)
	{
		CHECK_FOR_INTERRUPTS();
		avro_skip(avro->written, &avro->records);
	}
	for (int row = 0; row < count; row++)
	{
		CHECK_FOR_INTERRUPTS();
		if (avro_choose_branch(avro->written, &avro->records) != avro->record)
			fail_damaged(avro->origin, "one of its rows is null");
		for (int field = 0; field < avro->record->children.count; field++)
		{
			if (avro->starts[field] != NULL)
				avro->starts[field][row] = avro->records.next;
			avro_skip(avro->record->children.items[field], &avro->records);
		}
	}
	avro->next_row += count;
	if (avro->next_row == block->end_row && cursor_remaining(&avro->records) > 0)
		fail_damaged(avro->origin, "an Avro block is longer than its records");
	avro->located_row = position;
	avro->located_count = count;
}

static void
column_read(ColumnReader *reader, int64 position, int count, const Selection *selection,
			Vector *out)
{
	AvroColumn *column = container_of(reader, AvroColumn, reader);
	AvroFile *avro = column->avro;
	Layout layout = column->type->layout;
	bool nested = type_is_nested(column->type);
	Cursor items;

	if (position != avro->located_row || count != avro->located_count)
		locate_values(avro, position, count);
	memset(column->space.wides, 0, count * layout_width(layout));
	memset(column->space.nulls, false, count);
	resetStringInfo(&column->items);
	for (int i = 0; i < selection->count; i++)
	{
		int row = selection->rows[i];
		Cursor input = avro->records;

		input.next = avro->starts[column->field][row];
		if (nested)
			avro_read_item(column->reading, &input, &column->items);
		else
			space_store(&column->space, layout, row, avro_read_scalar(column->reading, &input));
	}

	/* The buffer may have moved while it grew. */
	items = cursor_over(bytes_of_buffer(&column->items), avro->origin);
	for (int i = 0; nested && i < selection->count; i++)
		space_store(&column->space, layout, selection->rows[i], nested_next(&items, layout));
	*out = space_vector(&column->space, layout, count);
}

static int64
column_span(ColumnReader *reader, int64 position)
{
	return find_block(container_of(reader, AvroColumn, reader)->avro, position)->end_row - position;
}

static int64
column_describe(ColumnReader *reader, int64 position, Granularity granularity, ColumnStats *stats)
{
	*stats = UNKNOWN_STATS;
	return container_of(reader, AvroColumn, reader)->avro->reader.row_count;
}

static StringArray
column_names(FileReader *reader)
{
	return container_of(reader, AvroFile, reader)->names;
}

static ColumnReader *
open_column(FileReader *reader, const char *name, const DataType *type)
{
	AvroFile *avro = container_of(reader, AvroFile, reader);
	int field = string_array_find(avro->names, name);
	const AvroSchema *written;
	AvroColumn *column;

	if (field < 0)
		return NULL;
	written = avro->record->children.items[field];
	column = palloc(sizeof(AvroColumn));
	column->reader =
		(ColumnReader){.span = column_span, .read = column_read, .describe = column_describe};
	column->avro = avro;
	column->field = field;
	column->type = type;
	column->reading = avro_reading_create(written, type, written->field_name, avro->origin);
	initStringInfo(&column->items);
	if (avro->starts[field] == NULL)
		avro->starts[field] = palloc(BATCH_ROWS * sizeof(const uint8 *));
	avro->located_count = 0;
	return &column->reader;
}

static int64
row_group_end(FileReader *reader, int64 position)
{
	return reader->row_count;
}

FileReader *
avro_open(InputFile *file, int64 row_count)
{
	AvroFile *avro = palloc0(sizeof(AvroFile));
	Scratch header;
	int64 header_size;

	avro->reader = (FileReader){row_count, .column_names = column_names, .open_column = open_column,
								.row_group_end = row_group_end};
	avro->file = file;
	avro->origin = input_origin(file);
	scratch_init(&avro->stored);
	scratch_init(&header);
	input_expect(file, avro, &(FileRange){0, input_size(file)}, 1);
	avro->listed_size = header_size = measure_header(avro);
	avro_input_open(&avro->input, input_read(file, 0, header_size, &header), avro->origin);
	avro->written = avro_schema_parse(avro->input.schema_text, avro->origin);
	avro->record = avro_without_null(avro->written);
	if (avro->record == NULL || avro->record->kind != AVRO_RECORD)
		fail_unsupported_file(avro->origin, "an Avro file whose rows are not records");
	avro->names = avro_field_names(avro->record);
	avro->starts = palloc0(avro->record->children.count * sizeof(const uint8 **));

	/*
	 * On a disk we list all blocks now, so that a wrong count shows before any row. On a slow store
	 * that would fetch the file twice.
	 */
	list_blocks_through(avro, input_reads_ahead(file) ? 0 : MAX_ROWS);
	if (row_count == UNKNOWN_COUNT)
		avro->reader.row_count = avro->listed_rows;
	return &avro->reader;
}

/* Parses Parquet's metadata. The numbers in the switches are the field ids of parquet.thrift. */
#include "format/parquet/metadata.h"

#include "base/file_limits.h"
#include "format/parquet/thrift.h"

#define MAGIC_SIZE 4
#define TAIL_SIZE (4 + MAGIC_SIZE)

/* TimeType and TimestampType: their unit is a union of milliseconds, microseconds, nanoseconds. */
static void
read_time_unit(ThriftReader time, ParquetField *field)
{
	while (thrift_next(&time))
		if (time.id == 1)
			field->is_wall_clock = !thrift_bool(&time);
		else if (time.id == 2)
			for (ThriftReader unit = thrift_struct(&time); thrift_next(&unit);)
				field->scale = 3 * unit.id;
}

static void
read_logical_type(ThriftReader logical, ParquetField *field)
{
	while (thrift_next(&logical))
	{
		field->is_float16 = logical.id == LOGICAL_FLOAT16;
		if (logical.id == LOGICAL_TIME || logical.id == LOGICAL_TIMESTAMP)
			read_time_unit(thrift_struct(&logical), field);
		else if (logical.id == LOGICAL_DECIMAL)
			for (ThriftReader decimal = thrift_struct(&logical); thrift_next(&decimal);)
				if (decimal.id == 1)
					field->scale = thrift_i32(&decimal);
	}
}

static void
apply_converted_type(ConvertedType converted, ParquetField *field)
{
	if (converted == CONVERTED_TIME_MILLIS || converted == CONVERTED_TIMESTAMP_MILLIS)
		field->scale = 3;
	else if (converted == CONVERTED_TIME_MICROS || converted == CONVERTED_TIMESTAMP_MICROS)
		field->scale = 6;
	field->converted = converted;
	field->is_unsigned = converted >= CONVERTED_UINT_8 && converted <= CONVERTED_UINT_64;
}

static ParquetField
read_schema_element(Cursor *cursor)
{
	ParquetField field = {.name = "", .converted = CONVERTED_NONE, .scale = NO_SCALE};

	for (ThriftReader element = thrift_begin(cursor); thrift_next(&element);)
		switch (element.id)
		{
			case 1:
				field.physical = thrift_i32(&element);
				break;
			case 2:
				field.fixed_size = thrift_i32(&element);
				break;
			case 3:
				field.repetition = thrift_i32(&element);
				break;
			case 4:
				field.name = (const char *) bytes_copy(thrift_binary(&element)).data;
				break;
			case 5:
				field.child_count = thrift_i32(&element);
				break;
			case 6:
				apply_converted_type(thrift_i32(&element), &field);
				break;
			case 7:
				field.scale = thrift_i32(&element);
				break;
			case 10:
				read_logical_type(thrift_struct(&element), &field);
				break;
			default:
				break;
		}
	if (field.child_count < 0 || (unsigned) field.physical > PARQUET_FIXED_BYTES ||
		(unsigned) field.repetition > PARQUET_REPEATED)
		fail_damaged(cursor->origin, "its schema has an invalid column \"%s\"", field.name);
	return field;
}

/* The schema is its tree in depth-first order. */
typedef struct SchemaReader
{
	Cursor *cursor;
	int unclaimed; /* elements that are not yet known to be some field's child */
	int leaves;
} SchemaReader;

static ParquetField
read_field(SchemaReader *schema, int depth)
{
	ParquetField field = read_schema_element(schema->cursor);

	CHECK_FOR_INTERRUPTS();
	limit_schema(0, depth, schema->cursor->origin);
	field.leaf = schema->leaves;
	schema->leaves += field.child_count == 0;
	schema->unclaimed -= field.child_count;
	if (schema->unclaimed < 0)
		fail_damaged(schema->cursor->origin, "its schema ends inside column \"%s\"", field.name);
	if (field.child_count > 0)
		field.children = palloc(field.child_count * sizeof(ParquetField));
	for (int i = 0; i < field.child_count; i++)
		field.children[i] = read_field(schema, depth + 1);
	return field;
}

static void
read_schema(ThriftReader *reader, ParquetFooter *footer)
{
	SchemaReader schema = {reader->cursor, thrift_list(reader, THRIFT_STRUCT)};

	if (footer->columns.count > 0)
		fail_damaged(reader->cursor->origin, "it has two schemas");
	limit_schema(Max(schema.unclaimed - 1, 0), 0, reader->cursor->origin);
	if (schema.unclaimed-- > 0)
		read_schema_element(reader->cursor);
	while (schema.unclaimed-- > 0)
		array_push(footer->columns, read_field(&schema, 1));
}

static void
read_row_group(Cursor *cursor, ParquetFooter *footer)
{
	ParquetRowGroup group = {.first_row = footer->row_count};

	CHECK_FOR_INTERRUPTS();
	for (ThriftReader reader = thrift_begin(cursor); thrift_next(&reader);)
	{
		if (reader.id == 1)
			for (int left = thrift_list(&reader, THRIFT_STRUCT); left > 0; left--)
			{
				limit_schema(group.chunks.count + 1, 0, cursor->origin);
				array_push(group.chunks, cursor->next);
				thrift_skip_struct(cursor);
			}
		else if (reader.id == 3)
			group.row_count = thrift_i64(&reader);
	}
	if (group.row_count < 0 ||
		pg_add_s64_overflow(footer->row_count, group.row_count, &footer->row_count))
		fail_damaged(cursor->origin, "a row group claims " INT64_FORMAT " rows", group.row_count);
	if (group.row_count > 0)
		array_push(footer->row_groups, group);
}

static Cursor
read_range(InputFile *file, FileRange range)
{
	Scratch scratch;

	/* A range that is not even in the file is damage, which reading it reports. */
	if (range.offset >= 0 && range.size >= 0 && range.offset <= input_size(file) - range.size)
		limit_size(range.size, MAX_FOOTER_SIZE, "a footer or index", input_origin(file));
	scratch_init(&scratch);
	return cursor_over(input_read(file, range.offset, range.size, &scratch), input_origin(file));
}

static Cursor
read_footer_text(InputFile *file)
{
	const Origin *origin = input_origin(file);
	int64 end = input_size(file) - TAIL_SIZE;
	Cursor tail;
	Bytes magic;
	int64 size;

	if (end < MAGIC_SIZE)
		fail_damaged(origin, "it is too short to be a Parquet file");
	tail = read_range(file, (FileRange){end, TAIL_SIZE});
	size = cursor_le32(&tail);
	magic = cursor_take(&tail, MAGIC_SIZE);
	if (bytes_equal(magic, bytes_of_string("PARE")))
		fail_unsupported_file(origin, "Parquet encryption");
	if (!bytes_equal(magic, bytes_of_string(PARQUET_MAGIC)))
		fail_damaged(origin, "it does not end as a Parquet file does");
	return read_range(file, (FileRange){end - size, size});
}

ParquetFooter *
parquet_read_footer(InputFile *file)
{
	ParquetFooter *footer = palloc0(sizeof(ParquetFooter));
	Cursor cursor = read_footer_text(file);

	footer->text = cursor;
	for (ThriftReader reader = thrift_begin(&cursor); thrift_next(&reader);)
	{
		if (reader.id == 2)
			read_schema(&reader, footer);
		else if (reader.id == 4)
			for (int left = thrift_list(&reader, THRIFT_STRUCT); left > 0; left--)
				read_row_group(&cursor, footer);
		else if (reader.id == 8)
			fail_unsupported_file(cursor.origin, "Parquet encryption");
	}
	return footer;
}

int
parquet_find_row_group(const ParquetFooter *footer, int64 position)
{
	int low = 0;
	int high = footer->row_groups.count - 1;

	while (low < high)
	{
		int middle = (low + high + 1) / 2;

		if (footer->row_groups.items[middle].first_row <= position)
			low = middle;
		else
			high = middle - 1;
	}
	return low;
}

static void
read_statistics(ThriftReader reader, const ParquetField *column, ParquetChunk *chunk)
{
	/*
	 * The deprecated bounds, fields 1 and 2, compare bytes as signed, which is right for numbers
	 * only.
	 */
	bool old_bounds_hold =
		column->physical != PARQUET_BYTE_ARRAY && column->physical != PARQUET_FIXED_BYTES;

	while (thrift_next(&reader))
	{
		if (reader.id == 5 || (reader.id == 1 && old_bounds_hold))
			chunk->max = thrift_binary(&reader);
		else if (reader.id == 6 || (reader.id == 2 && old_bounds_hold))
			chunk->min = thrift_binary(&reader);
		else if (reader.id == 3)
			chunk->null_count = thrift_i64(&reader);
	}
}

static void
read_column_metadata(ThriftReader reader, const ParquetField *column, ParquetChunk *chunk)
{
	int64 dictionary_offset = 0;

	while (thrift_next(&reader))
		switch (reader.id)
		{
			case 4:
				chunk->codec = thrift_i32(&reader);
				break;
			case 5:
				chunk->value_count = thrift_i64(&reader);
				break;
			case 6:
				chunk->expanded_size = thrift_i64(&reader);
				break;
			case 7:
				chunk->pages.size = thrift_i64(&reader);
				break;
			case 9:
				chunk->pages.offset = thrift_i64(&reader);
				break;
			case 11:
				dictionary_offset = thrift_i64(&reader);
				break;
			case 12:
				read_statistics(thrift_struct(&reader), column, chunk);
				break;
			case 14:
				chunk->bloom_offset = thrift_i64(&reader);
				break;
			default:
				break;
		}

	/* Some writers put 0 for "no dictionary". */
	if (dictionary_offset > 0 && dictionary_offset < chunk->pages.offset)
		chunk->pages.offset = dictionary_offset;
}

ParquetChunk
parquet_read_chunk(const ParquetFooter *footer, int row_group, const ParquetField *column)
{
	const ParquetRowGroup *group = &footer->row_groups.items[row_group];
	ParquetChunk chunk = {.null_count = -1};
	Cursor cursor = footer->text;
	int64 end;

	if (column->leaf >= group->chunks.count)
		fail_damaged(cursor.origin, "row group %d lacks column \"%s\"", row_group, column->name);
	cursor.next = group->chunks.items[column->leaf];
	for (ThriftReader reader = thrift_begin(&cursor); thrift_next(&reader);)
		switch (reader.id)
		{
			case 3:
				read_column_metadata(thrift_struct(&reader), column, &chunk);
				break;
			case 4:
				chunk.offset_index.offset = thrift_i64(&reader);
				break;
			case 5:
				chunk.offset_index.size = thrift_i32(&reader);
				break;
			case 6:
				chunk.column_index.offset = thrift_i64(&reader);
				break;
			case 7:
				chunk.column_index.size = thrift_i32(&reader);
				break;
			default:
				break;
		}
	if (chunk.pages.offset < MAGIC_SIZE || chunk.pages.size <= 0 ||
		pg_add_s64_overflow(chunk.pages.offset, chunk.pages.size, &end))
		fail_damaged(cursor.origin, "column \"%s\" of row group %d has no place in the file",
					 column->name, row_group);
	return chunk;
}

/* DataPageHeader, and DictionaryPageHeader, which begins in the same way. */
static void
read_page_details(ThriftReader reader, bool is_data, PageHeader *header)
{
	while (thrift_next(&reader))
	{
		if (reader.id == 1)
			header->value_count = thrift_i32(&reader);
		else if (reader.id == 2)
			header->encoding = thrift_i32(&reader);
		else if (reader.id == 3 && is_data)
			header->level_encoding = thrift_i32(&reader);
		else if (reader.id == 4 && is_data)
			header->repetition_encoding = thrift_i32(&reader);
	}
}

static void
read_page_details_v2(ThriftReader reader, PageHeader *header)
{
	while (thrift_next(&reader))
		switch (reader.id)
		{
			case 1:
				header->value_count = thrift_i32(&reader);
				break;
			case 4:
				header->encoding = thrift_i32(&reader);
				break;
			case 5:
				header->definition_size = thrift_i32(&reader);
				break;
			case 6:
				header->repetition_size = thrift_i32(&reader);
				break;
			case 7:
				header->values_compressed = thrift_bool(&reader);
				break;
			default:
				break;
		}
}

PageHeader
parquet_read_page_header(Cursor *cursor)
{
	PageHeader header = {.values_compressed = true,
						 .level_encoding = ENCODING_RLE,
						 .repetition_encoding = ENCODING_RLE};

	for (ThriftReader reader = thrift_begin(cursor); thrift_next(&reader);)
		switch (reader.id)
		{
			case 1:
				header.type = thrift_i32(&reader);
				break;
			case 2:
				header.size = thrift_i32(&reader);
				break;
			case 3:
				header.compressed_size = thrift_i32(&reader);
				break;
			case 4:
				header.checksum = thrift_i32(&reader);
				header.has_checksum = true;
				break;
			case 5:
				read_page_details(thrift_struct(&reader), true, &header);
				break;
			case 7:
				read_page_details(thrift_struct(&reader), false, &header);
				break;
			case 8:
				read_page_details_v2(thrift_struct(&reader), &header);
				break;
			default:
				break;
		}
	if (header.size < 0 || header.compressed_size < 0 || header.value_count < 0 ||
		header.definition_size < 0 || header.repetition_size < 0 ||
		(int64) header.definition_size + header.repetition_size > header.size)
		fail_damaged(cursor->origin, "a page header has an impossible size");
	limit_size(Max(header.size, header.compressed_size), MAX_PIECE_SIZE, "a page", cursor->origin);
	return header;
}

static IndexedPage
read_page_location(Cursor *cursor)
{
	IndexedPage page = {.null_count = -1};

	for (ThriftReader reader = thrift_begin(cursor); thrift_next(&reader);)
	{
		if (reader.id == 1)
			page.range.offset = thrift_i64(&reader);
		else if (reader.id == 2)
			page.range.size = thrift_i32(&reader);
		else if (reader.id == 3)
			page.first_row = thrift_i64(&reader);
	}
	return page;
}

static PageIndex
read_offset_index(Cursor cursor, int64 row_count)
{
	PageIndex pages = {0};

	for (ThriftReader reader = thrift_begin(&cursor); thrift_next(&reader);)
		for (int left = reader.id == 1 ? thrift_list(&reader, THRIFT_STRUCT) : 0; left > 0; left--)
		{
			IndexedPage page = read_page_location(&cursor);

			CHECK_FOR_INTERRUPTS();
			if (page.first_row >= row_count ||
				(pages.count == 0 ? page.first_row != 0
								  : page.first_row <= array_last(pages).first_row))
				fail_damaged(cursor.origin, "an offset index is out of order");
			array_push(pages, page);
		}
	return pages;
}

static void
read_column_index(Cursor cursor, PageIndex pages)
{
	static const ThriftType item_types[] = {
		[1] = THRIFT_TRUE, [2] = THRIFT_BINARY, [3] = THRIFT_BINARY, [5] = THRIFT_I64};

	for (ThriftReader reader = thrift_begin(&cursor); thrift_next(&reader);)
	{
		if (reader.id < 0 || reader.id >= (int) lengthof(item_types) ||
			item_types[reader.id] == THRIFT_STOP)
			continue;
		if (thrift_list(&reader, item_types[reader.id]) != pages.count)
			fail_damaged(cursor.origin, "a column index and its offset index differ in length");
		for (int i = 0; i < pages.count; i++)
		{
			if (reader.id == 1)
				pages.items[i].all_null = cursor_byte(&cursor) == THRIFT_TRUE;
			else if (reader.id == 2)
				pages.items[i].min = thrift_binary_item(&cursor);
			else if (reader.id == 3)
				pages.items[i].max = thrift_binary_item(&cursor);
			else
				pages.items[i].null_count = cursor_zigzag(&cursor);
		}
	}

	/* parquet-mr has marked pages as all NULL for which it had merely kept no statistics. */
	for (int i = 0; i < pages.count; i++)
		if (pages.items[i].all_null && pages.items[i].null_count <= 0)
			pages.items[i] =
				(IndexedPage){pages.items[i].range, pages.items[i].first_row, .null_count = -1};
}

PageIndex
parquet_read_page_index(InputFile *file, const ParquetChunk *chunk, int64 row_count)
{
	PageIndex pages = read_offset_index(read_range(file, chunk->offset_index), row_count);

	if (chunk->column_index.size > 0)
		read_column_index(read_range(file, chunk->column_index), pages);
	return pages;
}

#include "format/parquet/column.h"

#include "base/settings.h"
#include "format/parquet/bloom.h"
#include "format/parquet/thrift.h"
#include "format/parquet/values.h"
#include "vector/kernels.h"

/* A page header has no stated length. Statistics of long strings make the largest ones. */
#define USUAL_HEADER_SIZE 256
#define MAX_HEADER_SIZE (16 * 1024 * 1024)

typedef struct Page
{
	PageHeader header;
	int64 body_offset;
} Page;

typedef struct ParquetColumn
{
	ColumnReader reader;
	InputFile *file;
	const Origin *origin;
	const ParquetFooter *footer;
	const ParquetField *field;
	const DataType *type;

	/* The current row group. Rows are numbered within the file. */
	MemoryContext chunk_context;
	ParquetChunk chunk;
	int64 chunk_first_row;
	int64 chunk_end_row;
	PageIndex index; /* empty until it is needed */
	bool index_tried;
	int indexed_page;
	bool has_dictionary;
	Page dictionary_page;
	Vector dictionary; /* cells is NULL until it is needed */

	/* The current data page. */
	Page page;
	int64 next_page_offset;
	int64 page_first_row;
	int64 page_end_row;
	bool page_open;
	int64 next_row; /* that the decoders stand at, if it is open */
	RunDecoder levels;
	RunDecoder code_runs;
	ValueDecoder values;

	Scratch header_text;
	Scratch compressed;
	Scratch expanded;
	uint32 codes[BATCH_ROWS];
	VectorSpace space;
} ParquetColumn;

static bool
uses_dictionary(Encoding encoding)
{
	return encoding == ENCODING_PLAIN_DICTIONARY || encoding == ENCODING_RLE_DICTIONARY;
}

static Codec
chunk_codec(const ParquetColumn *column)
{
	switch (column->chunk.codec)
	{
		case PARQUET_UNCOMPRESSED:
			return CODEC_NONE;
		case PARQUET_SNAPPY:
			return CODEC_SNAPPY;
		case PARQUET_GZIP:
			return CODEC_GZIP;
		case PARQUET_LZ4:
			return CODEC_LZ4_HADOOP;
		case PARQUET_ZSTD:
			return CODEC_ZSTD;
		case PARQUET_LZ4_RAW:
			return CODEC_LZ4;
		case PARQUET_LZO:
			fail_unsupported_file(column->origin, "the Parquet codec LZO");
		case PARQUET_BROTLI:
			fail_unsupported_file(column->origin, "the Parquet codec Brotli");
	}
	fail_unsupported_file(column->origin, "the Parquet codec %d", column->chunk.codec);
}

static void
enter_row_group(ParquetColumn *column, int64 position)
{
	int number;
	const ParquetRowGroup *group;

	if (position < column->chunk_end_row)
		return;
	number = parquet_find_row_group(column->footer, position);
	group = &column->footer->row_groups.items[number];
	MemoryContextReset(column->chunk_context);
	column->chunk = parquet_read_chunk(column->footer, number, column->field);
	column->chunk_first_row = column->page_end_row = group->first_row;
	column->chunk_end_row = group->first_row + group->row_count;
	column->next_page_offset = column->chunk.pages.offset;
	column->index = (PageIndex){0};
	column->index_tried = false;
	column->indexed_page = 0;
	column->has_dictionary = false;
	column->dictionary.cells = NULL;
}

/* The page that holds the position, or NULL if the chunk has no index. */
static const IndexedPage *
find_indexed_page(ParquetColumn *column, int64 position)
{
	if (!column->index_tried && settings.page_pruning && column->chunk.offset_index.size > 0 &&
		column->chunk.column_index.size > 0)
	{
		MemoryContext caller = MemoryContextSwitchTo(column->chunk_context);

		column->index = parquet_read_page_index(column->file, &column->chunk,
												column->chunk_end_row - column->chunk_first_row);
		MemoryContextSwitchTo(caller);
	}
	column->index_tried = true;
	if (column->index.count == 0)
		return NULL;
	while (column->indexed_page + 1 < column->index.count &&
		   column->index.items[column->indexed_page + 1].first_row <=
			   position - column->chunk_first_row)
		column->indexed_page++;
	return &column->index.items[column->indexed_page];
}

static int64
indexed_page_end(const ParquetColumn *column, const IndexedPage *page)
{
	return page == &array_last(column->index) ? column->chunk_end_row
											  : column->chunk_first_row + page[1].first_row;
}

static Page
read_page_header(ParquetColumn *column)
{
	int64 offset = column->next_page_offset;
	int64 available = column->chunk.pages.offset + column->chunk.pages.size - offset;
	Bytes text;
	Cursor cursor;
	Page page;

	if (available <= 0)
		fail_damaged(column->origin, "column \"%s\" has fewer values than its row group has rows",
					 column->field->name);
	for (int64 size = USUAL_HEADER_SIZE;; size *= 16)
	{
		text = input_read(column->file, offset, Min(size, available), &column->header_text);
		if (size >= Min(available, MAX_HEADER_SIZE) || thrift_struct_is_complete(text))
			break;
	}
	cursor = cursor_over(text, column->origin);
	page.header = parquet_read_page_header(&cursor);
	page.body_offset = offset + (cursor.next - text.data);
	column->next_page_offset = page.body_offset + page.header.compressed_size;
	return page;
}

static void
step_to_next_page(ParquetColumn *column)
{
	Page page = read_page_header(column);

	if (page.header.type == PAGE_DICTIONARY && column->page_end_row == column->chunk_first_row)
	{
		column->dictionary_page = page;
		column->has_dictionary = true;
	}
	else if (page.header.type == PAGE_DATA || page.header.type == PAGE_DATA_V2)
	{
		if (page.header.value_count > column->chunk_end_row - column->page_end_row)
			fail_damaged(column->origin,
						 "column \"%s\" has more values than its row group has rows",
						 column->field->name);
		column->page = page;
		column->page_first_row = column->page_end_row;
		column->page_end_row += page.header.value_count;
		column->page_open = false;
	}
}

static void
enter_page(ParquetColumn *column, int64 position)
{
	enter_row_group(column, position);
	while (position >= column->page_end_row)
	{
		/* The first headers are always read: the dictionary's is among them. */
		bool may_jump =
			column->page_end_row > column->chunk_first_row &&
			position - column->page_end_row > column->page_end_row - column->page_first_row;
		const IndexedPage *target = may_jump ? find_indexed_page(column, position) : NULL;

		if (target != NULL && column->chunk_first_row + target->first_row > column->page_end_row)
		{
			if (target->range.offset < column->next_page_offset)
				fail_damaged(column->origin, "the offset index of column \"%s\" is out of order",
							 column->field->name);
			column->page_end_row = column->chunk_first_row + target->first_row;
			column->next_page_offset = target->range.offset;
		}
		step_to_next_page(column);
	}
}

static Cursor
fetch_body(ParquetColumn *column, const Page *page)
{
	Bytes body = input_read(column->file, page->body_offset, page->header.compressed_size,
							&column->compressed);

	if (page->header.has_checksum && checksum_crc32(body) != page->header.checksum)
		fail_damaged(column->origin,
					 "the page of column \"%s\" at offset " INT64_FORMAT " fails its checksum",
					 column->field->name, page->body_offset);
	return cursor_over(body, column->origin);
}

static Cursor
expand(ParquetColumn *column, Cursor body, size_t size)
{
	return cursor_over(codec_expand(chunk_codec(column),
									bytes_of(body.next, cursor_remaining(&body)), size,
									&column->expanded, column->origin),
					   column->origin);
}

static void
load_dictionary(ParquetColumn *column)
{
	const PageHeader *header = &column->dictionary_page.header;
	size_t width = layout_width(column->type->layout);
	int count = header->value_count;
	MemoryContext caller = MemoryContextSwitchTo(column->chunk_context);
	Cursor text;
	uint8 *cells;

	if (!column->has_dictionary)
		fail_damaged(column->origin, "column \"%s\" lacks its dictionary", column->field->name);
	text = expand(column, fetch_body(column, &column->dictionary_page), header->size);
	if (column->field->physical == PARQUET_BOOLEAN ? count > 2 : count > header->size)
		fail_damaged(column->origin,
					 "the dictionary of column \"%s\" claims more entries than it has bytes",
					 column->field->name);
	if (column->type->layout == LAYOUT_BYTES)
		text = cursor_over(bytes_copy(cursor_take(&text, header->size)), column->origin);

	/* NULL rows get code 0, so there is an entry even if all rows are NULL. */
	cells = MemoryContextAllocHuge(column->chunk_context, Max(count, 1) * width);
	memset(cells, 0, width);
	value_decoder_start(&column->values, ENCODING_PLAIN, text);
	for (int done = 0; done < count; done += BATCH_ROWS)
	{
		int step = Min(count - done, BATCH_ROWS);

		value_decoder_read(&column->values, &column->space, step);
		memcpy(cells + done * width, column->space.wides, step * width);
	}
	column->dictionary = (Vector){.layout = column->type->layout,
								  .cells = cells,
								  .codes = column->codes,
								  .dictionary_size = Max(count, 1),
								  .dictionary_id = next_dictionary_id()};
	MemoryContextSwitchTo(caller);
}

static void
open_page(ParquetColumn *column)
{
	const PageHeader *header = &column->page.header;
	Cursor levels = {.origin = column->origin};
	Cursor body;

	if (uses_dictionary(header->encoding) && column->dictionary.cells == NULL)
		load_dictionary(column);
	body = fetch_body(column, &column->page);
	if (header->type == PAGE_DATA_V2)
	{
		cursor_take(&body, header->repetition_size);
		levels = cursor_split(&body, header->definition_size);
		if (header->values_compressed)
			body = expand(column, body,
						  header->size - header->repetition_size - header->definition_size);
	}
	else
	{
		body = expand(column, body, header->size);
		if (column->field->repetition == PARQUET_OPTIONAL)
		{
			if (header->level_encoding != ENCODING_RLE)
				fail_unsupported_file(column->origin, "the Parquet encoding %d for levels",
									  header->level_encoding);
			levels = cursor_split(&body, cursor_le32(&body));
		}
	}

	run_decoder_init(&column->levels, levels, 1);
	if (uses_dictionary(header->encoding))
	{
		int bit_width = cursor_remaining(&body) > 0 ? cursor_byte(&body) : 0;

		run_decoder_init(&column->code_runs, body, bit_width);
	}
	else
		value_decoder_start(&column->values, header->encoding, body);
	column->next_row = column->page_first_row;
	column->page_open = true;
}

/* Returns how many rows have a value. Unless all do, it fills in space.nulls. */
static int
read_levels(ParquetColumn *column, int count)
{
	uint32 levels[BATCH_ROWS];
	int present = 0;

	if (column->field->repetition == PARQUET_REQUIRED ||
		run_decoder_skip_repeats(&column->levels, 1, count))
		return count;
	run_decoder_read(&column->levels, levels, count);
	for (int row = 0; row < count; row++)
	{
		column->space.nulls[row] = levels[row] == 0;
		present += levels[row] != 0;
	}
	return present;
}

static void
read_codes(ParquetColumn *column, int count)
{
	run_decoder_read(&column->code_runs, column->codes, count);
	if (count > 0 && kernels->greatest(column->codes, count) >=
						 (uint32) column->dictionary_page.header.value_count)
		fail_damaged(column->origin, "a value of column \"%s\" lies outside its dictionary",
					 column->field->name);
}

/* Moves items that lie side by side to their rows, and zeroes those of NULL rows. */
static pg_attribute_always_inline void
spread(void *items, const size_t width, int present, const bool *nulls, int count)
{
	for (int row = count - 1; row >= present; row--)
	{
		char *target = (char *) items + row * width;

		if (nulls[row])
			memset(target, 0, width);
		else
			memcpy(target, (char *) items + --present * width, width);
	}
}

static void
skip_rows(ParquetColumn *column, int64 count)
{
	for (int step; count > 0; count -= step)
	{
		int present;

		CHECK_FOR_INTERRUPTS();
		step = (int) Min(count, BATCH_ROWS);
		present = read_levels(column, step);
		if (uses_dictionary(column->page.header.encoding))
			run_decoder_skip(&column->code_runs, present);
		else
			value_decoder_skip(&column->values, &column->space, present);
	}
}

static void
column_read(ColumnReader *reader, int64 position, int count, const Selection *selection,
			Vector *out)
{
	ParquetColumn *column = container_of(reader, ParquetColumn, reader);
	const bool *nulls = column->space.nulls;
	int present;

	enter_page(column, position);
	if (count > column->page_end_row - position)
		fail_damaged(column->origin, "the offset index of column \"%s\" disagrees with its pages",
					 column->field->name);
	if (!column->page_open)
		open_page(column);
	skip_rows(column, position - column->next_row);
	column->next_row = position + count;

	present = read_levels(column, count);
	if (uses_dictionary(column->page.header.encoding))
	{
		read_codes(column, present);
		spread(column->codes, sizeof(uint32), present, nulls, count);
		*out = column->dictionary;
	}
	else
	{
		value_decoder_read(&column->values, &column->space, present);
		if (layout_width(column->type->layout) == 8)
			spread(column->space.wides, 8, present, nulls, count);
		else
			spread(column->space.wides, 16, present, nulls, count);
		*out = (Vector){.layout = column->type->layout,
						.cells = column->space.wides,
						.strings_are_in_order = true};
	}
	out->nulls = present < count ? nulls : NULL;
}

static int64
column_span(ColumnReader *reader, int64 position)
{
	ParquetColumn *column = container_of(reader, ParquetColumn, reader);

	enter_page(column, position);
	return column->page_end_row - position;
}

static int64
column_describe(ColumnReader *reader, int64 position, Granularity granularity, ColumnStats *stats)
{
	ParquetColumn *column = container_of(reader, ParquetColumn, reader);
	const ParquetChunk *chunk = &column->chunk;
	const IndexedPage *page;
	int64 null_count;

	enter_row_group(column, position);
	page = granularity == BY_PAGE ? find_indexed_page(column, position) : NULL;
	null_count = page != NULL ? page->null_count : chunk->null_count;

	*stats = UNKNOWN_STATS;
	stats->null_count = Max(null_count, UNKNOWN_COUNT);
	stats->all_null = page != NULL ? page->all_null
								   : null_count == column->chunk_end_row - column->chunk_first_row;
	if (!stats->all_null)
	{
		stats->min = value_decoder_bound(&column->values, page != NULL ? page->min : chunk->min);
		stats->max = value_decoder_bound(&column->values, page != NULL ? page->max : chunk->max);
	}
	return page != NULL ? indexed_page_end(column, page) : column->chunk_end_row;
}

/* The plain encoding, where that is simply the value's own bytes. Otherwise data is NULL. */
static Bytes
plain_bytes(const ParquetColumn *column, const Value *value)
{
	PhysicalType physical = column->field->physical;

	if (column->type->layout == LAYOUT_BYTES)
		return value->bytes;
	if (column->type->layout == LAYOUT_INTEGER &&
		(physical == PARQUET_INT32 || physical == PARQUET_INT64) &&
		column->values.multiplier == column->values.divisor)
		return bytes_of(&value->integer, column->values.plain_size);
	return bytes_of(NULL, 0);
}

static bool
column_may_contain(ColumnReader *reader, int64 position, const ValueSet *values)
{
	ParquetColumn *column = container_of(reader, ParquetColumn, reader);
	FileRange blocks;

	enter_row_group(column, position);
	if (column->chunk.bloom_offset <= 0)
		return true;
	blocks = bloom_locate(column->file, column->chunk.bloom_offset, &column->header_text);
	array_each(value, values->values)
	{
		Bytes plain = plain_bytes(column, &value);

		if (blocks.size == 0 || plain.data == NULL ||
			bloom_may_contain(column->file, blocks, plain, &column->header_text))
			return true;
	}
	return false;
}

ColumnReader *
parquet_column_open(InputFile *file, const ParquetFooter *footer, const ParquetField *field,
					const DataType *type)
{
	ParquetColumn *column = palloc(sizeof(ParquetColumn));

	memset(column, 0, offsetof(ParquetColumn, codes));
	column->reader = (ColumnReader){column_span, column_read, column_describe, column_may_contain};
	column->file = file;
	column->origin = input_origin(file);
	column->footer = footer;
	column->field = field;
	column->type = type;
	column->chunk_context = context_create("Parquet column chunk");
	value_decoder_init(&column->values, field, type, column->origin);
	scratch_init(&column->header_text);
	scratch_init(&column->compressed);
	scratch_init(&column->expanded);
	return &column->reader;
}

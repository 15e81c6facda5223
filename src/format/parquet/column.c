#include "format/parquet/column.h"

#include "base/settings.h"
#include "format/parquet/bloom.h"
#include "format/parquet/pages.h"

typedef struct ParquetColumn
{
	ColumnReader reader;
	const ParquetFooter *footer;

	/* The current row group. Rows are numbered within the file. */
	int64 chunk_first_row;
	int64 chunk_end_row;
	PageIndex index; /* empty until it is needed */
	bool index_tried;
	int indexed_page;

	/* The current data page. */
	int64 page_first_row;
	int64 page_end_row;
	bool page_open;
	int64 next_row; /* the decoders' next row, if the page is open */

	PageReader pages;
} ParquetColumn;

static void
enter_row_group(ParquetColumn *column, int64 position)
{
	int number;
	const ParquetRowGroup *group;

	if (position < column->chunk_end_row)
		return;
	number = parquet_find_row_group(column->footer, position);
	group = &column->footer->row_groups.items[number];
	page_reader_enter_chunk(&column->pages, column->footer, number);
	column->chunk_first_row = column->page_end_row = group->first_row;
	column->chunk_end_row = group->first_row + group->row_count;
	column->index = (PageIndex){0};
	column->index_tried = false;
	column->indexed_page = 0;
}

/* The page that holds the position, or NULL if the chunk has no index. */
static const IndexedPage *
find_indexed_page(ParquetColumn *column, int64 position)
{
	if (!column->index_tried && settings.page_pruning &&
		column->pages.chunk.offset_index.size > 0 && column->pages.chunk.column_index.size > 0)
		column->index =
			page_reader_index(&column->pages, column->chunk_end_row - column->chunk_first_row);
	column->index_tried = true;
	if (column->index.count == 0)
		return NULL;
	while (column->index.items[column->indexed_page].first_row >
			   position - column->chunk_first_row &&
		   column->indexed_page > 0)
		column->indexed_page--;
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

static void
step_to_next_page(ParquetColumn *column)
{
	const PageHeader *header = &column->pages.page.header;

	if (!page_reader_step(&column->pages))
		return;
	if (header->value_count > column->chunk_end_row - column->page_end_row)
		fail_damaged(column->pages.origin,
					 "column \"%s\" has more values than its row group has rows",
					 column->pages.field->name);
	column->page_first_row = column->page_end_row;
	column->page_end_row += header->value_count;
	column->page_open = false;
}

static void
enter_page(ParquetColumn *column, int64 position)
{
	enter_row_group(column, position);
	while (position >= column->page_end_row)
	{
		/*
		 * The first headers are always read, since the dictionary's is among them. After that we
		 * jump by the offset index: on a disk only over more than a page, and on a slow store over
		 * any gap, since the pages in between have not been fetched.
		 */
		int64 least_gap = input_reads_ahead(column->pages.file)
							  ? 0
							  : column->page_end_row - column->page_first_row;
		bool may_jump = column->page_end_row > column->chunk_first_row &&
						position - column->page_end_row > least_gap;
		const IndexedPage *target = may_jump ? find_indexed_page(column, position) : NULL;

		if (target != NULL && column->chunk_first_row + target->first_row > column->page_end_row)
		{
			page_reader_jump(&column->pages, target);
			column->page_end_row = column->chunk_first_row + target->first_row;
		}
		step_to_next_page(column);
	}
}

/* Returns how many rows have a value. Unless all do, it fills in space.nulls. */
static int
read_levels(ParquetColumn *column, int count)
{
	uint32 levels[BATCH_ROWS];
	int present = 0;

	if (column->pages.field->repetition == PARQUET_REQUIRED ||
		run_decoder_skip_repeats(&column->pages.definitions, 1, count))
		return count;
	run_decoder_read(&column->pages.definitions, levels, count);
	for (int row = 0; row < count; row++)
	{
		column->pages.space.nulls[row] = levels[row] == 0;
		present += levels[row] != 0;
	}
	return present;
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
		if (page_has_codes(&column->pages))
			run_decoder_skip(&column->pages.code_runs, present);
		else
		{
			page_window_slide(&column->pages.window, &column->pages.values, present);
			value_decoder_skip(&column->pages.values, &column->pages.space, present);
		}
	}
}

static void
column_read(ColumnReader *reader, int64 position, int count, const Selection *selection,
			Vector *out)
{
	ParquetColumn *column = container_of(reader, ParquetColumn, reader);
	const bool *nulls = column->pages.space.nulls;
	int present;

	enter_page(column, position);
	if (count > column->page_end_row - position)
		fail_damaged(column->pages.origin,
					 "the offset index of column \"%s\" disagrees with its pages",
					 column->pages.field->name);
	if (!column->page_open)
	{
		page_reader_open(&column->pages);
		column->next_row = column->page_first_row;
		column->page_open = true;
	}
	skip_rows(column, position - column->next_row);
	column->next_row = position + count;

	present = read_levels(column, count);
	if (page_has_codes(&column->pages))
	{
		page_reader_codes(&column->pages, present);
		spread_over_rows(column->pages.codes, sizeof(uint32), present, nulls, count);
		*out = column->pages.dictionary;
	}
	else
	{
		page_window_slide(&column->pages.window, &column->pages.values, present);
		value_decoder_read(&column->pages.values, &column->pages.space, present);
		if (layout_width(column->pages.type->layout) == 8)
			spread_over_rows(column->pages.space.wides, 8, present, nulls, count);
		else
			spread_over_rows(column->pages.space.wides, 16, present, nulls, count);
		*out = (Vector){.layout = column->pages.type->layout,
						.cells = column->pages.space.wides,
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
	const ParquetChunk *chunk = &column->pages.chunk;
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
		stats->min =
			value_decoder_bound(&column->pages.values, page != NULL ? page->min : chunk->min);
		stats->max =
			value_decoder_bound(&column->pages.values, page != NULL ? page->max : chunk->max);
	}
	return page != NULL ? indexed_page_end(column, page) : column->chunk_end_row;
}

/* The plain encoding, where that is simply the value's own bytes. Otherwise data is NULL. */
static Bytes
plain_bytes(const ParquetColumn *column, const Value *value)
{
	PhysicalType physical = column->pages.field->physical;

	if (column->pages.type->layout == LAYOUT_BYTES)
		return value->bytes;
	if (column->pages.type->layout == LAYOUT_INTEGER &&
		(physical == PARQUET_INT32 || physical == PARQUET_INT64) &&
		column->pages.values.multiplier == column->pages.values.divisor)
		return bytes_of(&value->integer, column->pages.values.plain_size);
	return bytes_of(NULL, 0);
}

static bool
column_may_contain(ColumnReader *reader, int64 position, const ValueSet *values)
{
	ParquetColumn *column = container_of(reader, ParquetColumn, reader);
	FileRange blocks;

	enter_row_group(column, position);
	if (column->pages.chunk.bloom_offset <= 0)
		return true;
	blocks = bloom_locate(column->pages.file, column->pages.chunk.bloom_offset,
						  &column->pages.header_text);
	array_each(value, values->values)
	{
		Bytes plain = plain_bytes(column, &value);

		if (blocks.size == 0 || plain.data == NULL ||
			bloom_may_contain(column->pages.file, blocks, plain, &column->pages.header_text))
			return true;
	}
	return false;
}

ColumnReader *
parquet_column_open(InputFile *file, const ParquetFooter *footer, const ParquetField *field,
					const DataType *type, PageOverflow *overflow)
{
	ParquetColumn *column = palloc(sizeof(ParquetColumn));

	memset(column, 0, offsetof(ParquetColumn, pages));
	column->reader = (ColumnReader){column_span, column_read, column_describe, column_may_contain};
	column->footer = footer;
	page_reader_init(&column->pages, file, field, type,
					 (Levels){.definition = field->repetition == PARQUET_OPTIONAL});
	page_window_init(&column->pages.window, overflow);
	return &column->reader;
}

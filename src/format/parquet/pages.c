#include "format/parquet/pages.h"

#include "base/file_limits.h"
#include "format/checksum.h"
#include "format/column_failure.h"
#include "format/parquet/thrift.h"
#include "vector/kernels.h"

/* A page header has no stated length. Statistics of long strings make the largest ones. */
#define USUAL_HEADER_SIZE 256
#define MAX_HEADER_SIZE (16 * 1024 * 1024)

void
page_reader_init(PageReader *pages, InputFile *file, const ParquetField *field,
				 const DataType *type, Levels greatest)
{
	memset(pages, 0, offsetof(PageReader, codes));
	pages->file = file;
	pages->origin = input_origin(file);
	pages->field = field;
	pages->type = type;
	pages->greatest = greatest;
	pages->chunk_context = context_create("Parquet column chunk");
	value_decoder_init(&pages->values, field, type, pages->origin);
	scratch_init(&pages->header_text);
	scratch_init(&pages->compressed);
	scratch_init(&pages->expanded);
}

void
page_reader_enter_chunk(PageReader *pages, const ParquetFooter *footer, int row_group)
{
	MemoryContextReset(pages->chunk_context);
	pages->chunk = parquet_read_chunk(footer, row_group, pages->field);
	pages->next_page_offset = pages->chunk.pages.offset;
	pages->has_dictionary = false;
	pages->dictionary.cells = NULL;
}

PageIndex
page_reader_index(PageReader *pages, int64 row_count)
{
	MemoryContext caller = MemoryContextSwitchTo(pages->chunk_context);
	PageIndex index = parquet_read_page_index(pages->file, &pages->chunk, row_count);

	MemoryContextSwitchTo(caller);
	return index;
}

void
page_reader_jump(PageReader *pages, const IndexedPage *target)
{
	if (target->range.offset < pages->next_page_offset)
		fail_damaged(pages->origin, "the offset index of column \"%s\" is out of order",
					 pages->field->name);
	pages->next_page_offset = target->range.offset;
}

static Page
read_page_header(PageReader *pages)
{
	int64 offset = pages->next_page_offset;
	int64 available = pages->chunk.pages.offset + pages->chunk.pages.size - offset;
	Bytes text;
	Cursor cursor;
	Page page;

	if (available <= 0)
		fail_damaged(pages->origin, "column \"%s\" has fewer values than its row group has rows",
					 pages->field->name);
	for (int64 size = USUAL_HEADER_SIZE;; size *= 16)
	{
		text = input_read(pages->file, offset, Min(size, available), &pages->header_text);
		if (size >= Min(available, MAX_HEADER_SIZE) || thrift_struct_is_complete(text))
			break;
	}
	cursor = cursor_over(text, pages->origin);
	page.header = parquet_read_page_header(&cursor);
	page.body_offset = offset + (cursor.next - text.data);
	pages->next_page_offset = page.body_offset + page.header.compressed_size;
	return page;
}

bool
page_reader_step(PageReader *pages)
{
	Page page = read_page_header(pages);

	CHECK_FOR_INTERRUPTS();
	if (page.header.type == PAGE_DICTIONARY && !pages->has_dictionary)
	{
		pages->dictionary_page = page;
		pages->has_dictionary = true;
	}
	if (page.header.type != PAGE_DATA && page.header.type != PAGE_DATA_V2)
		return false;
	pages->page = page;
	return true;
}

static Codec
chunk_codec(const PageReader *pages)
{
	switch (pages->chunk.codec)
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
			fail_unsupported_file(pages->origin, "the Parquet codec LZO");
		case PARQUET_BROTLI:
			fail_unsupported_file(pages->origin, "the Parquet codec Brotli");
	}
	fail_unsupported_file(pages->origin, "the Parquet codec %d", pages->chunk.codec);
}

static Cursor
fetch_body(PageReader *pages, const Page *page)
{
	/*
	 * Compressed bytes are dead once they are expanded, so a file's columns share a buffer for
	 * them. A page whose bytes are read where they lie needs the column's own.
	 */
	bool is_read_in_place = page->header.type == PAGE_DATA_V2 || chunk_codec(pages) == CODEC_NONE;
	Bytes body = input_read(pages->file, page->body_offset, page->header.compressed_size,
							is_read_in_place ? &pages->compressed : input_scratch(pages->file));

	if (page->header.has_checksum && !checksum_holds(body, page->header.checksum))
		fail_damaged(pages->origin,
					 "the page of column \"%s\" at offset " INT64_FORMAT " fails its checksum",
					 pages->field->name, page->body_offset);
	return cursor_over(body, pages->origin);
}

static Cursor
expand(PageReader *pages, Cursor body, size_t size, Scratch *borrowed)
{
	return cursor_over(codec_expand(chunk_codec(pages),
									bytes_of(body.next, cursor_remaining(&body)), size,
									borrowed != NULL ? borrowed : &pages->expanded, pages->origin),
					   pages->origin);
}

static void
load_dictionary(PageReader *pages)
{
	const PageHeader *header = &pages->dictionary_page.header;
	size_t width = layout_width(pages->type->layout);
	int count = header->value_count;
	int least_size = pages->values.plain_size > 0 ? pages->values.plain_size : (int) sizeof(uint32);
	MemoryContext caller = MemoryContextSwitchTo(pages->chunk_context);
	Cursor text;
	uint8 *cells;

	if (!pages->has_dictionary)
		fail_damaged(pages->origin, "column \"%s\" lacks its dictionary", pages->field->name);
	text = expand(pages, fetch_body(pages, &pages->dictionary_page), header->size, NULL);
	if (pages->field->physical == PARQUET_BOOLEAN ? count > 2 : count > header->size / least_size)
		fail_dictionary_size(pages->origin, pages->field->name);
	limit_size(count * width, MAX_PIECE_SIZE, "a dictionary", pages->origin);
	if (pages->type->layout == LAYOUT_BYTES)
		text = cursor_over(bytes_copy(cursor_take(&text, header->size)), pages->origin);

	/* NULL rows get code 0, so there is an entry even if all rows are NULL. */
	cells = MemoryContextAllocHuge(pages->chunk_context, Max(count, 1) * width);
	memset(cells, 0, width);
	value_decoder_start(&pages->values, ENCODING_PLAIN, text);
	for (int done = 0; done < count; done += BATCH_ROWS)
	{
		int step = Min(count - done, BATCH_ROWS);

		value_decoder_read(&pages->values, &pages->space, step);
		memcpy(cells + done * width, pages->space.wides, step * width);
	}
	pages->dictionary = (Vector){.layout = pages->type->layout,
								 .cells = cells,
								 .codes = pages->codes,
								 .dictionary_size = Max(count, 1),
								 .dictionary_id = next_dictionary_id()};
	MemoryContextSwitchTo(caller);
}

/* In a version 1 page, levels that can only be 0 take no bytes. */
static Cursor
take_levels(PageReader *pages, Cursor *body, uint32 greatest, Encoding encoding)
{
	if (greatest == 0)
		return cursor_split(body, 0);
	if (encoding != ENCODING_RLE)
		fail_unsupported_file(pages->origin, "the Parquet encoding %d for levels", encoding);
	return cursor_split(body, cursor_le32(body));
}

void
page_reader_open(PageReader *pages)
{
	const PageHeader *header = &pages->page.header;
	Cursor repetitions;
	Cursor definitions;
	Cursor body;

	if (page_has_codes(pages) && pages->dictionary.cells == NULL)
		load_dictionary(pages);
	body = fetch_body(pages, &pages->page);
	pages->window.unread.size = 0;
	if (header->type == PAGE_DATA_V2)
	{
		repetitions = cursor_split(&body, header->repetition_size);
		definitions = cursor_split(&body, header->definition_size);
		if (header->values_compressed)
			body = expand(pages, body,
						  header->size - header->repetition_size - header->definition_size, NULL);
	}
	else
	{
		Scratch *borrowed = header->encoding == ENCODING_PLAIN &&
									pages->field->physical != PARQUET_BOOLEAN &&
									chunk_codec(pages) != CODEC_NONE
								? page_window_borrow(&pages->window, header->size)
								: NULL;

		body = expand(pages, body, header->size, borrowed);
		repetitions =
			take_levels(pages, &body, pages->greatest.repetition, header->repetition_encoding);
		definitions = take_levels(pages, &body, pages->greatest.definition, header->level_encoding);
		if (borrowed != NULL)
			page_window_open(&pages->window, &definitions, &body);
	}

	run_decoder_init(&pages->repetitions, repetitions, level_width(pages->greatest.repetition));
	run_decoder_init(&pages->definitions, definitions, level_width(pages->greatest.definition));
	if (page_has_codes(pages))
	{
		int bit_width = cursor_remaining(&body) > 0 ? cursor_byte(&body) : 0;

		run_decoder_init(&pages->code_runs, body, bit_width);
	}
	else
		value_decoder_start(&pages->values, header->encoding, body);
}

void
page_reader_codes(PageReader *pages, int count)
{
	run_decoder_read(&pages->code_runs, pages->codes, count);
	if (count > 0 && kernels->greatest(pages->codes, count) >=
						 (uint32) pages->dictionary_page.header.value_count)
		fail_dictionary_code(pages->origin, pages->field->name);
}

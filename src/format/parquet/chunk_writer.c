/*
 * A chunk begins with dictionary codes, and goes over to plain values if the first page shows that
 * the dictionary does not pay, or once the dictionary is full. Its pages wait in memory, since the
 * dictionary's page has to come before them in the file.
 */
#include "format/parquet/chunk_writer.h"

#include "base/clock.h"
#include "base/file_limits.h"
#include "format/checksum.h"
#include "format/parquet/dictionary_writer.h"
#include "format/parquet/output_schema.h"
#include "format/parquet/thrift.h"
#include "format/parquet/values.h"

#define MAX_PAGE_ROWS 20000
#define MAX_BOUND_LENGTH 64

typedef ArrayOf(uint32) CodeArray;

struct ChunkWriter
{
	MemoryContext context;
	const DataType *type;
	PhysicalType physical;
	Levels greatest;
	PageBuffers *buffers;

	DictionaryWriter dictionary;
	bool uses_dictionary; /* false once values are written plain */
	bool dictionary_pays;
	Bytes dictionary_page;

	/* The open page. It has codes or plain values. */
	StatsBuilder page_stats;
	CodeArray levels; /* of definition; may be empty until the page has a NULL */
	CodeArray repetitions;
	int continuations; /* entries that do not start a row */
	CodeArray codes;
	StringInfoData plain;

	StatsBuilder chunk_stats; /* here and in page_stats, row_count counts entries */
	int64 row_count;
	ArrayOf(Bytes) page_texts;
	PageIndex pages; /* offsets count from the first data page */
	bool has_page_bounds;
	int64 size;
	int64 expanded_size;
};

static void
append_wide(const ChunkWriter *writer, int128 number, StringInfo out)
{
	uint8 digits[sizeof(int128)];
	int size;

	if (writer->physical == PARQUET_INT96)
	{
		/*
		 * Java's ParquetRowDataWriter divides whole milliseconds towards zero, so before 1970 the
		 * time of day is negative.
		 */
		int64 day = (int64) (floor_divide(number, NANOS_PER_MILLI) / MILLIS_PER_DAY);

		append_le64(out, (uint64) (number - (int128) day * NANOS_PER_DAY));
		append_le32(out, day + JULIAN_DAY_OF_1970);
		return;
	}
	size = parquet_decimal_size(writer->type);
	wide_to_big_endian(number, digits);
	append_bytes(out, digits + sizeof(digits) - size, size);
}

static uint8 *
extend_buffer(StringInfo out, size_t size)
{
	enlargeStringInfo(out, (int) Min(size, MaxAllocSize));
	out->len += (int) size;
	return (uint8 *) out->data + out->len - size;
}

static void
append_strings(const Bytes *strings, int count, StringInfo out)
{
	size_t total = 0;
	uint8 *next;

	for (int i = 0; i < count; i++)
		total += sizeof(uint32) + strings[i].size;
	next = extend_buffer(out, total);
	for (int i = 0; i < count; i++)
	{
		uint32 size = strings[i].size;

		memcpy(next, &size, sizeof(size));
		next = (uint8 *) memcpy(next + sizeof(size), strings[i].data, size) + size;
	}
}

/* Takes cells as a vector has them. A boolean takes a byte here; the page packs them. */
static void
append_plain(const ChunkWriter *writer, const void *cells, int count, StringInfo out)
{
	const int64 *numbers = cells;
	uint8 *next;

	switch (writer->physical)
	{
		case PARQUET_BOOLEAN:
			next = extend_buffer(out, count);
			for (int i = 0; i < count; i++)
				next[i] = numbers[i];
			break;
		case PARQUET_INT32:
			next = extend_buffer(out, count * sizeof(int32));
			for (int i = 0; i < count; i++)
				memcpy(next + i * sizeof(int32), &numbers[i], sizeof(int32));
			break;
		case PARQUET_INT64:
		case PARQUET_DOUBLE:
			append_bytes(out, cells, count * sizeof(int64));
			break;
		case PARQUET_FLOAT:
			for (int i = 0; i < count; i++)
			{
				Value value = {.integer = numbers[i]};

				append_bytes(out, &(float){(float) value.real}, sizeof(float));
			}
			break;
		case PARQUET_BYTE_ARRAY:
			append_strings(cells, count, out);
			break;
		default:
			for (int i = 0; i < count; i++)
				append_wide(writer, ((const int128 *) cells)[i], out);
			break;
	}
}

/* data is NULL if there is no bound to give. */
static Bytes
encode_bound(const ChunkWriter *writer, Value bound, bool upper)
{
	StringInfoData text;
	Bytes copy;

	bound = truncate_bound(bound, writer->type, MAX_BOUND_LENGTH, upper);
	if (bound.is_null || writer->physical == PARQUET_INT96)
		return bytes_of(NULL, 0);
	if (writer->physical == PARQUET_BYTE_ARRAY)
		return bytes_copy(bound.bytes);

	/* The format wants a zero to be -0.0 as a lower bound, and 0.0 as an upper one. */
	if (writer->type->layout == LAYOUT_REAL && bound.real == 0)
		bound.real = upper ? 0.0 : -0.0;
	initStringInfo(&text);
	append_plain(writer, &bound, 1, &text);
	copy = bytes_copy(bytes_of_buffer(&text));
	pfree(text.data);
	return copy;
}

ChunkWriter *
chunk_writer_create(const DataType *type, Levels greatest, PageBuffers *buffers)
{
	ChunkWriter *writer = palloc0(sizeof(ChunkWriter));

	writer->context = CurrentMemoryContext;
	writer->type = type;
	writer->physical = parquet_physical_type(type);
	writer->greatest = greatest;
	writer->buffers = buffers;
	writer->has_page_bounds = true;
	dictionary_init(&writer->dictionary);
	initStringInfo(&writer->plain);
	stats_builder_init(&writer->page_stats, type->layout);
	stats_builder_init(&writer->chunk_stats, type->layout);
	writer->uses_dictionary = writer->physical != PARQUET_BOOLEAN && type->layout != LAYOUT_WIDE;
	return writer;
}

/* Compresses the body and puts a header before it. */
static Bytes
seal_page(ChunkWriter *writer, PageType type, Bytes body, int value_count, Encoding encoding)
{
	PageBuffers *buffers = writer->buffers;
	Bytes compressed = codec_compress_zstd(body, buffers->zstd_level, &buffers->compressed);
	ThriftWriter header = thrift_writer(&buffers->header);
	ThriftWriter details;
	uint8 *page;

	if (Max(body.size, compressed.size) > MAX_PIECE_SIZE)
		ereport(ERROR, errcode(ERRCODE_PROGRAM_LIMIT_EXCEEDED),
				errmsg("cannot write a value that makes a Parquet page larger than %zu MB",
					   MAX_PIECE_SIZE / MEGABYTE),
				errhint("Use a BLOB column for such values."));
	resetStringInfo(header.out);
	thrift_put_i32(&header, 1, type);
	thrift_put_i32(&header, 2, (int32) body.size);
	thrift_put_i32(&header, 3, (int32) compressed.size);
	thrift_put_i32(&header, 4, (int32) checksum_crc32(compressed));
	details = thrift_put_struct(&header, type == PAGE_DATA ? 5 : 7);
	thrift_put_i32(&details, 1, value_count);
	thrift_put_i32(&details, 2, encoding);
	if (type == PAGE_DATA)
	{
		thrift_put_i32(&details, 3, ENCODING_RLE);
		thrift_put_i32(&details, 4, ENCODING_RLE);
	}
	thrift_end(&details);
	thrift_end(&header);

	writer->expanded_size += header.out->len + (int64) body.size;
	page = palloc(header.out->len + compressed.size);
	memcpy(page, header.out->data, header.out->len);
	memcpy(page + header.out->len, compressed.data, compressed.size);
	return bytes_of(page, header.out->len + compressed.size);
}

static int
code_width(const ChunkWriter *writer)
{
	int size = writer->dictionary.entries.count;

	return size > 1 ? pg_leftmost_one_pos32(size - 1) + 1 : 1;
}

/* A page of NULLs before the first value is plain, so that it needs no dictionary. */
static bool
page_is_coded(const ChunkWriter *writer)
{
	return writer->uses_dictionary && writer->dictionary.entries.count > 0;
}

static bool
dictionary_is_full(const ChunkWriter *writer)
{
	return Max((size_t) writer->dictionary.text.len,
			   writer->dictionary.entries.count * sizeof(DictionaryEntry)) >=
		   (size_t) writer->buffers->page_size;
}

static void
stop_using_dictionary(ChunkWriter *writer)
{
	dictionary_close(&writer->dictionary);
	writer->uses_dictionary = false;
}

/* The first page decides: if its codes and dictionary are no smaller than its values, go plain. */
static void
judge_dictionary(ChunkWriter *writer)
{
	DictionaryWriter *dictionary = &writer->dictionary;
	int64 text_size = dictionary->text.len;

	writer->dictionary_pays = text_size + (int64) writer->codes.count * code_width(writer) / 8 <
							  text_size * writer->codes.count / dictionary->entries.count;
	if (writer->dictionary_pays)
		return;
	array_each(code, writer->codes)
	{
		Value value = writer->physical == PARQUET_BYTE_ARRAY
						  ? (Value){.bytes = dictionary_string(dictionary, code)}
						  : (Value){.integer = (int64) dictionary->entries.items[code].word};

		append_plain(writer, &value, 1, &writer->plain);
	}
	stop_using_dictionary(writer);
	pfree(dictionary->text.data);
	*dictionary = (DictionaryWriter){0};
}

/* An empty array of levels stands for a page without NULLs, which is one run of ones. */
static void
append_levels(const ChunkWriter *writer, CodeArray levels, uint32 greatest, StringInfo body)
{
	int start = body->len;
	uint32 size;

	if (greatest == 0)
		return;
	append_le32(body, 0);
	if (levels.count > 0)
		run_encode(levels.items, levels.count, level_width(greatest), body);
	else
	{
		append_varint(body, (uint64) writer->page_stats.row_count << 1);
		append_byte(body, 1);
	}
	size = body->len - start - sizeof(size);
	memcpy(body->data + start, &size, sizeof(size));
}

static void
append_values(const ChunkWriter *writer, StringInfo body)
{
	if (page_is_coded(writer))
	{
		append_byte(body, code_width(writer));
		run_encode(writer->codes.items, writer->codes.count, code_width(writer), body);
	}
	else if (writer->physical != PARQUET_BOOLEAN)
		append_bytes(body, writer->plain.data, writer->plain.len);
	else
		for (int i = 0; i < writer->plain.len; i++)
		{
			if (i % 8 == 0)
				append_byte(body, 0);
			((uint8 *) body->data)[body->len - 1] |= writer->plain.data[i] << (i % 8);
		}
}

static void
index_page(ChunkWriter *writer, Bytes text)
{
	ColumnStats stats = stats_builder_finish(&writer->page_stats);
	IndexedPage page = {.range = {writer->size, (int64) text.size},
						.first_row = writer->row_count,
						.all_null = stats.all_null,
						.min = encode_bound(writer, stats.min, false),
						.max = encode_bound(writer, stats.max, true),
						.null_count = stats.null_count};

	if (!page.all_null && (page.min.data == NULL || page.max.data == NULL))
		writer->has_page_bounds = false;
	array_push(writer->pages, page);
}

static void
finish_page(ChunkWriter *writer)
{
	StringInfo body = &writer->buffers->body;
	Bytes text;

	if (page_is_coded(writer) && !writer->dictionary_pays)
		judge_dictionary(writer);
	resetStringInfo(body);
	append_levels(writer, writer->repetitions, writer->greatest.repetition, body);
	append_levels(writer, writer->levels, writer->greatest.definition, body);
	append_values(writer, body);
	text = seal_page(writer, PAGE_DATA, bytes_of_buffer(body), (int) writer->page_stats.row_count,
					 page_is_coded(writer) ? ENCODING_PLAIN_DICTIONARY : ENCODING_PLAIN);
	array_push(writer->page_texts, text);
	index_page(writer, text);
	writer->size += (int64) text.size;

	writer->row_count += writer->page_stats.row_count - writer->continuations;
	stats_builder_merge(&writer->chunk_stats, &writer->page_stats);
	stats_builder_reset(&writer->page_stats);
	writer->levels.count = writer->repetitions.count = writer->codes.count = 0;
	writer->continuations = 0;
	resetStringInfo(&writer->plain);
	if (writer->uses_dictionary && dictionary_is_full(writer))
		stop_using_dictionary(writer);
}

static uint32 *
extend_codes(CodeArray *codes, int count)
{
	while (codes->capacity < codes->count + count)
		codes->items = array_grow(codes->items, &codes->capacity, sizeof(uint32));
	codes->count += count;
	return codes->items + codes->count - count;
}

/* Counts the NULLs, and lists in "present" the rows that have a value. Returns how many do. */
static int
note_nulls(ChunkWriter *writer, const Vector *vector, const RowNumber *rows, int count,
		   RowNumber *present)
{
	int kept = 0;

	for (int i = 0; i < count; i++)
	{
		present[kept] = rows[i];
		kept += !vector_is_null(vector, rows[i]);
	}
	writer->page_stats.null_count += count - kept;
	if (writer->page_stats.null_count == 0)
		return kept;
	if (!writer->type->nullable)
		elog(ERROR, "a NULL reached a required Parquet column");
	while (writer->levels.count < writer->page_stats.row_count)
		array_push(writer->levels, 1);
	for (int i = 0; i < count; i++)
		array_push(writer->levels, !vector_is_null(vector, rows[i]));
	return kept;
}

static pg_attribute_always_inline void
gather_cells(const Vector *vector, const RowNumber *rows, int count, uint8 *out, const size_t width)
{
	const uint8 *cells = vector->cells;
	const uint32 *codes = vector->codes;

	if (codes == NULL)
		for (int i = 0; i < count; i++)
			memcpy(out + i * width, cells + rows[i] * width, width);
	else
		for (int i = 0; i < count; i++)
			memcpy(out + i * width, cells + codes[rows[i]] * width, width);
}

static void
append_coded(ChunkWriter *writer, int count)
{
	PageBuffers *buffers = writer->buffers;
	DictionaryWriter *dictionary = &writer->dictionary;
	uint32 *codes = extend_codes(&writer->codes, count);
	int known = dictionary->entries.count;

	if (writer->physical == PARQUET_BYTE_ARRAY)
		count = dictionary_code_strings(dictionary, buffers->strings, count,
										writer->pages.count + 1, codes);
	else
	{
		dictionary_code_numbers(dictionary, buffers->numbers, count, codes);
		for (; known < dictionary->entries.count; known++)
			append_plain(writer, &dictionary->entries.items[known].word, 1, &dictionary->text);
	}
	stats_builder_add_bounds(&writer->page_stats, buffers->numbers, count);
}

static void
append_present(ChunkWriter *writer, const Vector *vector, const RowNumber *rows, int value_count)
{
	uint8 *cells = (uint8 *) writer->buffers->numbers;

	if (value_count == 0)
		return;
	if (layout_width(vector->layout) == sizeof(int64))
		gather_cells(vector, rows, value_count, cells, sizeof(int64));
	else
		gather_cells(vector, rows, value_count, cells, sizeof(int128));
	if (writer->uses_dictionary)
		append_coded(writer, value_count);
	else
	{
		stats_builder_add_bounds(&writer->page_stats, cells, value_count);
		append_plain(writer, cells, value_count, &writer->plain);
	}
}

static void
append_rows(ChunkWriter *writer, const Vector *vector, const RowNumber *rows, int count)
{
	RowNumber present[BATCH_ROWS];
	int value_count = count;

	if (vector->nulls != NULL || writer->levels.count > 0)
	{
		value_count = note_nulls(writer, vector, rows, count, present);
		rows = present;
	}
	writer->page_stats.row_count += count;
	append_present(writer, vector, rows, value_count);
}

/* Wide tables have smaller pages, whose codes and levels must be fewer too. */
static int
rows_left_in_page(const ChunkWriter *writer)
{
	return Min(MAX_PAGE_ROWS, writer->buffers->page_size / 8) - (int) writer->page_stats.row_count;
}

static bool
page_is_full(const ChunkWriter *writer)
{
	return rows_left_in_page(writer) <= 0 ||
		   (writer->uses_dictionary ? dictionary_is_full(writer)
									: writer->plain.len >= writer->buffers->page_size);
}

/* Strings may be long, so a step ends once it has a fraction of a page. */
static int
limit_string_step(const ChunkWriter *writer, const Vector *vector, const RowNumber *rows, int most)
{
	const Bytes *strings = vector->cells;
	int64 room = writer->buffers->page_size / 8;
	int count = 0;

	for (; count < most && room > 0; count++)
		if (!vector_is_null(vector, rows[count]))
			room -= (int64) strings[vector_cell_index(vector, rows[count])].size;
	return count;
}

void
chunk_writer_append(ChunkWriter *writer, const Vector *vector, const Selection *selection)
{
	MemoryContext caller = MemoryContextSwitchTo(writer->context);

	for (int done = 0, step; done < selection->count; done += step)
	{
		step = Min(selection->count - done, rows_left_in_page(writer));
		if (writer->physical == PARQUET_BYTE_ARRAY)
			step = limit_string_step(writer, vector, selection->rows + done, step);
		append_rows(writer, vector, selection->rows + done, step);
		if (page_is_full(writer))
			finish_page(writer);
	}
	MemoryContextSwitchTo(caller);
}

/* The offset index needs every page to begin with a row. */
void
chunk_writer_append_entries(ChunkWriter *writer, const Vector *vector, const Levels *levels,
							int count)
{
	MemoryContext caller = MemoryContextSwitchTo(writer->context);
	RowNumber present[BATCH_ROWS];

	for (int next = 0; next < count;)
	{
		int64 room = writer->buffers->page_size / 8;
		int value_count = 0;

		if (levels[next].repetition == 0 && page_is_full(writer))
			finish_page(writer);
		do
		{
			array_push(writer->repetitions, levels[next].repetition);
			array_push(writer->levels, levels[next].definition);
			writer->continuations += levels[next].repetition > 0;
			writer->page_stats.row_count++;
			if (levels[next].definition < writer->greatest.definition)
			{
				writer->page_stats.null_count++;
				continue;
			}
			present[value_count++] = next;
			if (vector->layout == LAYOUT_BYTES)
				room -= (int64) vector_cell(vector, next).bytes.size;
		} while (++next < count &&
				 (levels[next].repetition > 0 || (room > 0 && rows_left_in_page(writer) > 0)));
		append_present(writer, vector, present, value_count);
	}
	MemoryContextSwitchTo(caller);
}

size_t
chunk_writer_size(const ChunkWriter *writer)
{
	return writer->size + (writer->dictionary.text.len + writer->plain.len +
						   writer->codes.count * code_width(writer) / 8) /
							  2;
}

WrittenChunk
chunk_writer_finish(ChunkWriter *writer, OutputFile *file, StatsBuilder *file_stats)
{
	MemoryContext caller = MemoryContextSwitchTo(writer->context);
	WrittenChunk written = {.chunk = {.codec = PARQUET_ZSTD, .pages.offset = output_size(file)}};
	ColumnStats stats;

	if (writer->page_stats.row_count > 0)
		finish_page(writer);
	written.has_dictionary = writer->dictionary.entries.count > 0;
	if (written.has_dictionary && writer->dictionary_page.data == NULL)
		writer->dictionary_page =
			seal_page(writer, PAGE_DICTIONARY, bytes_of_buffer(&writer->dictionary.text),
					  writer->dictionary.entries.count, ENCODING_PLAIN_DICTIONARY);
	if (written.has_dictionary)
		output_append(file, writer->dictionary_page);
	written.data_offset = output_size(file);
	array_each(text, writer->page_texts)
		output_append(file, text);
	MemoryContextSwitchTo(caller);

	array_each(page, writer->pages)
	{
		page.range.offset += written.data_offset;
		page.min = bytes_copy(page.min);
		page.max = bytes_copy(page.max);
		array_push(written.pages, page);
	}
	stats = stats_builder_finish(&writer->chunk_stats);
	written.chunk.pages.size = output_size(file) - written.chunk.pages.offset;
	written.chunk.min = encode_bound(writer, stats.min, false);
	written.chunk.max = encode_bound(writer, stats.max, true);
	written.chunk.null_count = stats.null_count;
	written.chunk.value_count = writer->chunk_stats.row_count;
	written.chunk.expanded_size = writer->expanded_size;
	written.has_page_bounds = writer->has_page_bounds;
	if (file_stats != NULL)
		stats_builder_merge(file_stats, &writer->chunk_stats);
	return written;
}

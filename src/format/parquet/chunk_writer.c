#include "format/parquet/chunk_writer.h"

#include "base/clock.h"
#include "format/parquet/thrift.h"
#include "format/parquet/values.h"

#define MAX_PAGE_ROWS 20000
#define MAX_BOUND_LENGTH 64

/* Strings may be long, so the page's size is looked at this often. */
#define STRINGS_PER_STEP 64

typedef ArrayOf(uint32) CodeArray;

struct ChunkWriter
{
	MemoryContext context;
	const DataType *type;
	PhysicalType physical;
	PageWorkshop *workshop;

	MemoryContext dictionary_context;
	ValueSet *dictionary;			/* NULL once values are written plain */
	StringInfoData dictionary_text; /* its entries, plain */
	int dictionary_size;

	/* The open page. It has codes or plain values. */
	Tally page_tally;
	CodeArray levels; /* empty until the page has a NULL */
	CodeArray codes;
	StringInfoData plain;

	Tally tally;
	ArrayOf(Bytes) page_texts;
	PageIndex pages; /* offsets count from the first data page */
	bool has_page_bounds;
	int64 size;
	int64 expanded_size;
};

PhysicalType
parquet_physical_type(const DataType *type)
{
	switch (type->kind)
	{
		case TYPE_BOOLEAN:
			return PARQUET_BOOLEAN;
		case TYPE_BIGINT:
			return PARQUET_INT64;
		case TYPE_FLOAT:
			return PARQUET_FLOAT;
		case TYPE_DOUBLE:
			return PARQUET_DOUBLE;
		case TYPE_DECIMAL:
			return type->layout == LAYOUT_WIDE ? PARQUET_FIXED_BYTES
				   : type->precision > 9	   ? PARQUET_INT64
											   : PARQUET_INT32;
		case TYPE_TIMESTAMP:
		case TYPE_TIMESTAMP_LTZ:
			return type->layout == LAYOUT_WIDE ? PARQUET_INT96 : PARQUET_INT64;
		default:
			return type->layout == LAYOUT_BYTES ? PARQUET_BYTE_ARRAY : PARQUET_INT32;
	}
}

int
parquet_decimal_size(const DataType *type)
{
	uint8 unused[sizeof(int128)];

	return wide_to_big_endian(power_of_ten(type->precision) - 1, unused);
}

static void
append_wide(const ChunkWriter *writer, int128 number, StringInfo out)
{
	uint8 digits[sizeof(int128)];
	int size;

	if (writer->physical == PARQUET_INT96)
	{
		/* Java divides whole milliseconds towards zero, and so has negative times before 1970. */
		int64 day = (int64) (floor_divide(number, NANOS_PER_MILLI) / MILLIS_PER_DAY);

		append_le64(out, (uint64) (number - (int128) day * NANOS_PER_DAY));
		append_le32(out, day + JULIAN_DAY_OF_1970);
		return;
	}
	size = parquet_decimal_size(writer->type);
	wide_to_big_endian(number, digits);
	append_bytes(out, digits + sizeof(digits) - size, size);
}

/* A boolean takes a byte here. The page packs them. */
static inline void
append_plain(const ChunkWriter *writer, const Value *value, StringInfo out)
{
	float single;

	switch (writer->physical)
	{
		case PARQUET_BOOLEAN:
			append_byte(out, value->integer);
			break;
		case PARQUET_INT32:
			append_le32(out, value->integer);
			break;
		case PARQUET_INT64:
		case PARQUET_DOUBLE:
			append_le64(out, value->integer);
			break;
		case PARQUET_FLOAT:
			single = (float) value->real;
			append_bytes(out, &single, sizeof(single));
			break;
		case PARQUET_BYTE_ARRAY:
			append_le32(out, value->bytes.size);
			append_bytes(out, value->bytes.data, value->bytes.size);
			break;
		default:
			append_wide(writer, value->wide, out);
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

	/* The format asks for the wider reading of a zero. */
	if (writer->type->layout == LAYOUT_REAL && bound.real == 0)
		bound.real = upper ? 0.0 : -0.0;
	initStringInfo(&text);
	append_plain(writer, &bound, &text);
	copy = bytes_copy(bytes_of_buffer(&text));
	pfree(text.data);
	return copy;
}

ChunkWriter *
chunk_writer_create(const DataType *type, PageWorkshop *workshop)
{
	ChunkWriter *writer = palloc0(sizeof(ChunkWriter));

	writer->context = CurrentMemoryContext;
	writer->type = type;
	writer->physical = parquet_physical_type(type);
	writer->workshop = workshop;
	writer->has_page_bounds = true;
	initStringInfo(&writer->dictionary_text);
	initStringInfo(&writer->plain);
	tally_init(&writer->page_tally, type->layout);
	tally_init(&writer->tally, type->layout);
	if (writer->physical != PARQUET_BOOLEAN && type->layout != LAYOUT_WIDE)
	{
		writer->dictionary_context = context_create("Parquet dictionary");
		MemoryContextSwitchTo(writer->dictionary_context);
		writer->dictionary = value_set_create(type->layout);
		MemoryContextSwitchTo(writer->context);
	}
	return writer;
}

/* Compresses the body and puts a header before it. */
static Bytes
seal_page(ChunkWriter *writer, PageType type, Bytes body, int value_count, Encoding encoding)
{
	PageWorkshop *workshop = writer->workshop;
	Bytes compressed = codec_compress_zstd(body, workshop->zstd_level, &workshop->compressed);
	ThriftWriter header = thrift_writer(&workshop->header);
	ThriftWriter details;
	uint8 *page;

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
	return writer->dictionary_size > 1 ? pg_leftmost_one_pos32(writer->dictionary_size - 1) + 1 : 1;
}

static void
stop_using_dictionary(ChunkWriter *writer)
{
	MemoryContextDelete(writer->dictionary_context);
	writer->dictionary = NULL;
}

/* The first page decides: if its codes and dictionary are no smaller than its values, go plain. */
static void
judge_dictionary(ChunkWriter *writer)
{
	int64 coded_size =
		writer->dictionary_text.len + (int64) writer->codes.count * code_width(writer) / 8;

	if (writer->dictionary_size > 0 && coded_size < (int64) writer->dictionary_text.len *
														writer->codes.count /
														writer->dictionary_size)
		return;
	array_each(code, writer->codes)
		append_plain(writer, &writer->dictionary->values.items[code], &writer->plain);
	resetStringInfo(&writer->dictionary_text);
	writer->dictionary_size = 0;
	stop_using_dictionary(writer);
}

static void
append_levels(const ChunkWriter *writer, StringInfo body)
{
	uint32 size;

	append_le32(body, 0);
	if (writer->levels.count > 0)
		run_encode(writer->levels.items, writer->levels.count, 1, body);
	else
	{
		append_varint(body, (uint64) writer->page_tally.row_count << 1);
		append_byte(body, 1);
	}
	size = body->len - sizeof(size);
	memcpy(body->data, &size, sizeof(size));
}

static void
append_values(const ChunkWriter *writer, StringInfo body)
{
	if (writer->dictionary != NULL)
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
	ColumnStats stats = tally_stats(&writer->page_tally);
	IndexedPage page = {.range = {writer->size, (int64) text.size},
						.first_row = writer->tally.row_count,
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
	StringInfo body = &writer->workshop->body;
	Bytes text;

	if (writer->dictionary != NULL && writer->pages.count == 0)
		judge_dictionary(writer);
	resetStringInfo(body);
	if (writer->type->nullable)
		append_levels(writer, body);
	append_values(writer, body);
	text = seal_page(writer, PAGE_DATA, bytes_of_buffer(body), (int) writer->page_tally.row_count,
					 writer->dictionary != NULL ? ENCODING_PLAIN_DICTIONARY : ENCODING_PLAIN);
	array_push(writer->page_texts, text);
	index_page(writer, text);
	writer->size += (int64) text.size;

	tally_merge(&writer->tally, &writer->page_tally);
	tally_reset(&writer->page_tally);
	writer->levels.count = writer->codes.count = 0;
	resetStringInfo(&writer->plain);
	if (writer->dictionary != NULL && writer->dictionary_text.len >= writer->workshop->page_size)
		stop_using_dictionary(writer);
}

static void
note_levels(ChunkWriter *writer, const Vector *vector, const RowNumber *rows, int count)
{
	if (writer->page_tally.null_count == 0)
		return;
	if (!writer->type->nullable)
		elog(ERROR, "a NULL reached a required Parquet column");
	while (writer->levels.count < writer->page_tally.row_count - count)
		array_push(writer->levels, 1);
	for (int i = 0; i < count; i++)
		array_push(writer->levels, !vector_is_null(vector, rows[i]));
}

static void
append_rows(ChunkWriter *writer, const Vector *vector, const RowNumber *rows, int count)
{
	tally_add_rows(&writer->page_tally, vector, rows, count);
	note_levels(writer, vector, rows, count);
	for (int i = 0; i < count; i++)
	{
		Value value = vector_value(vector, rows[i]);
		uint32 code;

		if (value.is_null)
			continue;
		if (writer->dictionary == NULL)
		{
			append_plain(writer, &value, &writer->plain);
			continue;
		}
		code = value_set_add(writer->dictionary, &value);
		array_push(writer->codes, code);
		if (code == (uint32) writer->dictionary_size)
		{
			append_plain(writer, &value, &writer->dictionary_text);
			writer->dictionary_size++;
		}
	}
}

static bool
page_is_full(const ChunkWriter *writer)
{
	return writer->page_tally.row_count >= MAX_PAGE_ROWS ||
		   (writer->dictionary != NULL ? writer->dictionary_text.len : writer->plain.len) >=
			   writer->workshop->page_size;
}

void
chunk_writer_append(ChunkWriter *writer, const Vector *vector, const Selection *selection)
{
	MemoryContext caller = MemoryContextSwitchTo(writer->context);
	int most = writer->physical == PARQUET_BYTE_ARRAY ? STRINGS_PER_STEP : BATCH_ROWS;

	for (int done = 0, step; done < selection->count; done += step)
	{
		step = Min(Min(selection->count - done, most),
				   MAX_PAGE_ROWS - (int) writer->page_tally.row_count);
		append_rows(writer, vector, selection->rows + done, step);
		if (page_is_full(writer))
			finish_page(writer);
	}
	MemoryContextSwitchTo(caller);
}

size_t
chunk_writer_size(const ChunkWriter *writer)
{
	return writer->size + (writer->dictionary_text.len + writer->plain.len +
						   writer->codes.count * code_width(writer) / 8) /
							  2;
}

WrittenChunk
chunk_writer_finish(ChunkWriter *writer, OutputFile *file, Tally *file_tally)
{
	MemoryContext caller = MemoryContextSwitchTo(writer->context);
	WrittenChunk written = {.chunk = {.codec = PARQUET_ZSTD, .pages.offset = output_size(file)}};
	ColumnStats stats;

	if (writer->page_tally.row_count > 0)
		finish_page(writer);
	written.has_dictionary = writer->dictionary_size > 0;
	if (written.has_dictionary)
		output_append(file,
					  seal_page(writer, PAGE_DICTIONARY, bytes_of_buffer(&writer->dictionary_text),
								writer->dictionary_size, ENCODING_PLAIN_DICTIONARY));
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
	stats = tally_stats(&writer->tally);
	written.chunk.pages.size = output_size(file) - written.chunk.pages.offset;
	written.chunk.min = encode_bound(writer, stats.min, false);
	written.chunk.max = encode_bound(writer, stats.max, true);
	written.chunk.null_count = stats.null_count;
	written.expanded_size = writer->expanded_size;
	written.has_page_bounds = writer->has_page_bounds;
	tally_merge(file_tally, &writer->tally);
	return written;
}

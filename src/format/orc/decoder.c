#include "format/orc/decoder.h"

#include "base/file_limits.h"
#include "format/column_failure.h"
#include "format/orc/decimal.h"
#include "format/orc/protobuf.h"
#include "format/orc/runs.h"
#include "format/orc/timestamp.h"
#include "format/stored_names.h"
#include "vector/nested.h"

struct OrcDecoder
{
	OrcFile *file;
	const Origin *origin;
	const OrcType *column;
	const DataType *type;
	const FormatOptions *options;
	OrcDecoder **members; /* by the type's members; NULL for one that the file lacks */

	/* The current stripe. */
	const OrcStripe *stripe;
	MessageArray index;
	bool index_tried;
	bool has_nulls;
	bool has_bytes;
	bool has_numbers;
	bool has_secondary;
	Vector dictionary; /* cells is NULL without one */
	uint32 entry_count;
	OrcClock clock;

	/* As a member: how many values the parent has announced, and those that are decoded. */
	uint64 announced;
	Vector decoded;
	int decoded_count;
	int taken_count;

	StringInfoData text;
	OrcStream bytes; /* DATA, where that is not runs */
	OrcRuns present;
	OrcRuns numbers;   /* DATA or LENGTH */
	OrcRuns secondary; /* scales, or nanoseconds */
	uint32 codes[BATCH_ROWS];
	VectorSpace space;
};

static bool
is_string(OrcKind kind)
{
	return kind == ORC_STRING || kind == ORC_VARCHAR || kind == ORC_CHAR || kind == ORC_BINARY;
}

static bool
can_hold(OrcKind kind, const DataType *type)
{
	switch (type->kind)
	{
		case TYPE_BOOLEAN:
			return kind == ORC_BOOLEAN;
		case TYPE_TINYINT:
		case TYPE_SMALLINT:
		case TYPE_INT:
		case TYPE_BIGINT:
			return kind >= ORC_BYTE && kind - ORC_BYTE <= type->kind - TYPE_TINYINT;
		case TYPE_FLOAT:
			return kind == ORC_FLOAT;
		case TYPE_DOUBLE:
			return kind == ORC_FLOAT || kind == ORC_DOUBLE;
		case TYPE_DECIMAL:
			return kind == ORC_DECIMAL;
		case TYPE_DATE:
			return kind == ORC_DATE;
		case TYPE_TIME:
			return kind == ORC_INT;
		case TYPE_TIMESTAMP:
		case TYPE_TIMESTAMP_LTZ:
			return kind == ORC_TIMESTAMP || kind == ORC_INSTANT;
		case TYPE_ARRAY:
			return kind == ORC_LIST;
		case TYPE_MAP:
			return kind == ORC_MAP;
		case TYPE_ROW:
		case TYPE_VARIANT:
			return kind == ORC_STRUCT;
		default:
			return is_string(kind);
	}
}

static void
create_members(OrcDecoder *decoder)
{
	const OrcType *column = decoder->column;
	const DataType *type = decoder->type;
	const FormatOptions *options = decoder->options;
	bool by_name = column->kind == ORC_STRUCT && options->orc_positional_levels <= 0;
	StringArray names = by_name ? orc_member_names(column) : (StringArray){0};

	if (options->orc_positional_levels > 0)
	{
		FormatOptions *deeper = palloc(sizeof(FormatOptions));

		*deeper = *options;
		deeper->orc_positional_levels--;
		options = deeper;
	}
	decoder->members = palloc0(type->members.count * sizeof(OrcDecoder *));
	for (int i = 0; i < type->members.count; i++)
	{
		const TypeMember *member = &type->members.items[i];
		int place = by_name ? stored_member_find(names, type, member, decoder->origin) : i;

		if (place >= 0 && place < column->children.count)
			decoder->members[i] = orc_decoder_create(decoder->file, column->children.items[place],
													 member->type, options);
	}
}

OrcDecoder *
orc_decoder_create(OrcFile *file, const OrcType *column, const DataType *type,
				   const FormatOptions *options)
{
	const Origin *origin = file->source.origin;
	OrcDecoder *decoder = palloc(sizeof(OrcDecoder));

	CHECK_FOR_INTERRUPTS();
	check_stack_depth();
	if (column->kind == ORC_UNION || column->kind == ORC_UNKNOWN_KIND)
		fail_unsupported_file(origin, "the %s ORC type of column \"%s\"",
							  column->kind == ORC_UNION ? "union" : "unknown", column->name);
	if (column->kind == ORC_STRUCT && type->kind == TYPE_MAP)
		fail_shared_shredding(origin, column->name);
	if (!can_hold(column->kind, type))
		fail_column_type(origin, column->name, type);
	decoder->file = file;
	decoder->origin = origin;
	decoder->column = column;
	decoder->type = type;
	decoder->options = options;
	initStringInfo(&decoder->text);
	orc_stream_init(&decoder->bytes, &file->source);
	orc_stream_init(&decoder->present.stream, &file->source);
	orc_stream_init(&decoder->numbers.stream, &file->source);
	orc_stream_init(&decoder->secondary.stream, &file->source);

	create_members(decoder);
	return decoder;
}

static uint64
total_length(const OrcDecoder *decoder, const int64 *lengths, int count)
{
	uint64 total = 0;
	uint64 all_bits = 0;

	for (int i = 0; i < count; i++)
	{
		total += lengths[i];
		all_bits |= lengths[i];
	}
	if (all_bits > PG_INT32_MAX)
		fail_damaged(decoder->origin, "a value of column \"%s\" has an impossible length",
					 decoder->column->name);
	return total;
}

/* ORC pads a CHAR with spaces, and Java takes all of them off. */
static void
cut_strings(const OrcDecoder *decoder, const uint8 *text, const int64 *lengths, int count,
			Bytes *out)
{
	for (int i = 0; i < count; text += lengths[i++])
		out[i] = bytes_of(text, lengths[i]);
	if (decoder->column->kind == ORC_CHAR)
		for (int i = 0; i < count; i++)
			while (out[i].size > 0 && out[i].data[out[i].size - 1] == ' ')
				out[i].size--;
}

static void
load_dictionary(OrcDecoder *decoder, const OrcChunk *chunk, RunEncoding encoding)
{
	Bytes whole = orc_read_dictionary(&decoder->file->source, chunk->streams[STREAM_DICTIONARY]);
	Cursor text = cursor_over(whole, decoder->origin);
	int64 lengths[BATCH_ROWS];
	uint32 count = chunk->dictionary_size;
	Bytes *cells;

	/* Entries are distinct, so all but one take at least a byte. */
	if (chunk->dictionary_size > whole.size + 1)
		fail_dictionary_size(decoder->origin, decoder->column->name);
	limit_size(count * sizeof(Bytes), MAX_PIECE_SIZE, "a dictionary", decoder->origin);

	/* NULL rows get code 0, so there is an entry even if all rows are NULL. */
	cells = palloc(Max(count, 1) * sizeof(Bytes));
	cells[0] = bytes_of(whole.data, 0);
	orc_runs_start(&decoder->numbers, chunk->streams[STREAM_LENGTH], encoding, false);
	for (uint32 done = 0; done < count; done += BATCH_ROWS)
	{
		int step = (int) Min(count - done, BATCH_ROWS);

		CHECK_FOR_INTERRUPTS();
		orc_runs_read(&decoder->numbers, lengths, step);
		cut_strings(decoder, cursor_take(&text, total_length(decoder, lengths, step)).data, lengths,
					step, cells + done);
	}
	decoder->entry_count = count;
	decoder->dictionary = (Vector){.layout = LAYOUT_BYTES,
								   .cells = cells,
								   .codes = decoder->codes,
								   .dictionary_size = Max(count, 1),
								   .dictionary_id = next_dictionary_id()};
}

static void
start_streams(OrcDecoder *decoder, const OrcChunk *chunk)
{
	OrcKind kind = decoder->column->kind;
	bool by_dictionary = chunk->encoding == ORC_DICTIONARY || chunk->encoding == ORC_DICTIONARY_V2;
	bool has_lengths = (is_string(kind) && !by_dictionary) || kind == ORC_LIST || kind == ORC_MAP;
	RunEncoding encoding = kind == ORC_BOOLEAN				 ? RUNS_OF_BITS
						   : kind == ORC_BYTE				 ? RUNS_OF_BYTES
						   : chunk->encoding < ORC_DIRECT_V2 ? RUNS_VERSION_1
															 : RUNS_VERSION_2;
	bool only_bytes = kind == ORC_FLOAT || kind == ORC_DOUBLE || kind == ORC_DECIMAL;

	if (by_dictionary && !is_string(kind))
		fail_damaged(decoder->origin, "column \"%s\" cannot have a dictionary",
					 decoder->column->name);
	decoder->dictionary.cells = NULL;
	if (by_dictionary)
		load_dictionary(decoder, chunk, encoding);
	decoder->has_nulls = chunk->streams[STREAM_PRESENT].size > 0;
	decoder->has_bytes = only_bytes || (is_string(kind) && !by_dictionary);
	decoder->has_numbers = !only_bytes && kind != ORC_STRUCT;
	decoder->has_secondary = kind == ORC_DECIMAL || type_is_timestamp(decoder->type);
	orc_runs_start(&decoder->present, chunk->streams[STREAM_PRESENT], RUNS_OF_BITS, false);
	orc_stream_start(&decoder->bytes, chunk->streams[STREAM_DATA]);
	orc_runs_start(&decoder->numbers, chunk->streams[has_lengths ? STREAM_LENGTH : STREAM_DATA],
				   encoding, !has_lengths && !by_dictionary);
	orc_runs_start(&decoder->secondary, chunk->streams[STREAM_SECONDARY], encoding,
				   kind == ORC_DECIMAL);
}

void
orc_decoder_start(OrcDecoder *decoder, const OrcStripe *stripe)
{
	const OrcStripeFooter *footer = orc_stripe_footer(decoder->file, stripe);

	check_stack_depth();
	decoder->stripe = stripe;
	decoder->index_tried = false;
	decoder->announced = decoder->decoded_count = decoder->taken_count = 0;
	start_streams(decoder, &footer->chunks[decoder->column->id]);
	if (type_is_timestamp(decoder->type))
		decoder->clock =
			orc_clock(decoder->column->kind, footer->zone, decoder->options, decoder->origin);
	for (int i = 0; i < decoder->type->members.count; i++)
		if (decoder->members[i] != NULL)
			orc_decoder_start(decoder->members[i], stripe);
}

static bool
load_indexes(OrcDecoder *decoder)
{
	check_stack_depth();
	if (!decoder->index_tried)
		decoder->index = orc_read_row_index(decoder->file, decoder->stripe, decoder->column);
	decoder->index_tried = true;
	for (int i = 0; i < decoder->type->members.count; i++)
		if (decoder->members[i] != NULL && !load_indexes(decoder->members[i]))
			return false;
	return decoder->index.count > 0;
}

static void
seek_streams(OrcDecoder *decoder, int entry)
{
	Cursor positions = cursor_over(
		proto_find(decoder->index.items[entry], INDEX_ENTRY_POSITIONS, decoder->origin).bytes,
		decoder->origin);

	check_stack_depth();
	if (decoder->has_nulls)
		orc_runs_seek(&decoder->present, &positions);
	if (decoder->has_bytes)
		orc_stream_seek(&decoder->bytes, &positions);
	if (decoder->has_numbers)
		orc_runs_seek(&decoder->numbers, &positions);
	if (decoder->has_secondary)
		orc_runs_seek(&decoder->secondary, &positions);
	for (int i = 0; i < decoder->type->members.count; i++)
		if (decoder->members[i] != NULL)
			seek_streams(decoder->members[i], entry);
}

bool
orc_decoder_seek(OrcDecoder *decoder, int entry)
{
	if (!load_indexes(decoder))
		return false;
	seek_streams(decoder, entry);
	return true;
}

/* Returns how many rows have a value. Unless all do, it fills in space.nulls. */
static int
read_nulls(OrcDecoder *decoder, int count)
{
	int64 *bits = decoder->space.integers;
	int present = 0;

	if (!decoder->has_nulls)
		return count;
	orc_runs_read(&decoder->present, bits, count);
	for (int row = 0; row < count; row++)
	{
		decoder->space.nulls[row] = bits[row] == 0;
		present += (int) bits[row];
	}
	return present;
}

/* Fails on a number that is wider than its type, which only a damaged file has. */
static void
read_integers(OrcDecoder *decoder, int count)
{
	OrcKind kind = decoder->column->kind;
	int64 *out = decoder->space.integers;
	int bits = kind == ORC_SHORT ? 16 : 32;
	uint64 half = UINT64CONST(1) << (bits - 1);
	uint64 all_bits = 0;

	orc_runs_read(&decoder->numbers, out, count);
	if (kind == ORC_LONG)
		return;
	for (int i = 0; i < count; i++)
		all_bits |= out[i] + half;
	if (all_bits >> bits != 0)
		fail_value_too_large(decoder->origin, decoder->column->name, decoder->type);
}

static void
read_reals(OrcDecoder *decoder, int count)
{
	size_t size = decoder->column->kind == ORC_FLOAT ? sizeof(float) : sizeof(double);
	const uint8 *in = orc_stream_take(&decoder->bytes, count * size, &decoder->text).data;
	void *out = decoder->space.integers;

	if (size == sizeof(double))
		memcpy(out, in, count * size);
	else
		for (int i = 0; i < count; i++)
		{
			float single;

			memcpy(&single, in + i * sizeof(float), sizeof(float));
			((double *) out)[i] = single;
		}
}

static void
read_codes(OrcDecoder *decoder, int count)
{
	int64 *codes = decoder->space.integers;
	uint64 signs = 0;

	orc_runs_read(&decoder->numbers, codes, count);
	for (int i = 0; i < count; i++)
	{
		/* One of the two is negative if the code is out of range. This needs no branch. */
		signs |= codes[i] | ((uint64) decoder->entry_count - 1 - codes[i]);
		decoder->codes[i] = (uint32) codes[i];
	}
	if (signs >> 63 != 0)
		fail_dictionary_code(decoder->origin, decoder->column->name);
}

static void
read_strings(OrcDecoder *decoder, int count)
{
	int64 lengths[BATCH_ROWS];
	Bytes text;

	orc_runs_read(&decoder->numbers, lengths, count);
	text = orc_stream_take(&decoder->bytes, total_length(decoder, lengths, count), &decoder->text);
	cut_strings(decoder, text.data, lengths, count, (Bytes *) decoder->space.wides);
}

static void
read_decimals(OrcDecoder *decoder, int count)
{
	int64 scales[BATCH_ROWS];

	orc_runs_read(&decoder->secondary, scales, count);
	orc_read_decimals(&decoder->bytes, scales, count, decoder->type, decoder->space.wides);
}

static void
read_timestamps(OrcDecoder *decoder, int count)
{
	int64 seconds[BATCH_ROWS];
	int64 nanos[BATCH_ROWS];

	orc_runs_read(&decoder->numbers, seconds, count);
	orc_runs_read(&decoder->secondary, nanos, count);
	orc_convert_timestamps(&decoder->clock, seconds, nanos, count, decoder->type,
						   decoder->space.wides, decoder->origin);
}

static inline Value
next_member_value(OrcDecoder *member)
{
	if (member == NULL)
		return NULL_VALUE;
	if (member->taken_count == member->decoded_count)
	{
		member->decoded_count = (int) Min(member->announced, BATCH_ROWS);
		member->announced -= member->decoded_count;
		member->taken_count = 0;
		orc_decoder_read(member, member->decoded_count, &member->decoded);
	}
	return vector_value(&member->decoded, member->taken_count++);
}

static void
append_members(OrcDecoder *decoder)
{
	CHECK_FOR_INTERRUPTS();
	for (int i = 0; i < decoder->type->members.count; i++)
	{
		Value item = next_member_value(decoder->members[i]);

		nested_append(&decoder->text, decoder->type->members.items[i].type->layout, &item);
		limit_values_size(decoder->text.len, decoder->origin);
	}
}

/* A struct is read as a list that always has one item. */
static void
read_nested(OrcDecoder *decoder, int count)
{
	int64 lengths[BATCH_ROWS];
	uint64 total;

	check_stack_depth();
	if (decoder->has_numbers)
		orc_runs_read(&decoder->numbers, lengths, count);
	else
		for (int i = 0; i < count; i++)
			lengths[i] = 1;
	total = total_length(decoder, lengths, count);
	for (int i = 0; i < decoder->type->members.count; i++)
		if (decoder->members[i] != NULL)
			decoder->members[i]->announced = total;

	resetStringInfo(&decoder->text);
	for (int i = 0; i < count; i++)
	{
		int start = decoder->text.len;

		limit_items(lengths[i], decoder->origin);
		for (int64 item = 0; item < lengths[i]; item++)
			append_members(decoder);
		lengths[i] = decoder->text.len - start;
	}
	cut_strings(decoder, (const uint8 *) decoder->text.data, lengths, count,
				(Bytes *) decoder->space.wides);
}

static void
read_values(OrcDecoder *decoder, int count)
{
	if (type_is_nested(decoder->type))
		read_nested(decoder, count);
	else if (type_is_timestamp(decoder->type))
		read_timestamps(decoder, count);
	else if (decoder->type->kind == TYPE_DECIMAL)
		read_decimals(decoder, count);
	else if (decoder->type->layout == LAYOUT_BYTES)
		read_strings(decoder, count);
	else if (decoder->type->layout == LAYOUT_REAL)
		read_reals(decoder, count);
	else
		read_integers(decoder, count);
}

void
orc_decoder_read(OrcDecoder *decoder, int count, Vector *out)
{
	const bool *nulls = decoder->space.nulls;
	int present = read_nulls(decoder, count);

	if (decoder->dictionary.cells != NULL)
	{
		read_codes(decoder, present);
		spread_over_rows(decoder->codes, sizeof(uint32), present, nulls, count);
		*out = decoder->dictionary;
	}
	else
	{
		read_values(decoder, present);
		if (layout_width(decoder->type->layout) == 8)
			spread_over_rows(decoder->space.wides, 8, present, nulls, count);
		else
			spread_over_rows(decoder->space.wides, 16, present, nulls, count);
		*out = (Vector){.layout = decoder->type->layout,
						.cells = decoder->space.wides,
						.strings_are_in_order = decoder->column->kind != ORC_CHAR};
	}
	out->nulls = present < count ? nulls : NULL;
}

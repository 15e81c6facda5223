/*
 * Decoding takes two steps. The first gives numbers as int64 or double and the rest as Bytes. The
 * second, where one is needed, turns those into decimals and timestamps in place.
 */
#include "format/parquet/values.h"

#include "base/clock.h"
#include "base/file_limits.h"
#include "format/column_failure.h"

static bool
is_read_as_bytes(PhysicalType physical)
{
	return physical == PARQUET_BYTE_ARRAY || physical == PARQUET_FIXED_BYTES ||
		   physical == PARQUET_INT96;
}

static bool
can_hold(const ParquetField *column, const DataType *type)
{
	PhysicalType physical = column->physical;
	bool is_integer = physical == PARQUET_INT32 || physical == PARQUET_INT64;
	bool is_bytes = physical == PARQUET_BYTE_ARRAY ||
					(physical == PARQUET_FIXED_BYTES && column->fixed_size > 0);

	if (column->child_count > 0 || column->repetition == PARQUET_REPEATED)
		return false;
	switch (type->kind)
	{
		case TYPE_BOOLEAN:
			return physical == PARQUET_BOOLEAN;
		case TYPE_TINYINT:
		case TYPE_SMALLINT:
		case TYPE_INT:
		case TYPE_DATE:
			return physical == PARQUET_INT32;
		case TYPE_BIGINT:
			return is_integer;
		case TYPE_FLOAT:
			return physical == PARQUET_FLOAT;
		case TYPE_DOUBLE:
			return physical == PARQUET_FLOAT || physical == PARQUET_DOUBLE;
		case TYPE_DECIMAL:
			return (is_integer || is_bytes) &&
				   (column->scale == type->scale || column->scale == NO_SCALE);
		case TYPE_TIME:
			return is_integer && column->scale >= NO_SCALE && column->scale <= 9;
		case TYPE_TIMESTAMP:
		case TYPE_TIMESTAMP_LTZ:
			return (physical == PARQUET_INT64 || physical == PARQUET_INT96) &&
				   column->scale >= NO_SCALE && column->scale <= 9;
		default:
			return is_bytes;
	}
}

void
value_decoder_init(ValueDecoder *decoder, const ParquetField *column, const DataType *type,
				   const Origin *origin)
{
	static const int plain_sizes[PARQUET_FIXED_BYTES] = {[PARQUET_INT32] = 4,
														 [PARQUET_INT64] = 8,
														 [PARQUET_INT96] = INT96_SIZE,
														 [PARQUET_FLOAT] = 4,
														 [PARQUET_DOUBLE] = 8};
	int scale = column->physical == PARQUET_INT96 ? 9 : column->scale;

	if (column->is_float16)
		fail_unsupported_file(origin, "the FLOAT16 column \"%s\"", column->name);
	if (!can_hold(column, type))
		fail_column_type(origin, column->name, type);
	if (column->is_unsigned)
		fail_unsupported_file(origin, "the unsigned integer column \"%s\"", column->name);
	if (scale == NO_SCALE || (type->kind != TYPE_TIME && !type_is_timestamp(type)))
		scale = type->scale;

	*decoder = (ValueDecoder){.column = column, .type = type, .input.origin = origin};
	decoder->plain_size = column->physical == PARQUET_FIXED_BYTES ? column->fixed_size
																  : plain_sizes[column->physical];
	decoder->multiplier = power_of_ten(Max(type->scale - scale, 0));
	decoder->divisor = power_of_ten(Max(scale - type->scale, 0));
	initStringInfo(&decoder->previous);
	scratch_init(&decoder->assembled);
}

static bool
encoding_fits(const ValueDecoder *decoder)
{
	PhysicalType physical = decoder->column->physical;

	switch (decoder->encoding)
	{
		case ENCODING_PLAIN:
			return true;
		case ENCODING_RLE:
			return physical == PARQUET_BOOLEAN;
		case ENCODING_DELTA_BINARY_PACKED:
			return physical == PARQUET_INT32 || physical == PARQUET_INT64;
		case ENCODING_DELTA_LENGTH_BYTE_ARRAY:
		case ENCODING_DELTA_BYTE_ARRAY:
			return physical == PARQUET_BYTE_ARRAY || physical == PARQUET_FIXED_BYTES;
		case ENCODING_BYTE_STREAM_SPLIT:
			return decoder->plain_size > 0;
		default:
			fail_unsupported_file(decoder->input.origin, "the Parquet encoding %d",
								  decoder->encoding);
	}
}

void
value_decoder_start(ValueDecoder *decoder, Encoding encoding, Cursor input)
{
	decoder->encoding = encoding;
	decoder->input = input;
	decoder->index = 0;
	if (!encoding_fits(decoder))
		fail_damaged(input.origin, "column \"%s\" cannot have the encoding %d",
					 decoder->column->name, encoding);

	/* A page of NULLs may have no bytes at all. */
	if (cursor_remaining(&input) == 0)
		decoder->encoding = encoding = ENCODING_PLAIN;
	if (encoding == ENCODING_RLE)
		run_decoder_init(&decoder->runs, cursor_split(&input, cursor_le32(&input)), 1);
	if (encoding == ENCODING_DELTA_BYTE_ARRAY)
	{
		delta_decoder_init(&decoder->prefix_lengths, input);
		input = delta_decoder_remainder(decoder->prefix_lengths);
		resetStringInfo(&decoder->previous);
	}
	if (encoding >= ENCODING_DELTA_BINARY_PACKED && encoding <= ENCODING_DELTA_BYTE_ARRAY)
		delta_decoder_init(&decoder->deltas, input);
	if (encoding == ENCODING_DELTA_LENGTH_BYTE_ARRAY || encoding == ENCODING_DELTA_BYTE_ARRAY)
		decoder->input = delta_decoder_remainder(decoder->deltas);
}

static void
load_fixed_size(const ValueDecoder *decoder, const uint8 *restrict in, void *restrict out,
				int count)
{
	switch (decoder->column->physical)
	{
		case PARQUET_INT32:
			for (int i = 0; i < count; i++)
				((int64 *) out)[i] = (int32) load_le32(in + i * sizeof(int32));
			break;
		case PARQUET_FLOAT:
			for (int i = 0; i < count; i++)
			{
				float single;

				memcpy(&single, in + i * sizeof(float), sizeof(float));
				((double *) out)[i] = single;
			}
			break;
		case PARQUET_INT64:
		case PARQUET_DOUBLE:
			memcpy(out, in, count * sizeof(int64));
			break;
		default:
			for (int i = 0; i < count; i++)
				((Bytes *) out)[i] =
					bytes_of(in + (size_t) i * decoder->plain_size, decoder->plain_size);
			break;
	}
}

static void
read_plain(ValueDecoder *decoder, void *out, int count)
{
	Cursor input = decoder->input;

	if (decoder->plain_size > 0)
		load_fixed_size(decoder, cursor_take(&input, (uint64) count * decoder->plain_size).data,
						out, count);
	else if (decoder->column->physical == PARQUET_BYTE_ARRAY)
		for (int i = 0; i < count; i++)
			((Bytes *) out)[i] = cursor_take(&input, cursor_le32(&input));
	else
	{
		Bytes bits = cursor_take(&input, (decoder->index + count + 7) / 8);

		for (int i = 0; i < count; i++)
			((int64 *) out)[i] = (int64) packed_value(bits, decoder->index + i, 1);
		return;
	}
	decoder->input = input;
}

static void
read_split_streams(ValueDecoder *decoder, void *out, int count)
{
	size_t size = decoder->plain_size;
	size_t stream_length = cursor_remaining(&decoder->input) / size;
	uint8 *joined;

	if ((size_t) decoder->index + count > stream_length)
		fail_damaged(decoder->input.origin, "a page of column \"%s\" has too few values",
					 decoder->column->name);
	joined = scratch_reserve(&decoder->assembled, count * size);
	for (size_t byte = 0; byte < size; byte++)
		for (int i = 0; i < count; i++)
			joined[i * size + byte] =
				decoder->input.next[byte * stream_length + decoder->index + i];
	load_fixed_size(decoder, joined, out, count);
}

static void
read_sized_arrays(ValueDecoder *decoder, Bytes *out, int count)
{
	int64 lengths[BATCH_ROWS];

	delta_decoder_read(&decoder->deltas, lengths, count);
	for (int i = 0; i < count; i++)
		out[i] = cursor_take(&decoder->input, (int32) lengths[i]);
}

/* Each value is a prefix of the one before, and a suffix of its own. */
static void
read_prefixed_arrays(ValueDecoder *decoder, Bytes *out, int count)
{
	Bytes previous = bytes_of_buffer(&decoder->previous);
	int64 prefixes[BATCH_ROWS];
	size_t total = 0;
	uint8 *next;

	delta_decoder_read(&decoder->prefix_lengths, prefixes, count);
	read_sized_arrays(decoder, out, count);
	for (size_t i = 0, size = previous.size; i < (size_t) count; i++)
	{
		if ((uint32) prefixes[i] > size)
			fail_damaged(decoder->input.origin,
						 "a value of column \"%s\" shares more than the one before it has",
						 decoder->column->name);
		size = (uint32) prefixes[i] + out[i].size;
		total += size;
	}
	limit_values_size(total, decoder->input.origin);

	next = scratch_reserve(&decoder->assembled, total);
	for (int i = 0; i < count; i++)
	{
		uint32 prefix = (uint32) prefixes[i];

		memcpy(next, previous.data, prefix);
		memcpy(next + prefix, out[i].data, out[i].size);
		previous = out[i] = bytes_of(next, prefix + out[i].size);
		next += previous.size;
	}
	resetStringInfo(&decoder->previous);
	append_bytes(&decoder->previous, previous.data, previous.size);
}

static void
read_physical(ValueDecoder *decoder, VectorSpace *out, int count)
{
	uint32 booleans[BATCH_ROWS];

	switch (decoder->encoding)
	{
		case ENCODING_RLE:
			run_decoder_read(&decoder->runs, booleans, count);
			for (int i = 0; i < count; i++)
				out->integers[i] = booleans[i] != 0;
			break;
		case ENCODING_DELTA_BINARY_PACKED:
			delta_decoder_read(&decoder->deltas, out->integers, count);
			if (decoder->column->physical == PARQUET_INT32)
				for (int i = 0; i < count; i++)
					out->integers[i] = (int32) out->integers[i];
			break;
		case ENCODING_DELTA_LENGTH_BYTE_ARRAY:
			read_sized_arrays(decoder, (Bytes *) out->wides, count);
			break;
		case ENCODING_DELTA_BYTE_ARRAY:
			read_prefixed_arrays(decoder, (Bytes *) out->wides, count);
			break;
		case ENCODING_BYTE_STREAM_SPLIT:
			read_split_streams(decoder, out->wides, count);
			break;
		default:
			read_plain(decoder, out->wides, count);
			break;
	}
	decoder->index += count;
}

static int128
number_of_bytes(const ValueDecoder *decoder, Bytes bytes)
{
	/* An INT96 is a time of day and a Julian day. Before 1970, Paimon's time of day is negative. */
	if (decoder->column->physical == PARQUET_INT96)
		return ((int128) (int32) load_le32(bytes.data + 8) - JULIAN_DAY_OF_1970) * NANOS_PER_DAY +
			   (int64) load_le64(bytes.data);
	if (bytes.size < 1 || bytes.size > sizeof(int128))
		fail_decimal_size(decoder->input.origin, decoder->column->name, bytes.size);
	return wide_from_big_endian(bytes);
}

static void
convert(const ValueDecoder *decoder, void *cells, int count)
{
	bool from_bytes = is_read_as_bytes(decoder->column->physical);
	Layout layout = decoder->type->layout;

	if (layout == LAYOUT_BYTES || layout == LAYOUT_REAL ||
		(layout == LAYOUT_INTEGER && !from_bytes && decoder->multiplier == decoder->divisor))
		return;
	for (int step = 0; step < count; step++)
	{
		/* Cells that grow are converted from the end, so that none is overwritten unread. */
		int i = layout == LAYOUT_WIDE ? count - 1 - step : step;
		int128 number =
			from_bytes ? number_of_bytes(decoder, ((Bytes *) cells)[i]) : ((int64 *) cells)[i];

		number = decoder->divisor > 1 ? floor_divide(number, decoder->divisor)
									  : number * decoder->multiplier;
		if (layout == LAYOUT_WIDE)
			((int128 *) cells)[i] = number;
		else if (number == (int64) number)
			((int64 *) cells)[i] = (int64) number;
		else
			fail_value_too_large(decoder->input.origin, decoder->column->name, decoder->type);
	}
}

void
value_decoder_read(ValueDecoder *decoder, VectorSpace *out, int count)
{
	if (count == 0)
		return;
	read_physical(decoder, out, count);
	convert(decoder, out->wides, count);
}

void
value_decoder_skip(ValueDecoder *decoder, VectorSpace *space, int count)
{
	if (decoder->encoding == ENCODING_PLAIN && decoder->plain_size > 0)
		cursor_take(&decoder->input, (uint64) count * decoder->plain_size);
	else if (count > 0)
		read_physical(decoder, space, count);
}

Value
value_decoder_bound(const ValueDecoder *decoder, Bytes bound)
{
	PhysicalType physical = decoder->column->physical;
	Value value = {0};

	if (bound.data == NULL || physical == PARQUET_INT96)
		return NULL_VALUE;
	if (is_read_as_bytes(physical) && (bound.size > 0 || decoder->type->layout == LAYOUT_BYTES))
		value.bytes = bound;
	else if (physical == PARQUET_BOOLEAN && bound.size == 1)
		value.integer = bound.data[0] != 0;
	else if (bound.size > 0 && bound.size == (size_t) decoder->plain_size)
		load_fixed_size(decoder, bound.data, &value.wide, 1);
	else
		return NULL_VALUE;
	convert(decoder, &value.wide, 1);
	return value;
}

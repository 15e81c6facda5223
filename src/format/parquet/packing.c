#include "format/parquet/packing.h"

#include "vector/kernels.h"

/* Values are packed in groups of eight, which fill whole bytes at any width. */
#define GROUP 8
#define SHORT_RUN 32
#define MAX_DELTA_BLOCK (1 << 24)

static void
unpack(Bytes packed, uint64 index, int width, uint32 *out, int count)
{
	int done = 0;
	int64 offset;
	int64 groups;

	for (; done < count && (index + done) % GROUP != 0; done++)
		out[done] = packed_value(packed, index + done, width);
	offset = (int64) (index + done) / GROUP * width;
	groups = (count - done) / GROUP;
	if (unlikely(offset + groups * width + KERNEL_SLACK > (int64) packed.size))
		groups = ((int64) packed.size - offset - KERNEL_SLACK) / Max(width, 1);
	if (groups > 0)
	{
		kernels->unpack(packed.data + offset, width, (int) groups, out + done);
		done += (int) groups * GROUP;
	}
	for (; done < count; done++)
		out[done] = packed_value(packed, index + done, width);
}

void
run_decoder_init(RunDecoder *decoder, Cursor input, int bit_width)
{
	if (bit_width > 32)
		fail_damaged(input.origin, "a page packs values in %d bits", bit_width);
	*decoder = (RunDecoder){.input = input, .bit_width = bit_width};
}

static pg_attribute_always_inline void
start_run(RunDecoder *decoder)
{
	Cursor *input = &decoder->input;
	uint32 header = (uint32) cursor_varint(input);
	uint64 length = header >> 1;

	if ((header & 1) != 0)
	{
		/* Some writers leave out the padding of the last group. */
		uint64 size = Min(length * decoder->bit_width, cursor_remaining(input));
		bool is_whole = size == length * decoder->bit_width;

		/* The rest of the input, so that loads may reach past the run. */
		decoder->packed = bytes_of(input->next, cursor_remaining(input));
		decoder->packed_index = 0;
		decoder->left = is_whole ? length * GROUP : size * 8 / decoder->bit_width;
		cursor_take(input, size);
	}
	else
	{
		decoder->packed = bytes_of(NULL, 0);
		decoder->repeated = 0;
		for (int shift = 0; shift < decoder->bit_width; shift += 8)
			decoder->repeated |= (uint32) cursor_byte(input) << shift;
		decoder->left = length;
	}
}

static inline void
provide_run(RunDecoder *decoder)
{
	while (decoder->left == 0)
		start_run(decoder);
}

/* Most runs are short, and storing too much where there is room is faster than counting. */
static inline void
repeat_value(uint32 value, int count, int room, uint32 *out)
{
	if (count <= SHORT_RUN && room >= SHORT_RUN)
		for (int i = 0; i < SHORT_RUN; i++)
			out[i] = value;
	else
		for (int i = 0; i < count; i++)
			out[i] = value;
}

void
run_decoder_read(RunDecoder *decoder, uint32 *out, int count)
{
	while (count > 0)
	{
		int step;

		provide_run(decoder);
		step = (int) Min(decoder->left, (uint64) count);
		if (decoder->packed.data != NULL)
			unpack(decoder->packed, decoder->packed_index, decoder->bit_width, out, step);
		else
			repeat_value(decoder->repeated, step, count, out);
		decoder->packed_index += step;
		decoder->left -= step;
		out += step;
		count -= step;
	}
}

void
run_decoder_skip(RunDecoder *decoder, int64 count)
{
	while (count > 0)
	{
		uint64 step;

		provide_run(decoder);
		step = Min(decoder->left, (uint64) count);
		decoder->packed_index += step;
		decoder->left -= step;
		count -= (int64) step;
	}
}

bool
run_decoder_skip_repeats(RunDecoder *decoder, uint32 value, int count)
{
	provide_run(decoder);
	if (decoder->packed.data != NULL || decoder->repeated != value ||
		decoder->left < (uint64) count)
		return false;
	decoder->left -= count;
	return true;
}

static int
repeat_length(const uint32 *values, int count, int most)
{
	int length = 1;

	while (length < Min(count, most) && values[length] == values[0])
		length++;
	return length;
}

static void
append_packed_run(const uint32 *values, int count, int bit_width, StringInfo out)
{
	int groups = (count + GROUP - 1) / GROUP;
	int end;
	uint64 bits = 0;
	int bit_count = 0;

	append_varint(out, (uint64) groups << 1 | 1);
	end = out->len + groups * bit_width;
	for (int i = 0; i < groups * GROUP; i++)
	{
		bits |= (uint64) (i < count ? values[i] : 0) << bit_count;
		bit_count += bit_width;
		if (bit_count >= 32)
		{
			append_le32(out, (uint32) bits);
			bits >>= 32;
			bit_count -= 32;
		}
	}
	append_bytes(out, &bits, end - out->len);
}

void
run_encode(const uint32 *values, int count, int bit_width, StringInfo out)
{
	/* A shorter run costs more than its packed bits, and breaks up what zstd would match. */
	const int worthwhile = 2 * GROUP;

	while (count > 0)
	{
		int length = repeat_length(values, count, count);

		if (length >= worthwhile)
		{
			append_varint(out, (uint64) length << 1);
			append_bytes(out, values, (bit_width + 7) / 8);
		}
		else
		{
			length = GROUP;
			while (length < count &&
				   repeat_length(values + length, count - length, worthwhile) < worthwhile)
				length += GROUP;
			length = Min(length, count);
			append_packed_run(values, length, bit_width, out);
		}
		values += length;
		count -= length;
	}
}

void
delta_decoder_init(DeltaDecoder *decoder, Cursor input)
{
	uint64 block_values = cursor_varint(&input);
	uint64 miniblock_count = cursor_varint(&input);

	if (block_values == 0 || block_values > MAX_DELTA_BLOCK || miniblock_count == 0 ||
		miniblock_count > block_values || block_values % (miniblock_count * GROUP) != 0)
		fail_damaged(input.origin, "a delta-encoded page has an invalid block size");
	*decoder = (DeltaDecoder){.miniblock_count = miniblock_count,
							  .miniblock_values = block_values / miniblock_count,
							  .first_pending = true};
	decoder->values_left = cursor_varint(&input);
	decoder->previous = cursor_zigzag(&input);
	decoder->packed_index = decoder->miniblock_values;
	decoder->input = input;
}

static void
start_miniblock(DeltaDecoder *decoder)
{
	Cursor *input = &decoder->input;

	if (cursor_remaining(&decoder->bit_widths) == 0)
	{
		decoder->min_delta = cursor_zigzag(input);
		decoder->bit_widths = cursor_split(input, decoder->miniblock_count);
	}
	decoder->bit_width = cursor_byte(&decoder->bit_widths);
	if (decoder->bit_width > 64)
		fail_damaged(input->origin, "a page packs values in %d bits", decoder->bit_width);
	decoder->packed = bytes_of(input->next, cursor_remaining(input));
	decoder->packed_index = 0;
	cursor_take(input, decoder->miniblock_values / 8 * decoder->bit_width);
}

void
delta_decoder_read(DeltaDecoder *decoder, int64 *out, int count)
{
	if ((uint64) count > decoder->values_left)
		fail_damaged(decoder->input.origin, "a delta-encoded page has too few values");
	decoder->values_left -= count;
	for (int i = 0; i < count; i++)
	{
		if (unlikely(decoder->first_pending))
			decoder->first_pending = false;
		else
		{
			if (decoder->packed_index == decoder->miniblock_values)
				start_miniblock(decoder);
			decoder->previous +=
				decoder->min_delta +
				packed_value(decoder->packed, decoder->packed_index++, decoder->bit_width);
		}
		out[i] = (int64) decoder->previous;
	}
}

Cursor
delta_decoder_remainder(DeltaDecoder decoder)
{
	for (uint64 covered = 1; covered < decoder.values_left; covered += decoder.miniblock_values)
		start_miniblock(&decoder);
	return decoder.input;
}

/* Arithmetic is unsigned here: writers rely on it to wrap around. */
#include "format/orc/runs.h"

#include "format/orc/protobuf.h"

#define MIN_REPEAT 3
#define MAX_PATCHES 31

typedef enum RunKind
{
	RUN_SHORT_REPEAT,
	RUN_DIRECT,
	RUN_PATCHED_BASE,
	RUN_DELTA
} RunKind;

static const uint8 bit_widths[32] = {1,	 2,	 3,	 4,	 5,	 6,	 7,	 8,	 9,	 10, 11,
									 12, 13, 14, 15, 16, 17, 18, 19, 20, 21, 22,
									 23, 24, 26, 28, 30, 32, 40, 48, 56, 64};

void
orc_runs_start(OrcRuns *runs, FileRange range, RunEncoding encoding, bool is_signed)
{
	orc_stream_start(&runs->stream, range);
	runs->encoding = encoding;
	runs->is_signed = is_signed;
	runs->next = runs->end = runs->bit_count = 0;
}

/* Eight values take whole bytes, so with a constant width every shift is a constant too. */
static pg_attribute_always_inline void
unpack_width(const uint8 *restrict in, const int width, int count, bool zigzag, int64 *restrict out)
{
	int i = 0;

	for (; i + 8 <= count; i += 8, in += width)
	{
#pragma GCC unroll 8
		for (int bit = 0, k = 0; k < 8; k++, bit += width)
			out[i + k] = (int64) (pg_bswap64(load_le64(in + bit / 8)) << (bit % 8) >> (64 - width));
	}
	for (int bit = 0; i < count; i++, bit += width)
		out[i] = (int64) (pg_bswap64(load_le64(in + bit / 8)) << (bit % 8) >> (64 - width));
	if (zigzag)
		for (i = 0; i < count; i++)
			out[i] = unzigzag(out[i]);
}

/* Bits are packed from the most significant. Writers prefer the widths that are singled out. */
static void
unpack(Cursor *input, int width, int count, bool zigzag, int64 *out)
{
	const uint8 *in = cursor_take(input, (count * width + 7) / 8).data;

	if (width == 2)
		unpack_width(in, 2, count, zigzag, out);
	else if (width == 4)
		unpack_width(in, 4, count, zigzag, out);
	else if (width == 8)
		unpack_width(in, 8, count, zigzag, out);
	else if (width == 16)
		unpack_width(in, 16, count, zigzag, out);
	else if (width == 24)
		unpack_width(in, 24, count, zigzag, out);
	else
		unpack_width(in, width, count, zigzag, out);
}

static uint64
take_big_endian(Cursor *input, int size)
{
	return pg_bswap64(load_le64(cursor_take(input, size).data)) >> (64 - 8 * size);
}

static int64
take_varint(Cursor *input, bool is_signed)
{
	return is_signed ? cursor_zigzag(input) : (int64) cursor_varint(input);
}

static int
fill_series(uint64 first, uint64 step, int count, int64 *out)
{
	for (int i = 0; i < count; i++, first += step)
		out[i] = (int64) first;
	return count;
}

static int
decode_bytes(Cursor *input, int64 *out)
{
	int header = cursor_byte(input);
	Bytes literals;

	if (header < 128)
		return fill_series((int8) cursor_byte(input), 0, header + MIN_REPEAT, out);
	literals = cursor_take(input, 256 - header);
	for (size_t i = 0; i < literals.size; i++)
		out[i] = (int64) (int8) literals.data[i];
	return (int) literals.size;
}

static int
decode_version_1(Cursor *input, bool is_signed, int64 *out)
{
	int header = cursor_byte(input);

	if (header < 128)
	{
		int8 step = (int8) cursor_byte(input);

		return fill_series(take_varint(input, is_signed), step, header + MIN_REPEAT, out);
	}
	for (int i = 0; i < 256 - header; i++)
		out[i] = take_varint(input, is_signed);
	return 256 - header;
}

/* Small differences from a base, and a list of the high bits of the few that are large. */
static void
decode_patched(Cursor *input, int width, int count, int64 *out)
{
	int third = cursor_byte(input);
	int fourth = cursor_byte(input);
	int base_size = (third >> 5) + 1;
	int patch_width = bit_widths[third & 31];
	int entry_width = patch_width + (fourth >> 5) + 1;
	int patch_count = fourth & MAX_PATCHES;
	uint64 sign = UINT64CONST(1) << (base_size * 8 - 1);
	uint64 base = take_big_endian(input, base_size);
	int64 patches[MAX_PATCHES];
	int code = 0;
	uint64 place = 0;

	if (entry_width > 64 || width == 64)
		fail_damaged(input->origin, "a run of integers has patches of more than 64 bits");
	while (bit_widths[code] < entry_width)
		code++;
	unpack(input, width, count, false, out);
	unpack(input, bit_widths[code], patch_count, false, patches);
	for (int i = 0; i < patch_count; i++)
	{
		place += (uint64) patches[i] >> patch_width;
		if (place >= (uint64) count)
			fail_damaged(input->origin, "a run of integers has a patch beyond its end");
		out[place] |= (int64) ((patches[i] & ((UINT64CONST(1) << patch_width) - 1)) << width);
	}
	if (base & sign)
		base = -(base & ~sign);
	for (int i = 0; i < count; i++)
		out[i] = (int64) (out[i] + base);
}

/* All steps have the sign of the first. With a width of 0, all are the same. */
static void
decode_deltas(Cursor *input, int width, int count, bool is_signed, int64 *out)
{
	uint64 value = take_varint(input, is_signed);
	int64 first_step = cursor_zigzag(input);

	fill_series(value, first_step, width == 0 ? count : 2, out);
	if (width == 0 || count <= 2)
		return;
	unpack(input, width, count - 2, false, out + 2);
	value = out[1];
	for (int i = 2; i < count; i++)
	{
		value += first_step < 0 ? -(uint64) out[i] : (uint64) out[i];
		out[i] = (int64) value;
	}
}

static int
decode_version_2(Cursor *input, bool is_signed, int64 *out)
{
	int header = cursor_byte(input);
	int code = header >> 1 & 31;
	int count;

	if (header >> 6 == RUN_SHORT_REPEAT)
	{
		uint64 value = take_big_endian(input, (header >> 3) + 1);

		return fill_series(is_signed ? (uint64) unzigzag(value) : value, 0,
						   (header & 7) + MIN_REPEAT, out);
	}
	count = ((header & 1) << 8 | cursor_byte(input)) + 1;
	if (header >> 6 == RUN_DIRECT)
		unpack(input, bit_widths[code], count, is_signed, out);
	else if (header >> 6 == RUN_PATCHED_BASE)
		decode_patched(input, bit_widths[code], count, out);
	else
		decode_deltas(input, code == 0 ? 0 : bit_widths[code], count, is_signed, out);
	return count;
}

/* Out has room for ORC_MAX_RUN values. */
static int
decode_run(OrcRuns *runs, int64 *out)
{
	Cursor *input = orc_stream_peek(&runs->stream);

	if (runs->encoding == RUNS_VERSION_2)
		return decode_version_2(input, runs->is_signed, out);
	if (runs->encoding == RUNS_VERSION_1)
		return decode_version_1(input, runs->is_signed, out);
	return decode_bytes(input, out);
}

static void
read_numbers(OrcRuns *runs, int64 *out, int count)
{
	for (int step; count > 0; count -= step, out += step)
	{
		if (runs->next == runs->end)
		{
			if (count >= ORC_MAX_RUN)
			{
				step = decode_run(runs, out);
				continue;
			}
			runs->end = decode_run(runs, runs->run);
			runs->next = 0;
		}
		step = Min(count, runs->end - runs->next);
		memcpy(out, runs->run + runs->next, step * sizeof(int64));
		runs->next += step;
	}
}

static void
read_bits(OrcRuns *runs, int64 *out, int count)
{
	uint8 bits = runs->bits;
	int bit_count = runs->bit_count;

	for (int i = 0; i < count; i++, bit_count--, bits <<= 1)
	{
		if (bit_count == 0)
		{
			if (runs->next == runs->end)
			{
				runs->end = decode_run(runs, runs->run);
				runs->next = 0;
			}
			bits = (uint8) runs->run[runs->next++];
			bit_count = 8;
		}
		out[i] = bits >> 7;
	}
	runs->bits = bits;
	runs->bit_count = bit_count;
}

void
orc_runs_read(OrcRuns *runs, int64 *out, int count)
{
	if (runs->encoding == RUNS_OF_BITS)
		read_bits(runs, out, count);
	else
		read_numbers(runs, out, count);
}

static int
take_count(Cursor *positions, uint64 limit)
{
	uint64 count = cursor_varint(positions);

	if (count > limit)
		fail_damaged(positions->origin, "its row index points outside a run");
	return (int) count;
}

void
orc_runs_seek(OrcRuns *runs, Cursor *positions)
{
	int64 passed[ORC_MAX_RUN];

	orc_stream_seek(&runs->stream, positions);
	runs->next = runs->end = runs->bit_count = 0;
	read_numbers(runs, passed, take_count(positions, ORC_MAX_RUN));
	if (runs->encoding == RUNS_OF_BITS)
		read_bits(runs, passed, take_count(positions, 8));
}

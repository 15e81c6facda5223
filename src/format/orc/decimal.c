#include "format/orc/decimal.h"

#include "format/orc/protobuf.h"

#define CONTINUATION_BITS UINT64CONST(0x8080808080808080)
#define MAX_DIGITS_SIZE 19

/* As many values as surely lie in one window. */
#define STEP (ORC_PEEK_SIZE / MAX_DIGITS_SIZE)

static void fail_too_large(const Origin *origin, const DataType *type) pg_attribute_noreturn();

static void
fail_too_large(const Origin *origin, const DataType *type)
{
	fail_damaged(origin, "a value is too large for %s", type->name);
}

/*
 * The slow path, for digits of any length and scale. It rounds half up, as Java does
 * (OrcDecimalColumnVector).
 */
static int128
read_any(Cursor *input, int64 scale, const DataType *type)
{
	uint128 zigzag = 0;
	int128 number;
	int128 unit;

	for (int shift = 0, byte = 0x80; byte >= 0x80; shift += 7)
	{
		if (shift >= 128)
			fail_too_large(input->origin, type);
		byte = cursor_byte(input);
		zigzag |= (uint128) (byte & 0x7F) << shift;
	}
	number = (int128) ((zigzag >> 1) ^ -(zigzag & 1));
	if (scale < type->scale - MAX_DECIMAL_DIGITS || scale > type->scale + MAX_DECIMAL_DIGITS)
		fail_damaged(input->origin, "a decimal has the scale " INT64_FORMAT, scale);
	unit = power_of_ten(abs((int) scale - type->scale));
	if (scale > type->scale)
		return number / unit + (number % unit >= unit / 2) - (number % unit <= -unit / 2);
	if (__builtin_mul_overflow(number, unit, &number))
		fail_too_large(input->origin, type);
	return number;
}

/* Joins the low seven bits of each byte. */
static inline uint64
squeeze(uint64 word)
{
	word = (word & UINT64CONST(0x007F007F007F007F)) | (word & UINT64CONST(0x7F007F007F007F00)) >> 1;
	word = (word & UINT64CONST(0x00003FFF00003FFF)) | (word & UINT64CONST(0x3FFF00003FFF0000)) >> 2;
	return (word & UINT64CONST(0x000000000FFFFFFF)) | (word & UINT64CONST(0x0FFFFFFF00000000)) >> 4;
}

/* The fast path. Returns false, and takes nothing, unless every value has eight bytes at most. */
static bool
read_short_digits(Cursor *input, int count, int64 *restrict out)
{
	const uint8 *restrict next = input->next;
	uint8 any = 0;

	if (cursor_remaining(input) < (size_t) count)
		return false;
	for (int i = 0; i < count; i++)
		any |= next[i];
	if (any < 0x80)
	{
		for (int i = 0; i < count; i++)
			out[i] = unzigzag(next[i]);
		input->next += count;
		return true;
	}
	for (int i = 0; i < count; i++)
	{
		uint64 word = load_le64(next);
		uint64 ends = ~word & CONTINUATION_BITS;

		if (unlikely(ends == 0))
			return false;
		next += pg_rightmost_one_pos64(ends) / 8 + 1;
		if (unlikely(next > input->end))
			return false;
		out[i] = unzigzag(squeeze(word & (ends ^ (ends - 1))));
	}
	input->next = next;
	return true;
}

/* Java drops trailing zeros, so scales vary. Returns false if one is unusual. */
static bool
restore_zeros(const int64 *scales, int count, int scale, int64 *numbers)
{
	static int64 factors[MAX_COMPACT_DECIMAL_DIGITS + 1];

	if (unlikely(factors[0] == 0))
		for (int zeros = 0; zeros <= MAX_COMPACT_DECIMAL_DIGITS; zeros++)
			factors[zeros] = (int64) power_of_ten(zeros);
	for (int i = 0; i < count; i++)
	{
		uint64 zeros = (uint64) scale - scales[i];

		if (unlikely(zeros > MAX_COMPACT_DECIMAL_DIGITS ||
					 pg_mul_s64_overflow(numbers[i], factors[zeros], &numbers[i])))
			return false;
	}
	return true;
}

static void
read_compact(Cursor *input, const int64 *scales, int count, const DataType *type, int64 *out)
{
	Cursor attempt = *input;

	if (read_short_digits(&attempt, count, out) && restore_zeros(scales, count, type->scale, out))
	{
		*input = attempt;
		return;
	}
	for (int i = 0; i < count; i++)
	{
		int128 number = read_any(input, scales[i], type);

		if (number != (int64) number)
			fail_too_large(input->origin, type);
		out[i] = (int64) number;
	}
}

void
orc_read_decimals(OrcStream *digits, const int64 *scales, int count, const DataType *type,
				  void *cells)
{
	for (int done = 0; done < count; done += STEP)
	{
		Cursor *input = orc_stream_peek(digits);
		int step = Min(count - done, STEP);

		if (type->layout == LAYOUT_INTEGER)
			read_compact(input, scales + done, step, type, (int64 *) cells + done);
		else
			for (int i = done; i < done + step; i++)
				((int128 *) cells)[i] = read_any(input, scales[i], type);
	}
}

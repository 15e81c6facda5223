/* Converts between numeric and Paimon's decimals, which are whole numbers of units of 10^-scale. */
#ifndef PAIMON_FDW_DATUM_SCALED_NUMERIC_H
#define PAIMON_FDW_DATUM_SCALED_NUMERIC_H

#include "base/cursor.h"
#include "vector/value.h"

/* numeric's format, which numeric.c keeps private and pg_upgrade keeps from changing. */
#define NUMERIC_BASE 10000
#define NUMERIC_FORM_BITS 0xC000
#define NUMERIC_SHORT_FORM 0x8000
#define NUMERIC_SPECIAL_FORM 0xC000
#define NUMERIC_MINUS_INFINITY 0xF000
#define NUMERIC_LONG_NEGATIVE 0x4000
#define NUMERIC_SHORT_NEGATIVE 0x2000
#define NUMERIC_SHORT_SCALE_SHIFT 7
#define NUMERIC_SHORT_WEIGHT_BITS 0x7F
#define NUMERIC_MAX_DIGITS 12

/* A magnitude that no value of any column reaches. */
#define BEYOND_ALL power_of_ten(MAX_DECIMAL_DIGITS)

/* A numeric times 10^scale: its whole part, and what rounding needs to know of its fraction. */
typedef struct ScaledNumeric
{
	bool negative;
	int128 magnitude; /* BEYOND_ALL if it is larger, infinite or NaN */
	bool has_fraction;
	bool rounds_up;
} ScaledNumeric;

extern Datum numeric_of_scaled(int128 unscaled, int scale);
extern ScaledNumeric scale_numeric(Datum datum, int scale);

/* A fast path for a short numeric that fits the type without rounding. False for any other. */
static inline bool
scale_small_numeric(const struct varlena *stored, const DataType *type, int64 *result)
{
	static const uint32 powers[] = {1, 10, 100, 1000, 10000, 100000, 1000000};
	Cursor cursor = cursor_over(bytes_of(VARDATA_ANY(stored), VARSIZE_ANY_EXHDR(stored)), NULL);
	uint16 header = cursor_le16(&cursor);
	int digit_count = (int) (cursor_remaining(&cursor) / sizeof(uint16));
	int weight = (int8) (header << 1) >> 1;
	int zeros = 4 * (weight + 1 - digit_count) + type->scale;
	uint64 number = 0;

	if ((header & NUMERIC_FORM_BITS) != NUMERIC_SHORT_FORM || digit_count > 3 || zeros < -3 ||
		zeros > 3 || 4 * (weight + 1) > type->precision - type->scale)
		return false;
	for (int i = 0; i < digit_count; i++)
		number = number * NUMERIC_BASE + cursor_le16(&cursor);

	/*
	 * Scale to thousandths first, so that the divisor is a constant and needs no division
	 * instruction.
	 */
	number *= powers[zeros + 3];
	*result = (int64) (number / 1000) * ((header & NUMERIC_SHORT_NEGATIVE) != 0 ? -1 : 1);
	return number % 1000 == 0;
}

#endif

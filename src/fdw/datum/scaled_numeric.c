#include "fdw/datum/scaled_numeric.h"

#include "fmgr.h"

/* PostgreSQL's numeric.c offers nothing for 128 bits, and takes four times as long for 64. */
Datum
numeric_of_scaled(int128 unscaled, int scale)
{
	static const int powers[] = {1, 10, 100, 1000, 10000};
	uint128 rest = unscaled < 0 ? -(uint128) unscaled : (uint128) unscaled;
	uint16 digits[NUMERIC_MAX_DIGITS];
	int first = NUMERIC_MAX_DIGITS;
	int end = NUMERIC_MAX_DIGITS;
	int weight;
	uint16 *out;

	/* The last digit is partial unless the scale is a multiple of four. */
	for (int taken = scale % 4 != 0 ? scale % 4 : 4; rest != 0; taken = 4)
	{
		uint128 quotient = rest >> 64 == 0 ? (taken == 4 ? (uint64) rest / NUMERIC_BASE
														 : (uint64) rest / powers[taken])
										   : rest / powers[taken];

		digits[--first] = (uint16) ((uint64) (rest - quotient * powers[taken]) * powers[4 - taken]);
		rest = quotient;
	}
	weight = first < end ? end - first - (scale + 3) / 4 - 1 : 0;
	while (end > first && digits[end - 1] == 0)
		end--;

	out = palloc(VARHDRSZ + (1 + end - first) * sizeof(uint16));
	SET_VARSIZE(out, VARHDRSZ + (1 + end - first) * sizeof(uint16));
	out[2] = NUMERIC_SHORT_FORM | (unscaled < 0 ? NUMERIC_SHORT_NEGATIVE : 0) |
			 scale << NUMERIC_SHORT_SCALE_SHIFT | (weight & NUMERIC_SHORT_WEIGHT_BITS);
	for (int i = first; i < end; i++)
		out[3 + i - first] = digits[i];
	return PointerGetDatum(out);
}

/* Appends a digit of base 10000, of which decimal_places decimal digits lie before the point. */
static void
take_numeric_digit(ScaledNumeric *number, int digit, int decimal_places)
{
	int kept = Max(Min(decimal_places, 4), 0);
	int dropped_unit = (int) power_of_ten(4 - kept);

	if (number->magnitude >= power_of_ten(MAX_DECIMAL_DIGITS - kept))
		number->magnitude = BEYOND_ALL;
	else
		number->magnitude = number->magnitude * power_of_ten(kept) + digit / dropped_unit;
	number->has_fraction |= digit % dropped_unit != 0;
	if (decimal_places >= 0 && decimal_places < 4)
		number->rounds_up = digit % dropped_unit >= dropped_unit / 2;
}

ScaledNumeric
scale_numeric(Datum datum, int scale)
{
	const struct varlena *stored = PG_DETOAST_DATUM_PACKED(datum);
	Cursor cursor = cursor_over(bytes_of(VARDATA_ANY(stored), VARSIZE_ANY_EXHDR(stored)), NULL);
	uint16 header = cursor_le16(&cursor);
	bool is_short = (header & NUMERIC_FORM_BITS) == NUMERIC_SHORT_FORM;
	ScaledNumeric number = {
		.negative = (header & (is_short ? NUMERIC_SHORT_NEGATIVE : NUMERIC_LONG_NEGATIVE)) != 0};
	int weight;

	if ((header & NUMERIC_FORM_BITS) == NUMERIC_SPECIAL_FORM)
		return (ScaledNumeric){.negative = header == NUMERIC_MINUS_INFINITY,
							   .magnitude = BEYOND_ALL};
	weight = is_short ? (int8) (header << 1) >> 1 : (int16) cursor_le16(&cursor);
	for (int places = 4 * (weight + 1) + scale; places > 0 || cursor_remaining(&cursor) > 0;
		 places -= 4)
		take_numeric_digit(&number, cursor_remaining(&cursor) > 0 ? cursor_le16(&cursor) : 0,
						   places);
	return number;
}

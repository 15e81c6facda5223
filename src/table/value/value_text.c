#include "table/value/value_text.h"

char *
decimal_text(int128 unscaled, int scale)
{
	char text[MAX_DECIMAL_DIGITS + 8];
	char *start = text + sizeof(text);
	uint128 rest = unscaled < 0 ? -(uint128) unscaled : (uint128) unscaled;

	*--start = '\0';
	for (int digits = 0; rest > 0 || digits <= scale; digits++, rest /= 10)
	{
		if (digits == scale && scale > 0)
			*--start = '.';
		*--start = (char) ('0' + (int) (rest % 10));
	}
	if (unscaled < 0)
		*--start = '-';
	return pstrdup(start);
}

/*
 * Splits the shortest form of a positive number into its digits and the first one's power of ten.
 */
static char *
significant_digits(double number, bool single_precision, int *exponent)
{
	const char *text = shortest_decimal(number, single_precision);
	const char *mark;
	char *digits;
	int count = 0;

	/* Java prints at least two digits, and those of a tiny number are its own: 4.9E-324. */
	if (text[1] == 'e')
		text = psprintf("%.1e", number);
	mark = strchr(text, 'e');
	digits = palloc0(strlen(text) + 1);
	*exponent =
		(int) strcspn(text, ".e") - 1 + (mark != NULL ? (int) strtol(mark + 1, NULL, 10) : 0);
	for (const char *c = text; *c != '\0' && c != mark; c++)
	{
		if (*c == '0' && count == 0)
			--*exponent;
		else if (*c != '.')
			digits[count++] = *c;
	}
	while (count > 1 && digits[count - 1] == '0')
		digits[--count] = '\0';
	return digits;
}

static char *
real_text(double number, bool single_precision)
{
	const char *sign = signbit(number) ? "-" : "";
	const char *digits;
	int exponent;
	int count;

	if (isnan(number))
		return pstrdup("NaN");
	if (isinf(number) || number == 0)
		return psprintf("%s%s", sign, number == 0 ? "0.0" : "Infinity");
	digits = significant_digits(fabs(number), single_precision, &exponent);
	count = (int) strlen(digits);
	if (exponent < -3 || exponent >= 7)
		return psprintf("%s%c.%sE%d", sign, digits[0], count > 1 ? digits + 1 : "0", exponent);
	if (exponent < 0)
		return psprintf("%s0.%.*s%s", sign, -exponent - 1, "00", digits);
	if (count <= exponent + 1)
		return psprintf("%s%s%.*s.0", sign, digits, exponent + 1 - count, "000000");
	return psprintf("%s%.*s.%s", sign, exponent + 1, digits, digits + exponent + 1);
}

/* Before version 19, Java does not always find the shortest form of a long or extreme number. */
bool
value_text_is_certain(const Value *value, const DataType *type)
{
	bool single = type->kind == TYPE_FLOAT;
	int exponent;

	if (type->layout != LAYOUT_REAL || value->is_null || value->real == 0 || !isfinite(value->real))
		return true;
	return strlen(significant_digits(fabs(value->real), single, &exponent)) <= (single ? 6 : 15) &&
		   exponent >= -3 && exponent < 7;
}

static char *
date_text(int64 epoch_day, TextStyle style)
{
	CalendarDate date = calendar_date(epoch_day);
	const char *sign = date.year < 0 ? "-" : date.year > 9999 && style == TEXT_INTERNAL ? "+" : "";

	return psprintf("%s%04lld-%02d-%02d", sign, llabs(date.year), date.month, date.day);
}

/* HH:MM:SS.fffffffff, to be cut. */
static char *
clock_text(int64 nanos_of_day)
{
	int seconds = (int) (nanos_of_day / NANOS_PER_SECOND);

	return psprintf("%02d:%02d:%02d.%09d", seconds / 3600, seconds / 60 % 60, seconds % 60,
					(int) (nanos_of_day % NANOS_PER_SECOND));
}

static int
clock_length(int fraction_digits)
{
	return (int) strlen("HH:MM:SS") + (fraction_digits > 0 ? 1 + fraction_digits : 0);
}

static char *
time_text(int64 millis, int precision)
{
	const char *text = clock_text(millis % MILLIS_PER_DAY * NANOS_PER_MILLI);
	int digits = millis % 100 == 0 ? 1 : millis % 10 == 0 ? 2 : 3;

	return pnstrdup(text, clock_length(Min(digits, precision)));
}

static char *
timestamp_text(int128 nanos, const DataType *type, TextStyle style, TimeZone *zone)
{
	int64 day;
	int64 time;
	int length;

	if (style == TEXT_CAST && type->kind == TYPE_TIMESTAMP_LTZ && zone != NULL)
		nanos = wall_clock_of_instant_nanos(zone, nanos);
	day = (int64) floor_divide(nanos, NANOS_PER_DAY);
	time = (int64) (nanos - (int128) day * NANOS_PER_DAY);
	if (style == TEXT_CAST)
		length = clock_length(type->precision);
	else if (time % (60 * NANOS_PER_SECOND) == 0)
		length = (int) strlen("HH:MM");
	else
		length = clock_length(time % NANOS_PER_SECOND == 0	? 0
							  : time % NANOS_PER_MILLI == 0 ? 3
							  : time % 1000 == 0			? 6
															: 9);
	return psprintf("%s%c%.*s", date_text(day, style), style == TEXT_CAST ? ' ' : 'T', length,
					clock_text(time));
}

Bytes
value_text(const Value *value, const DataType *type, TextStyle style, TimeZone *zone)
{
	const char *text;

	if (type->layout == LAYOUT_BYTES)
		return value->bytes;
	if (type->kind == TYPE_BOOLEAN)
		text = value->integer != 0 ? "true" : "false";
	else if (type->layout == LAYOUT_REAL)
		text = real_text(value->real, type->kind == TYPE_FLOAT);
	else if (type_is_timestamp(type))
		text = timestamp_text(value_number(type->layout, value) * power_of_ten(9 - type->scale),
							  type, style, zone);
	else if (type->kind == TYPE_DATE && style == TEXT_CAST)
		text = date_text(value->integer, style);
	else if (type->kind == TYPE_TIME && style == TEXT_CAST)
		text = time_text(value->integer, type->precision);
	else
		text = decimal_text(value_number(type->layout, value),
							type->kind == TYPE_DECIMAL ? type->scale : 0);
	return bytes_of_string(text);
}

static bool
is_wide_space(uint32 code)
{
	return code == 0x1680 || (code >= 0x2000 && code <= 0x200A && code != 0x2007) ||
		   code == 0x2028 || code == 0x2029 || code == 0x205F || code == 0x3000;
}

bool
text_is_blank(Bytes text)
{
	for (size_t at = 0; at < text.size; at++)
	{
		const uint8 *c = text.data + at;

		if ((*c >= '\t' && *c <= '\r') || (*c >= 0x1C && *c <= ' '))
			continue;

		/* The other spaces all take three bytes. */
		if ((*c & 0xF0) != 0xE0 || at + 2 >= text.size ||
			!is_wide_space((c[0] & 0x0F) << 12 | (c[1] & 0x3F) << 6 | (c[2] & 0x3F)))
			return false;
		at += 2;
	}
	return true;
}

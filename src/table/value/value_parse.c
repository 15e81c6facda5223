#include "table/value/value_parse.h"

#define DIGITS "0123456789"

/* Beyond this, every decimal is zero or too large. */
#define MAX_EXPONENT_DIGITS 9

/* [+-]whole[.fraction][e[+-]exponent] */
typedef struct Numeral
{
	bool is_negative;
	const char *digits; /* without the point */
	int64 whole_digits; /* how many of them the exponent leaves before it */
} Numeral;

static bool
take(const char **text, char wanted)
{
	if (**text != wanted)
		return false;
	++*text;
	return true;
}

static bool
take_sign(const char **text)
{
	return !take(text, '+') && take(text, '-');
}

static bool
take_number(const char **text, size_t min_digits, size_t max_digits, int *number)
{
	size_t count = strspn(*text, DIGITS);

	if (count < min_digits || count > max_digits)
		return false;
	for (*number = 0; count > 0; count--)
		*number = *number * 10 + (*(*text)++ - '0');
	return true;
}

static const char *
take_digits(const char **text)
{
	const char *digits = pnstrdup(*text, strspn(*text, DIGITS));

	*text += strlen(digits);
	return digits;
}

static bool
take_numeral(const char **text, Numeral *numeral)
{
	numeral->is_negative = take_sign(text);
	numeral->digits = take_digits(text);
	numeral->whole_digits = (int64) strlen(numeral->digits);
	if (take(text, '.'))
		numeral->digits = psprintf("%s%s", numeral->digits, take_digits(text));
	if (take(text, 'e') || take(text, 'E'))
	{
		bool is_negative = take_sign(text);
		int exponent;

		if (!take_number(text, 1, MAX_EXPONENT_DIGITS, &exponent))
			return false;
		numeral->whole_digits += is_negative ? -exponent : exponent;
	}
	return *numeral->digits != '\0';
}

static bool
parse_decimal(const char *text, const DataType *type, Value *value)
{
	Numeral numeral;
	int64 count, kept;
	int128 number = 0;

	if (!take_numeral(&text, &numeral) || *text != '\0')
		return false;
	for (; *numeral.digits == '0'; numeral.digits++)
		numeral.whole_digits--;
	count = (int64) strlen(numeral.digits);
	kept = count > 0 ? numeral.whole_digits + type->scale : 0;

	*value = NULL_VALUE;
	if (kept > type->precision)
		return true;
	for (int64 i = 0; i < kept; i++)
		number = number * 10 + (i < count ? numeral.digits[i] - '0' : 0);
	number += kept >= 0 && kept < count && numeral.digits[kept] >= '5';
	if (type_holds_number(type, number))
		*value = value_of_number(type->layout, numeral.is_negative ? -number : number);
	return true;
}

static bool
parse_real(const char *text, const DataType *type, Value *value)
{
	const char *rest = text = string_trim(text);
	const char *word = text + (*text == '+' || *text == '-');
	Numeral numeral;

	if (strcmp(word, "NaN") != 0 && strcmp(word, "Infinity") != 0 &&
		(!take_numeral(&rest, &numeral) ||
		 (*rest != '\0' && (strchr("fFdD", *rest) == NULL || rest[1] != '\0'))))
		return false;
	value->real = type->kind == TYPE_FLOAT ? strtof(text, NULL) : strtod(text, NULL);
	if (isnan(value->real))
		value->real = NAN;
	return true;
}

/* A fraction is cut off. */
static bool
parse_whole(const char *text, const DataType *type, Value *value)
{
	bool is_negative = take_sign(&text);
	int128 number = 0;

	if (*text == '\0')
		return false;
	for (; *text >= '0' && *text <= '9' && number <= PG_INT64_MAX; text++)
		number = number * 10 + (*text - '0');
	if (take(&text, '.'))
		text += strspn(text, DIGITS);
	number = is_negative ? -number : number;
	value->integer = (int64) number;
	return *text == '\0' && type_holds_number(type, number);
}

static bool
parse_boolean(const char *text, Value *value)
{
	static const char *const words[] = {"f", "t", "false", "true", "n", "y", "no", "yes", "0", "1"};

	for (size_t i = 0; i < lengthof(words); i++)
	{
		value->integer = (int64) (i % 2);
		if (pg_strcasecmp(text, words[i]) == 0)
			return true;
	}
	return false;
}

static bool
take_date(const char **text, int64 *epoch_day)
{
	CalendarDate date;
	int year;

	if (!take_number(text, 4, 4, &year) || !take(text, '-') ||
		!take_number(text, 1, 2, &date.month) || !take(text, '-') ||
		!take_number(text, 1, 2, &date.day) || year < 1 || date.month < 1 || date.month > 12 ||
		date.day < 1 || date.day > calendar_month_length(year, date.month))
		return false;
	date.year = year;
	*epoch_day = calendar_epoch_day(date);
	return true;
}

static bool
take_clock(const char **text, int64 *nanos)
{
	int hour, minute, second = 0, fraction = 0;

	if (!take_number(text, 1, 2, &hour) || !take(text, ':') || !take_number(text, 1, 2, &minute))
		return false;
	if (take(text, ':'))
	{
		int digits;

		if (!take_number(text, 1, 2, &second))
			return false;
		digits = take(text, '.') ? (int) strspn(*text, DIGITS) : 0;
		if (!take_number(text, 0, 9, &fraction))
			return false;
		fraction *= (int) power_of_ten(9 - digits);
	}
	*nanos = ((hour * 60 + minute) * 60 + second) * NANOS_PER_SECOND + fraction;
	return hour < 24 && minute < 60 && second < 60;
}

static bool
take_timestamp(const char **text, int128 *nanos)
{
	int64 day;
	int64 clock = 0;

	if (!take_date(text, &day) ||
		((take(text, ' ') || take(text, 'T')) && !take_clock(text, &clock)))
		return false;
	*nanos = (int128) day * NANOS_PER_DAY + clock;
	return true;
}

/* A bare number counts the type's own units. */
static bool
parse_count(const char *text, int64 *count)
{
	const char *digits = text + (*text == '-');

	return digits[strspn(digits, DIGITS)] == '\0' && parse_integer(text, count);
}

/* The day, or the month and the day, may be left out. What follows a blank is ignored. */
static bool
parse_date(const char *text, Value *value)
{
	int year, month = 1, day = 1;

	if (parse_count(text, &value->integer))
		return value->integer == (int32) value->integer;
	if (!take_number(&text, 1, 4, &year) ||
		(take(&text, '-') && !take_number(&text, 1, 2, &month)) ||
		(take(&text, '-') && !take_number(&text, 1, 2, &day)) || month < 1 || month > 12 ||
		day < 1 || day > calendar_month_length(year, month))
		return false;
	value->integer = calendar_epoch_day((CalendarDate){year, month, day});
	return *text == '\0' || *text == ' ';
}

static bool
parse_time(const char *text, Value *value)
{
	int64 nanos;

	if (!parse_count(text, &value->integer))
	{
		if (!take_clock(&text, &nanos) || *text != '\0')
			return false;
		value->integer = (nanos + NANOS_PER_MILLI / 2) / NANOS_PER_MILLI;
	}
	return value->integer >= 0 && value->integer < MILLIS_PER_DAY;
}

bool
timestamp_value(int128 nanos, const DataType *type, Value *value)
{
	int128 count = floor_divide(nanos, power_of_ten(9 - type->scale));
	int128 millis = nanos / NANOS_PER_MILLI;

	*value = value_of_number(type->layout, count);
	return millis == (int64) millis && value_number(type->layout, value) == count;
}

static bool
parse_timestamp(const char *text, const DataType *type, TimeZone *zone, Value *value)
{
	int128 unit = power_of_ten(9 - type->precision);
	int128 nanos;
	int64 count;

	if (type->kind == TYPE_TIMESTAMP && parse_count(text, &count))
		return type->precision % 3 == 0 && timestamp_value(count * unit, type, value);
	if (!take_timestamp(&text, &nanos) || *text != '\0')
		return false;
	nanos = floor_divide(nanos, unit) * unit;
	return timestamp_value(type->kind == TYPE_TIMESTAMP ? nanos
														: instant_of_wall_clock_nanos(zone, nanos),
						   type, value);
}

bool
value_parse(const char *text, const DataType *type, TimeZone *zone, Value *value)
{
	*value = (Value){0};
	switch (type->kind)
	{
		case TYPE_BOOLEAN:
			return parse_boolean(text, value);
		case TYPE_FLOAT:
		case TYPE_DOUBLE:
			return parse_real(text, type, value);
		case TYPE_DECIMAL:
			return parse_decimal(text, type, value);
		case TYPE_DATE:
			return parse_date(text, value);
		case TYPE_TIME:
			return parse_time(text, value);
		case TYPE_TIMESTAMP:
		case TYPE_TIMESTAMP_LTZ:
			return parse_timestamp(text, type, zone, value);
		default:
			return type_is_integer(type) && parse_whole(text, type, value);
	}
}

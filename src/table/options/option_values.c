#include "table/options/option_values.h"

#include "base/array.h"
#include "base/clock.h"

typedef struct Unit
{
	const char *names;
	int64 size;
} Unit;

static const Unit size_units[] = {
	{"b,bytes", 1},
	{"k,kb,kibibytes", INT64CONST(1) << 10},
	{"m,mb,mebibytes", INT64CONST(1) << 20},
	{"g,gb,gibibytes", INT64CONST(1) << 30},
	{"t,tb,tebibytes", INT64CONST(1) << 40},
	{NULL, 0},
};

static const Unit duration_units[] = {
	{"d,day,days", NANOS_PER_DAY},
	{"h,hour,hours", 3600 * NANOS_PER_SECOND},
	{"min,m,minute,minutes", 60 * NANOS_PER_SECOND},
	{"s,sec,secs,second,seconds", NANOS_PER_SECOND},
	{"ms,milli,millis,millisecond,milliseconds", NANOS_PER_MILLI},
	{"\xc2\xb5s,micro,micros,microsecond,microseconds", 1000},
	{"ns,nano,nanos,nanosecond,nanoseconds", 1},
	{NULL, 0},
};

/* Parses digits and a unit. *unit_size is 0 if no unit follows. */
static bool
parse_quantity(const char *text, const Unit *units, int64 *number, int64 *unit_size)
{
	const char *trimmed = string_trim(text);
	size_t digits = strspn(trimmed, "0123456789");
	const char *unit = string_trim(trimmed + digits);

	*unit_size = 0;
	for (; units->names != NULL; units++)
	{
		StringArray names = string_split(units->names, ',');

		array_each(name, names)
			if (pg_strcasecmp(unit, name) == 0)
				*unit_size = units->size;
	}
	return parse_integer(pnstrdup(trimmed, digits), number) && (*unit == '\0' || *unit_size != 0);
}

bool
parse_duration(const char *text, int128 *nanos, bool *has_unit)
{
	int64 number, unit_size;

	if (!parse_quantity(text, duration_units, &number, &unit_size))
		return false;
	*has_unit = unit_size != 0;
	*nanos = (int128) number * (*has_unit ? unit_size : NANOS_PER_MILLI);
	return true;
}

bool
parse_size(const char *text, int64 *size)
{
	int64 unit_size;

	return parse_quantity(text, size_units, size, &unit_size) &&
		   !pg_mul_s64_overflow(*size, Max(unit_size, 1), size);
}

static bool
is_boolean(const char *text)
{
	return value_is_among(text, "true false");
}

static bool
is_long(const char *text)
{
	int64 number;

	return parse_integer(text, &number);
}

static bool
is_int(const char *text)
{
	int64 number;

	return parse_integer(text, &number) && number == (int32) number;
}

/* -1 means that rows are not hashed to a fixed count, and -2 that their bucket is postponed. */
static bool
is_bucket_count(const char *text)
{
	int64 count;

	return parse_integer(text, &count) && count >= -2 && count != 0 && count <= PG_INT32_MAX;
}

static bool
is_real(const char *text)
{
	char *end;

	(void) strtod(text, &end);
	return end != text && *end == '\0' && text[strspn(text, "0123456789+-.eE")] == '\0';
}

static bool
is_duration(const char *text)
{
	int128 nanos;
	bool has_unit;

	return parse_duration(text, &nanos, &has_unit);
}

static bool
is_size(const char *text)
{
	int64 size;

	return parse_size(text, &size);
}

static bool
is_stats_mode(const char *text)
{
	static const char prefix[] = "truncate(";
	const char *digits;
	int64 length;

	if (pg_strncasecmp(text, prefix, strlen(prefix)) != 0 || !string_ends_with(text, ")"))
		return value_is_among(text, "none counts full");
	digits = pnstrdup(text + strlen(prefix), strlen(text) - strlen(prefix) - 1);
	return digits[0] != '+' && parse_integer(digits, &length) && length >= 1 &&
		   length <= PG_INT32_MAX;
}

/* Paimon 2.1 trims a bucket key's names, but 2.0 could not open the table. */
static bool
is_tight_list(const char *text)
{
	return strstr(text, ", ") == NULL && strstr(text, " ,") == NULL &&
		   strcmp(text, string_trim(text)) == 0;
}

static bool
is_word(const char *text)
{
	return text[0] != '\0' && strchr(text, ':') == NULL;
}

/* Such as "0:lz4,1:zstd". */
static bool
is_level_map(const char *text, bool (*accepts)(const char *))
{
	StringArray entries = string_split(text, ',');

	array_each(entry, entries)
	{
		const char *colon = strchr(entry, ':');

		if (colon == NULL || !is_int(pnstrdup(entry, colon - entry)) || !accepts(colon + 1))
			return false;
	}
	return entries.count > 0;
}

static bool
is_codec_by_level(const char *text)
{
	return is_level_map(text, is_word);
}

static bool
is_stats_mode_by_level(const char *text)
{
	return is_level_map(text, is_stats_mode);
}

static const struct
{
	bool (*accepts)(const char *text);
	const char *expected;
} value_types[] = {
	[VALUE_BOOLEAN] = {is_boolean, "true or false"},
	[VALUE_INT] = {is_int, "a 32-bit integer"},
	[VALUE_LONG] = {is_long, "an integer"},
	[VALUE_REAL] = {is_real, "a number"},
	[VALUE_DURATION] = {is_duration, "a duration, such as 7 d"},
	[VALUE_SIZE] = {is_size, "a size, such as 128 mb"},
	[VALUE_BUCKET_COUNT] = {is_bucket_count, "a positive integer, -1 or -2"},
	[VALUE_TIGHT_LIST] = {is_tight_list, "a list of columns with no spaces around them"},
	[VALUE_STATS_MODE] = {is_stats_mode, "none, counts, truncate(n) or full"},
	[VALUE_STATS_MODE_BY_LEVEL] = {is_stats_mode_by_level, "a list such as 0:none,1:counts"},
	[VALUE_CODEC_BY_LEVEL] = {is_codec_by_level, "a list such as 0:lz4,1:zstd"},
};

const char *
option_expectation(const TableOption *option, const char *value)
{
	if (option->type == VALUE_TEXT)
		return NULL;
	if (option->type == VALUE_ENUM)
		return value_is_among(value, option->choices) ? NULL
													  : psprintf("one of (%s)", option->choices);
	return value_types[option->type].accepts(value) ? NULL : value_types[option->type].expected;
}

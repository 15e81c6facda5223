#include "action/expire/partition_clock.h"

#include "table/schema/options.h"
#include "table/value/value_text.h"

#define NO_KEY (-1)

/* A character of the pattern, or a placeholder. */
typedef struct PatternPart
{
	int key;
	char literal;
} PatternPart;

struct PartitionClock
{
	FieldArray keys;
	TimeZone *zone;
	bool native_dates;
	ArrayOf(PatternPart) parts;
	const TimeFormat *format;
	StringInfoData text;
};

static const char *
given_or_option(const char *given, const TableSchema *schema, TableOptionId id)
{
	if (given != NULL && *string_trim(given) != '\0')
		return given;
	return option_is_set(schema, id) ? option_verbatim(schema, id) : NULL;
}

static int
longest_key_at(FieldArray keys, const char *text)
{
	int found = NO_KEY;

	for (int key = 0; key < keys.count; key++)
		if (string_starts_with(text, keys.items[key]->name) &&
			(found == NO_KEY || strlen(keys.items[key]->name) > strlen(keys.items[found]->name)))
			found = key;
	return found;
}

static void
parse_pattern(PartitionClock *clock, const char *pattern)
{
	while (*pattern != '\0')
	{
		int key = *pattern == '$' ? longest_key_at(clock->keys, pattern + 1) : NO_KEY;

		array_push(clock->parts, (PatternPart){key, *pattern});
		pattern += 1 + (key != NO_KEY ? strlen(clock->keys.items[key]->name) : 0);
	}
}

static bool
reads_field(const TimeFormat *format, TimeField field)
{
	array_each(step, format->steps)
		if (step.kind != STEP_LITERAL && step.kind != STEP_OPTIONAL && step.field == field)
			return true;
	return false;
}

/*
 * In PostgreSQL's patterns "mm" is the month too, and users write "hh" for any hour. Java reads
 * such digits and then ignores them, which makes a partition look older than it is. Returns what is
 * wrong, or NULL.
 */
static const char *
mistaken_letter(const TimeFormat *format)
{
	bool has_clock_hour = reads_field(format, TIME_CLOCK_HOUR);

	if (reads_field(format, TIME_HOUR))
		return NULL;
	if (has_clock_hour && !reads_field(format, TIME_HALF_OF_DAY))
		return "\"h\" counts to 12 and needs \"a\"; the hour of the day is \"HH\"";
	if (!has_clock_hour && reads_field(format, TIME_MINUTE))
		return "\"m\" is the minute and needs an hour; the month is \"MM\"";
	return NULL;
}

PartitionClock *
partition_clock_create(const Table *table, const TableSchema *schema, ClockOptions options,
					   int error_level)
{
	PartitionClock *clock = palloc0(sizeof(PartitionClock));
	const char *pattern =
		given_or_option(options.pattern, schema, OPTION_PARTITION_TIMESTAMP_PATTERN);
	const char *formatter =
		given_or_option(options.formatter, schema, OPTION_PARTITION_TIMESTAMP_FORMATTER);
	FormatProblem problem;

	clock->keys = schema->partition_keys;
	clock->zone = table->catalog.writer_zone;
	clock->native_dates = options.native_dates;
	initStringInfo(&clock->text);
	if (pattern != NULL)
		parse_pattern(clock, pattern);
	else if (clock->keys.count > 0)
		array_push(clock->parts, (PatternPart){.key = 0});

	clock->format = time_format_compile(formatter, &problem);

	/* The table's own formatter means what it means to Java, which expires by it too. */
	if (clock->format != NULL && formatter == options.formatter &&
		mistaken_letter(clock->format) != NULL)
		problem = (FormatProblem){ERRCODE_INVALID_PARAMETER_VALUE, mistaken_letter(clock->format)};
	else if (clock->format != NULL)
		return clock;
	ereport(
		error_level, errcode(problem.sqlstate),
		errmsg("cannot use the timestamp formatter \"%s\" for Paimon table \"%s\": %s", formatter,
			   table->name, problem.cause),
		errhint(
			"A formatter has the letters y, u, M, d, D, H, h, a, m, s, S and X, text in single quotes, punctuation, and optional parts in square brackets. An example is yyyy-MM-dd HH:mm:ss."));
	return NULL;
}

static bool
is_native(const DataType *type)
{
	return type->kind == TYPE_DATE || type_is_timestamp(type);
}

bool
partition_clock_has_native_column(const PartitionClock *clock)
{
	array_each(part, clock->parts)
		if (part.key != NO_KEY && is_native(&clock->keys.items[part.key]->type))
			return true;
	return false;
}

static int128
native_time(const PartitionClock *clock, const DataType *type, const Value *value)
{
	int128 nanos = value_number(type->layout, value) *
				   (type->kind == TYPE_DATE ? NANOS_PER_DAY : power_of_ten(9 - type->scale));

	return type->kind == TYPE_TIMESTAMP_LTZ ? wall_clock_of_instant_nanos(clock->zone, nanos)
											: nanos;
}

bool
partition_clock_read(PartitionClock *clock, const PartitionState *partition, int128 *nanos)
{
	resetStringInfo(&clock->text);
	array_each(part, clock->parts)
	{
		const DataType *type;
		const Value *value;
		Bytes text;

		if (part.key == NO_KEY)
		{
			appendStringInfoChar(&clock->text, part.literal);
			continue;
		}
		type = &clock->keys.items[part.key]->type;
		value = &partition->values[part.key];

		/* Java would parse a DATE's day number, which a short formatter turns into a wrong date. */
		if (value->is_null || (type->kind == TYPE_DATE && !clock->native_dates) ||
			(type->layout == LAYOUT_BYTES && !type_is_string(type)))
			return false;
		if (clock->native_dates && is_native(type) && clock->parts.count == 1)
		{
			*nanos = native_time(clock, type, value);
			return true;
		}
		text = value_text(value, type,
						  clock->native_dates && is_native(type) ? TEXT_CAST : TEXT_INTERNAL,
						  clock->zone);
		append_bytes(&clock->text, text.data, text.size);
	}
	return time_format_parse(clock->format, bytes_of_buffer(&clock->text), nanos);
}

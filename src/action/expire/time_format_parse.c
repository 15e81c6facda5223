/* Follows a format's steps over a text, then resolves the fields that they found to a time. */
#include "action/expire/time_format.h"

#include "base/clock.h"
#include "vector/type.h"

#define MAX_YEAR 999999999
#define MAX_OFFSET_MINUTES (18 * 60)

typedef struct Parsed
{
	Bytes rest;
	bool has[TIME_FIELD_COUNT];
	int64 value[TIME_FIELD_COUNT];
} Parsed;

static bool
set_field(Parsed *parsed, TimeField field, int64 value)
{
	if (parsed->has[field] && parsed->value[field] != value)
		return false;
	parsed->has[field] = true;
	parsed->value[field] = value;
	return true;
}

static bool
take_text(Parsed *parsed, const char *text, size_t size)
{
	if (parsed->rest.size < size || memcmp(parsed->rest.data, text, size) != 0)
		return false;
	parsed->rest = bytes_of(parsed->rest.data + size, parsed->rest.size - size);
	return true;
}

static int
count_digits(const Parsed *parsed, int most)
{
	int count = 0;

	while (count < most && (size_t) count < parsed->rest.size && parsed->rest.data[count] >= '0' &&
		   parsed->rest.data[count] <= '9')
		count++;
	return count;
}

/* A huge number is capped instead of overflowing. It is out of range for every field either way. */
static int64
take_digits(Parsed *parsed, int count)
{
	int64 number = 0;

	for (int i = 0; i < count; i++)
		number = Min(number, PG_INT64_MAX / 100) * 10 + (parsed->rest.data[i] - '0');
	parsed->rest = bytes_of(parsed->rest.data + count, parsed->rest.size - count);
	return number;
}

static bool
parse_number(const FormatStep *step, Parsed *parsed)
{
	bool negative = step->sign != SIGN_NEVER && take_text(parsed, "-", 1);
	bool positive = !negative && step->sign == SIGN_IF_LONGER && take_text(parsed, "+", 1);
	int width = count_digits(parsed, step->max_width + step->reserved_width);
	int64 number;

	if (width < step->min_width)
		return false;
	width = Max(step->min_width, width - step->reserved_width);
	number = take_digits(parsed, width);
	if (negative ? number == 0
				 : step->sign == SIGN_IF_LONGER && positive != (width > step->min_width))
		return false;
	if (step->kind == STEP_FRACTION)
		number *= (int64) power_of_ten(9 - width);
	return set_field(parsed, step->field, step->base + (negative ? -number : number));
}

static bool
parse_name(const FormatStep *step, Parsed *parsed)
{
	for (int i = 0; step->names[i] != NULL; i++)
		if (take_text(parsed, step->names[i], strlen(step->names[i])))
			return set_field(parsed, step->field, step->base + i);
	return false;
}

/* Z, or +HH[mm], +HHmm or +HH:mm for one to three letters. */
static bool
parse_offset(const FormatStep *step, Parsed *parsed)
{
	int sign = take_text(parsed, "-", 1) ? -1 : take_text(parsed, "+", 1) ? 1 : 0;
	int64 minutes = 0;
	int64 hours;

	if (sign == 0)
		return take_text(parsed, "Z", 1) && set_field(parsed, step->field, 0);
	if (count_digits(parsed, 2) < 2)
		return false;
	hours = take_digits(parsed, 2);
	if (step->min_width == 3 && !take_text(parsed, ":", 1))
		return false;
	if (count_digits(parsed, 2) == 2)
		minutes = take_digits(parsed, 2);
	else if (step->min_width > 1)
		return false;
	return minutes < 60 && hours * 60 + minutes <= (int64) MAX_OFFSET_MINUTES &&
		   set_field(parsed, step->field, sign * (hours * 60 + minutes));
}

static bool
parse_steps(const TimeFormat *format, int start, int end, Parsed *parsed)
{
	check_stack_depth();
	for (int i = start; i < end; i++)
	{
		const FormatStep *step = &format->steps.items[i];
		bool matched = true;

		if (step->kind == STEP_OPTIONAL)
		{
			Parsed trial = *parsed;

			if (parse_steps(format, i + 1, step->end, &trial))
				*parsed = trial;
			i = step->end - 1;
		}
		else if (step->kind == STEP_LITERAL)
			matched = take_text(parsed, &step->literal, 1);
		else if (step->kind == STEP_NAME)
			matched = parse_name(step, parsed);
		else
			matched =
				step->kind == STEP_OFFSET ? parse_offset(step, parsed) : parse_number(step, parsed);
		if (!matched)
			return false;
	}
	return true;
}

static bool
in_range(const Parsed *parsed, TimeField field, int64 low, int64 high)
{
	return parsed->value[field] >= low && parsed->value[field] <= high;
}

static bool
resolve_year(Parsed *parsed)
{
	int64 of_era = parsed->value[TIME_YEAR_OF_ERA];

	if (parsed->has[TIME_YEAR_OF_ERA] &&
		(of_era < 1 ||
		 !set_field(parsed, TIME_YEAR,
					parsed->has[TIME_YEAR] && parsed->value[TIME_YEAR] <= 0 ? 1 - of_era : of_era)))
		return false;
	return parsed->has[TIME_YEAR] && in_range(parsed, TIME_YEAR, -MAX_YEAR, MAX_YEAR);
}

static int64
lenient_day(const Parsed *parsed)
{
	int64 months = parsed->value[TIME_YEAR] * 12 + parsed->value[TIME_MONTH] - 1;
	int64 year = (int64) floor_divide(months, 12);

	return calendar_epoch_day((CalendarDate){year, (int) (months - year * 12) + 1, 1}) +
		   parsed->value[TIME_DAY] - 1;
}

/* A day up to the 31st is moved back to the month's end. Fields that are not needed must agree. */
static bool
resolve_day(Parsed *parsed, int64 *epoch_day)
{
	int64 year = parsed->value[TIME_YEAR];
	int64 new_year = calendar_epoch_day((CalendarDate){year, 1, 1});
	CalendarDate date;

	if (parsed->has[TIME_MONTH] && parsed->has[TIME_DAY])
	{
		int month = (int) parsed->value[TIME_MONTH];

		if (!in_range(parsed, TIME_MONTH, 1, 12) || !in_range(parsed, TIME_DAY, 1, 31))
			return false;
		*epoch_day = calendar_epoch_day((CalendarDate){
			year, month, (int) Min(parsed->value[TIME_DAY], calendar_month_length(year, month))});
		return set_field(parsed, TIME_DAY_OF_YEAR, *epoch_day - new_year + 1);
	}
	if (!parsed->has[TIME_DAY_OF_YEAR] || !in_range(parsed, TIME_DAY_OF_YEAR, 1, 366))
		return false;
	*epoch_day = new_year + parsed->value[TIME_DAY_OF_YEAR] - 1;
	date = calendar_date(*epoch_day);
	return date.year == year && set_field(parsed, TIME_MONTH, date.month) &&
		   set_field(parsed, TIME_DAY, date.day);
}

static int64
nanos_of_day(const Parsed *parsed)
{
	return ((parsed->value[TIME_HOUR] * 60 + parsed->value[TIME_MINUTE]) * 60 +
			parsed->value[TIME_SECOND]) *
			   NANOS_PER_SECOND +
		   parsed->value[TIME_NANO];
}

/* A time with a field missing before one that is present counts as midnight. */
static bool
resolve_time(Parsed *parsed, int64 *nanos)
{
	const bool *has = parsed->has;
	int64 clock_hour = parsed->value[TIME_CLOCK_HOUR] % 12;

	*nanos = 0;
	if (!in_range(parsed, TIME_CLOCK_HOUR, 0, 12))
		return false;
	if (has[TIME_CLOCK_HOUR] && has[TIME_HALF_OF_DAY] &&
		!set_field(parsed, TIME_HOUR, parsed->value[TIME_HALF_OF_DAY] * 12 + clock_hour))
		return false;
	if (!has[TIME_HOUR] || (has[TIME_SECOND] && !has[TIME_MINUTE]) ||
		(has[TIME_NANO] && !has[TIME_SECOND]))
		return true;
	if (!in_range(parsed, TIME_HOUR, 0, 24) || !in_range(parsed, TIME_MINUTE, 0, 59) ||
		!in_range(parsed, TIME_SECOND, 0, 59))
		return false;
	*nanos = nanos_of_day(parsed);
	return *nanos <= NANOS_PER_DAY &&
		   (!has[TIME_CLOCK_HOUR] || clock_hour == parsed->value[TIME_HOUR] % 12);
}

bool
time_format_parse(const TimeFormat *format, Bytes text, int128 *nanos)
{
	Parsed parsed = {.rest = text};
	int64 day, time;

	if (!parse_steps(format, 0, format->steps.count, &parsed) || parsed.rest.size > 0 ||
		!resolve_year(&parsed))
		return false;
	if (format->lenient)
	{
		day = lenient_day(&parsed);
		time = nanos_of_day(&parsed);
	}
	else if (!resolve_day(&parsed, &day) || !resolve_time(&parsed, &time))
		return false;
	*nanos = (int128) day * NANOS_PER_DAY + time;
	return true;
}

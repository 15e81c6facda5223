#include "base/clock.h"

#include <math.h>

#include "pgstat.h"
#include "pgtime.h"
#include "storage/latch.h"
#include "utils/datetime.h"
#include "utils/timestamp.h"

/* The calendar repeats after this long, which extends PostgreSQL's routines to any year. */
#define YEARS_PER_ERA 400
#define DAYS_PER_ERA 146097

int64
clock_now_millis(void)
{
	return GetCurrentTimestamp() / 1000 +
		   (POSTGRES_EPOCH_JDATE - UNIX_EPOCH_JDATE) * MILLIS_PER_DAY;
}

int64
clock_steady_millis(void)
{
	instr_time now;

	INSTR_TIME_SET_CURRENT(now);
	return (int64) INSTR_TIME_GET_MILLISEC(now);
}

void
clock_sleep(int millis)
{
	(void) WaitLatch(MyLatch, WL_LATCH_SET | WL_TIMEOUT | WL_EXIT_ON_PM_DEATH, millis,
					 PG_WAIT_EXTENSION);
	ResetLatch(MyLatch);
	CHECK_FOR_INTERRUPTS();
}

static TimeZone *
zone_of_offset(const char *offset)
{
	StringInfoData digits;
	int64 number;

	initStringInfo(&digits);
	for (const char *c = offset + 1; *c != '\0'; c++)
		if (*c != ':')
			appendStringInfoChar(&digits, *c);
	if (digits.len > 4 || !parse_integer(digits.data, &number) || number < 0)
		return NULL;
	if (digits.len <= 2)
		number *= 100;
	if (number > 1800 || number % 100 >= 60)
		return NULL;
	/* PostgreSQL counts seconds west. */
	return pg_tzset_offset((number / 100 * 3600 + number % 100 * 60) * (offset[0] == '+' ? -1 : 1));
}

TimeZone *
zone_find(const char *name)
{
	static const char *const names_of_utc[] = {"UTC", "GMT", "UT"};
	const char *offset = name = string_trim(name);

	if (pg_strcasecmp(name, "Z") == 0 || pg_strcasecmp(name, "UT") == 0)
		return pg_tzset("UTC");
	for (size_t i = 0; i < lengthof(names_of_utc) && offset == name; i++)
		if (pg_strncasecmp(name, names_of_utc[i], strlen(names_of_utc[i])) == 0)
			offset = string_trim(name + strlen(names_of_utc[i]));
	if (*offset == '+' || *offset == '-')
		return zone_of_offset(offset);
	return *name != '\0' ? pg_tzset(name) : NULL;
}

TimeZone *
zone_of_setting(const char *name)
{
	char *end;
	double hours_east = strtod(name, &end);

	if (pg_strncasecmp(name, "interval", strlen("interval")) == 0)
		return NULL;
	if (end != name && *end == '\0')
		return fabs(hours_east) <= HOURS_PER_DAY
				   ? pg_tzset_offset((long) (-hours_east * SECS_PER_HOUR))
				   : NULL;
	return pg_tzset(name);
}

const char *
zone_name(TimeZone *zone)
{
	return pg_get_timezone_name(zone);
}

bool
zone_has_one_offset(TimeZone *zone)
{
	long offset;

	return pg_get_timezone_offset(zone, &offset);
}

int64
zone_offset_millis(TimeZone *zone, int64 instant_millis)
{
	pg_time_t seconds = (pg_time_t) floor_divide(instant_millis, MILLIS_PER_SECOND);
	const struct pg_tm *local = pg_localtime(&seconds, zone);

	return local != NULL ? local->tm_gmtoff * MILLIS_PER_SECOND : 0;
}

/* As in Java, a reading that is skipped or repeated takes the offset from before the change. */
int64
zone_instant_of_wall_clock(TimeZone *zone, int64 wall_clock_millis)
{
	int64 before = zone_offset_millis(zone, wall_clock_millis - MILLIS_PER_DAY);
	int64 after = zone_offset_millis(zone, wall_clock_millis + MILLIS_PER_DAY);
	bool has_changed = zone_offset_millis(zone, wall_clock_millis - before) != before &&
					   zone_offset_millis(zone, wall_clock_millis - after) == after;

	return wall_clock_millis - (has_changed ? after : before);
}

int128
wall_clock_of_instant_nanos(TimeZone *zone, int128 nanos)
{
	int64 millis = (int64) floor_divide(nanos, NANOS_PER_MILLI);

	return nanos + (int128) zone_offset_millis(zone, millis) * NANOS_PER_MILLI;
}

int128
instant_of_wall_clock_nanos(TimeZone *zone, int128 nanos)
{
	int64 millis = (int64) floor_divide(nanos, NANOS_PER_MILLI);

	return nanos + ((int128) zone_instant_of_wall_clock(zone, millis) - millis) * NANOS_PER_MILLI;
}

bool
zone_shows_once(TimeZone *zone, int64 wall_clock_millis)
{
	int64 before = zone_offset_millis(zone, wall_clock_millis - MILLIS_PER_DAY);
	int64 after = zone_offset_millis(zone, wall_clock_millis + MILLIS_PER_DAY);

	return before == after || (zone_offset_millis(zone, wall_clock_millis - before) == before) !=
								  (zone_offset_millis(zone, wall_clock_millis - after) == after);
}

CalendarDate
calendar_date(int64 epoch_day)
{
	int64 era = (int64) floor_divide(epoch_day, DAYS_PER_ERA);
	CalendarDate date;
	int year;

	j2date((int) (epoch_day - era * DAYS_PER_ERA) + UNIX_EPOCH_JDATE, &year, &date.month,
		   &date.day);
	date.year = year + era * YEARS_PER_ERA;
	return date;
}

int64
calendar_epoch_day(CalendarDate date)
{
	int64 era = (int64) floor_divide(date.year, YEARS_PER_ERA);

	return date2j((int) (date.year - era * YEARS_PER_ERA), date.month, date.day) -
		   UNIX_EPOCH_JDATE + era * DAYS_PER_ERA;
}

int
calendar_month_length(int64 year, int month)
{
	return day_tab[isleap(year)][month - 1];
}

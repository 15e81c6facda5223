/* PostgreSQL's calendar and time zones, by way of the C library's. */
#include "fuzz.h"

#include <time.h>

#include "pgtime.h"
#include "utils/datetime.h"

/* Beyond this, as in PostgreSQL, a year does not fit an int. */
#define MAX_LOCAL_SECONDS (INT64CONST(1) << 56)

struct pg_tz
{
	long offset;
	bool has_summer_time;
};

const int day_tab[2][13] = {{31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31, 0},
							{31, 29, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31, 0}};

int
date2j(int year, int month, int day)
{
	struct tm date = {.tm_year = year - 1900, .tm_mon = month - 1, .tm_mday = day};

	return (int) (timegm(&date) / SECS_PER_DAY) + UNIX_EPOCH_JDATE;
}

void
j2date(int jd, int *year, int *month, int *day)
{
	struct tm date;

	gmtime_r(&(time_t){((time_t) jd - UNIX_EPOCH_JDATE) * SECS_PER_DAY}, &date);
	*year = date.tm_year + 1900;
	*month = date.tm_mon + 1;
	*day = date.tm_mday;
}

pg_tz *
pg_tzset_offset(long gmtoffset)
{
	pg_tz *zone = palloc(sizeof(pg_tz));

	*zone = (pg_tz){.offset = -gmtoffset};
	return zone;
}

/* Any name that begins with a capital is a zone, and all but UTC have summer time. */
pg_tz *
pg_tzset(const char *tzname)
{
	static pg_tz utc;
	static pg_tz other = {SECS_PER_HOUR, true};

	return strcmp(tzname, "UTC") == 0 ? &utc : *tzname >= 'A' && *tzname <= 'Z' ? &other : NULL;
}

bool
pg_get_timezone_offset(const pg_tz *tz, long *gmtoff)
{
	*gmtoff = tz->offset;
	return !tz->has_summer_time;
}

struct pg_tm *
pg_localtime(const pg_time_t *timep, const pg_tz *tz)
{
	static struct pg_tm local;
	bool is_summer = tz->has_summer_time && *timep / (SECS_PER_YEAR / 2) % 2 != 0;

	local.tm_gmtoff = tz->offset + (is_summer ? SECS_PER_HOUR : 0);
	return *timep > -MAX_LOCAL_SECONDS && *timep < MAX_LOCAL_SECONDS ? &local : NULL;
}

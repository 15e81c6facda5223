/*
 * Time as Java counts it: from 1970, in the proleptic Gregorian calendar with a year 0. A wall
 * clock reading is counted as if its zone were UTC.
 */
#ifndef PAIMON_BASE_CLOCK_H
#define PAIMON_BASE_CLOCK_H

#include "base/base.h"

#define MILLIS_PER_SECOND INT64CONST(1000)
#define MILLIS_PER_HOUR (3600 * MILLIS_PER_SECOND)
#define MILLIS_PER_DAY (24 * MILLIS_PER_HOUR)
#define NANO_DIGITS 9
#define NANOS_PER_MILLI INT64CONST(1000000)
#define NANOS_PER_SECOND INT64CONST(1000000000)
#define NANOS_PER_DAY (MILLIS_PER_DAY * NANOS_PER_MILLI)

typedef struct pg_tz TimeZone;

typedef struct CalendarDate
{
	int64 year;
	int month;
	int day;
} CalendarDate;

/* Rounds down, also below zero. The divisor is positive. */
static inline int128
floor_divide(int128 dividend, int128 divisor)
{
	return dividend / divisor - (dividend % divisor < 0);
}

extern int64 clock_now_millis(void);

/* For measuring spans: it never goes back. */
extern int64 clock_steady_millis(void);
extern void clock_sleep(int millis);

/* Takes a zone's name, or an offset with Java's sign (+08:00, GMT+8). NULL if it is neither. */
extern TimeZone *zone_find(const char *name);

/* Reads what zone_name() returns, and what PostgreSQL's setting takes except an INTERVAL. */
extern TimeZone *zone_of_setting(const char *name);
extern const char *zone_name(TimeZone *zone);
extern bool zone_has_one_offset(TimeZone *zone);

/* What to add to an instant to get the zone's wall clock reading. */
extern int64 zone_offset_millis(TimeZone *zone, int64 instant_millis);
extern int64 zone_instant_of_wall_clock(TimeZone *zone, int64 wall_clock_millis);

extern int128 wall_clock_of_instant_nanos(TimeZone *zone, int128 nanos);
extern int128 instant_of_wall_clock_nanos(TimeZone *zone, int128 nanos);

/* False for a reading that the zone's clocks skip or repeat. */
extern bool zone_shows_once(TimeZone *zone, int64 wall_clock_millis);

extern CalendarDate calendar_date(int64 epoch_day);
extern int64 calendar_epoch_day(CalendarDate date);
extern int calendar_month_length(int64 year, int month);

#endif

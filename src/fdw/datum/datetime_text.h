/* Dates and times as users type them, read alike in every session. */
#ifndef PAIMON_FDW_DATUM_DATETIME_TEXT_H
#define PAIMON_FDW_DATUM_DATETIME_TEXT_H

#include "base/base.h"

typedef struct DateTimeReading
{
	const char *problem; /* a clause that says why there is no datum; otherwise NULL */
	int sqlstate;		 /* of the problem */
	Datum datum;
	bool lacks_zone; /* a timestamptz that holds a wall clock reading, as if that were in UTC */
} DateTimeReading;

/*
 * Takes every spelling of a date, time, timestamp or timestamptz that PostgreSQL does, except those
 * whose meaning would follow the clock, DateStyle or timezone_abbreviations.
 */
extern DateTimeReading read_datetime(const char *text, Oid type);

#endif

/*
 * Paimon gives ORC a timestamp's digits as a wall clock reading in the JVM's zone, and ORC stores
 * that instant. To get the digits back, we add the zone's offset. A TIMESTAMP column's stripe
 * records the zone. An instant column's does not, so under orc.timestamp-ltz.legacy.type we go by
 * the server option writer_timezone.
 */
#include "format/orc/timestamp.h"

#define SECONDS_AT_1900 INT64CONST(-2208988800)
#define SECONDS_AT_2037 INT64CONST(2114380800)
#define SECONDS_PER_HALF_YEAR (INT64CONST(182) * 86400)

/* Leaves room for microseconds in 64 bits. */
#define MAX_SECONDS INT64CONST(9220000000000)

static int64
offset_seconds(TimeZone *zone, int64 instant)
{
	return zone_offset_millis(zone, instant * MILLIS_PER_SECOND) / MILLIS_PER_SECOND;
}

/* Before 1900, java.util.TimeZone gives the standard offset of today, not local mean time. */
static inline int64
java_offset(const OrcClock *clock, int64 instant)
{
	return clock->zone == NULL || instant < SECONDS_AT_1900 ? clock->standard_offset
															: offset_seconds(clock->zone, instant);
}

OrcClock
orc_clock(OrcKind kind, const char *stripe_zone, const FormatOptions *options, const Origin *origin)
{
	OrcClock clock = {.epoch_seconds = ORC_EPOCH_SECONDS};
	TimeZone *zone = options->writer_zone;
	int64 january;
	int64 july;

	if (kind == ORC_INSTANT && !options->orc_shifts_instants)
		return clock;
	if (kind == ORC_TIMESTAMP)
	{
		if (*stripe_zone != '\0' && (zone = zone_find(stripe_zone)) == NULL)
			fail_unsupported_file(origin, "the time zone \"%s\"", stripe_zone);
		clock.epoch_seconds =
			zone_instant_of_wall_clock(zone, ORC_EPOCH_SECONDS * MILLIS_PER_SECOND) /
			MILLIS_PER_SECOND;
	}

	/* Summer time is ahead of standard time, in whichever half of the year it falls. */
	january = offset_seconds(zone, SECONDS_AT_2037);
	july = offset_seconds(zone, SECONDS_AT_2037 + SECONDS_PER_HALF_YEAR);
	clock.standard_offset = Min(january, july);
	clock.zone = zone_has_one_offset(zone) ? NULL : zone;
	return clock;
}

static inline int64
decode_nanos(uint64 stored)
{
	static const int64 factors[8] = {1, 100, 1000, 10000, 100000, 1000000, 10000000, 100000000};

	return (int32) (stored >> 3) * factors[stored & 7];
}

uint64
orc_encode_nanos(uint64 nanos)
{
	int zeros = 1;

	if (nanos == 0 || nanos % 100 != 0)
		return nanos << 3;
	for (nanos /= 100; nanos % 10 == 0 && zeros < 7; nanos /= 10)
		zeros++;
	return nanos << 3 | zeros;
}

void
orc_convert_timestamps(const OrcClock *clock, const int64 *seconds, const int64 *nanos, int count,
					   const DataType *type, void *cells, const Origin *origin)
{
	for (int i = 0; i < count; i++)
	{
		int64 fraction = decode_nanos(nanos[i]);
		int64 second;

		if (seconds[i] < -MAX_SECONDS || seconds[i] > MAX_SECONDS ||
			fraction <= -NANOS_PER_SECOND || fraction >= NANOS_PER_SECOND)
			fail_damaged(origin, "a timestamp is out of range");

		/*
		 * Before 1970, Java's writer rounds the second towards zero, and other writers store a
		 * negative fraction. Either way the second is one too high.
		 */
		second = seconds[i] + clock->epoch_seconds;
		second -= fraction < 0 || (second < 0 && fraction >= NANOS_PER_MILLI);
		fraction += fraction < 0 ? NANOS_PER_SECOND : 0;
		second += java_offset(clock, second);
		if (type->layout == LAYOUT_WIDE)
			((int128 *) cells)[i] = (int128) second * NANOS_PER_SECOND + fraction;
		else if (type->scale == 6)
			((int64 *) cells)[i] = second * 1000000 + fraction / 1000;
		else
			((int64 *) cells)[i] = second * MILLIS_PER_SECOND + fraction / NANOS_PER_MILLI;
	}
}

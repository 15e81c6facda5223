/* ORC's timestamps, as Java Paimon reads them (OrcTimestampColumnVector). */
#ifndef PAIMON_FORMAT_ORC_TIMESTAMP_H
#define PAIMON_FORMAT_ORC_TIMESTAMP_H

#include "format/orc/metadata.h"
#include "format/reader.h"

/* 2015-01-01, from which seconds are counted. */
#define ORC_EPOCH_SECONDS INT64CONST(1420070400)

/* Turns one column's stored numbers into Paimon's, in one stripe. */
typedef struct OrcClock
{
	int64 epoch_seconds;
	TimeZone *zone;		   /* whose offset is added; NULL if that is always the standard one */
	int64 standard_offset; /* in seconds */
} OrcClock;

extern OrcClock orc_clock(OrcKind kind, const char *stripe_zone, const FormatOptions *options,
						  const Origin *origin);

/* Writes cells in the type's layout. They may not overlap the input. */
extern void orc_convert_timestamps(const OrcClock *clock, const int64 *seconds, const int64 *nanos,
								   int count, const DataType *type, void *cells,
								   const Origin *origin);

/* Nanoseconds are stored without their trailing zeros. */
extern uint64 orc_encode_nanos(uint64 nanos);

#endif

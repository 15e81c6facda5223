/*
 * The time that a partition's values stand for (Java's PartitionTimeExtractor). A pattern such as
 * "$day $hour:00:00" makes one text of the values, and a formatter parses that.
 */
#ifndef PAIMON_ACTION_EXPIRE_PARTITION_CLOCK_H
#define PAIMON_ACTION_EXPIRE_PARTITION_CLOCK_H

#include "action/expire/time_format.h"
#include "table/manifest/partition.h"

typedef struct ClockOptions
{
	const char *pattern; /* NULL for the table's, as is formatter */
	const char *formatter;
	bool native_dates; /* take a DATE or TIMESTAMP column's value as the time */
} ClockOptions;

typedef struct PartitionClock PartitionClock;

/* For a formatter that we cannot follow, it reports at the given level and returns NULL. */
extern PartitionClock *partition_clock_create(const Table *table, const TableSchema *schema,
											  ClockOptions options, int error_level);

/* On the writers' wall clock. Returns false if the values do not stand for a time. */
extern bool partition_clock_read(PartitionClock *clock, const PartitionState *partition,
								 int128 *nanos);

/* Is a DATE or TIMESTAMP column among those that it reads? */
extern bool partition_clock_has_native_column(const PartitionClock *clock);

#endif

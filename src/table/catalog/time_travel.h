/* Which of a branch's snapshots a reader asks for. */
#ifndef PAIMON_TABLE_CATALOG_TIME_TRAVEL_H
#define PAIMON_TABLE_CATALOG_TIME_TRAVEL_H

#include "table/catalog/snapshot.h"

typedef enum TravelKind
{
	TRAVEL_NONE,
	TRAVEL_TO_SNAPSHOT,
	TRAVEL_TO_TAG,
	TRAVEL_TO_INSTANT
} TravelKind;

typedef struct TimeTravel
{
	TravelKind kind;
	int64 number; /* a snapshot's id, or milliseconds since 1970 */
	const char *tag;
} TimeTravel;

/* Fails, with what is still available, if there is none. Without travel: the latest, or NULL. */
extern const TableSnapshot *travel_snapshot(const Table *table, TimeTravel travel);

/* The latest schema without travel, and otherwise the one that the snapshot was committed with. */
extern const TableSchema *travel_schema(Table *table, TimeTravel travel,
										const TableSnapshot *snapshot);

/* The last snapshot that was committed at or before the instant, or NULL. */
extern const TableSnapshot *snapshot_as_of(const Table *table, int64 millis);

#endif

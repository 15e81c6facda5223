/* Reads a table's snapshots from the newer to the older, fetching ahead. */
#ifndef PAIMON_TABLE_JOBS_SNAPSHOT_WALK_H
#define PAIMON_TABLE_JOBS_SNAPSHOT_WALK_H

#include "table/catalog/snapshot.h"

typedef struct SnapshotWalk
{
	const Table *table;
	MemoryContext context;
	int64 first_id;
	int64 next_id;
	int64 fetched_to; /* the lowest id that has been asked for */
} SnapshotWalk;

/* The walk yields the snapshots before this one. */
extern SnapshotWalk snapshot_walk_begin(const Table *table, const TableSnapshot *snapshot);

/* The result lasts until the next call. NULL before the first snapshot, or at an expired one. */
extern const TableSnapshot *snapshot_walk_next(SnapshotWalk *walk);
extern void snapshot_walk_end(SnapshotWalk *walk);

/*
 * Is this the copy of a main branch's snapshot with which the table's branch was made? It bears the
 * name of a job, but that job goes on committing to the main branch.
 */
extern bool snapshot_begins_branch(const Table *table, const TableSnapshot *snapshot);

#endif

/* Removes old snapshots, and the files that only they needed. */
#ifndef PAIMON_ACTION_RECLAIM_EXPIRE_SNAPSHOTS_H
#define PAIMON_ACTION_RECLAIM_EXPIRE_SNAPSHOTS_H

#include "action/reclaim/reachable.h"
#include "action/reclaim/retention.h"

typedef struct ExpiredSnapshots
{
	int64 snapshot_count;
	int64 file_count; /* the snapshots' own files among them */
	int64 bytes;
	Pinned pinned;
} ExpiredSnapshots;

extern ExpiredSnapshots expire_snapshots(Table *table, const TableSchema *schema,
										 const Retention *retention, bool dry_run);

#endif

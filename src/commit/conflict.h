/* Decides whether changes still hold on top of what others have committed since. */
#ifndef PAIMON_COMMIT_CONFLICT_H
#define PAIMON_COMMIT_CONFLICT_H

#include "commit/commit.h"

typedef struct RebasedChanges
{
	int64 schema_id;			  /* the latest */
	PartitionChangeArray changes; /* to make on top of the latest snapshot */
	PartitionArray spared;		  /* partitions that were to expire, and have been updated since */
} RebasedChanges;

/* Fails with 40001 on a conflict, and as the guard says. That is at the latest snapshot. */
extern RebasedChanges rebase_changes(const ChangeSet *set, const TableSnapshot *latest,
									 Guard *guard);

/* Fails with 40001 if the snapshot, and with it perhaps its manifests, is gone. */
extern void require_base_snapshot(const Table *table, const TableSnapshot *base);

#endif

/* Decides whether changes still hold on top of what others have committed since. */
#ifndef PAIMON_TABLE_CONFLICT_H
#define PAIMON_TABLE_CONFLICT_H

#include "table/commit.h"

typedef struct RebasedChanges
{
	PartitionChangeArray changes; /* to make on top of the latest snapshot */
	PartitionArray spared;		  /* partitions that were to expire, and have been updated since */
} RebasedChanges;

/* Fails with 40001 on a conflict. */
extern RebasedChanges rebase_changes(const ChangeSet *set, const TableSnapshot *latest);

#endif

/* Decides whether changes can still be made, after what others have committed since their base. */
#ifndef PAIMON_COMMIT_CONFLICT_H
#define PAIMON_COMMIT_CONFLICT_H

#include "table/view.h"

typedef struct RebasedChanges
{
	int64 schema_id;			  /* the latest */
	PartitionChangeArray changes; /* to make on top of the latest snapshot */
	PartitionArray spared;		  /* partitions that were to expire, and stay after all */
} RebasedChanges;

/*
 * The guard must be at the latest snapshot, which is NULL if the table has none. The base's own
 * changes must be published. Fails with 40001 if a premise does not hold, and with the guard's
 * refusal if a streaming job has shown itself.
 */
extern RebasedChanges rebase_changes(const TableView *base, PartitionChangeArray changes,
									 Guard *guard);

/*
 * Fails with 40001 if the table has been replaced or restructured. Returns the latest schema. It
 * may be newer than the base's, since new columns and most options do no harm.
 */
extern const TableSchema *require_same_table(const TableView *base, const TableSnapshot *latest);

/* Fails with 40001 if the snapshot, and with it perhaps its manifests, is gone. */
extern void require_base_snapshot(const Table *table, const TableSnapshot *base);

#endif

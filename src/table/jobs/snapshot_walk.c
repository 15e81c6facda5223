#include "table/jobs/snapshot_walk.h"

#define SNAPSHOTS_IN_FLIGHT 16

SnapshotWalk
snapshot_walk_begin(const Table *table, const TableSnapshot *snapshot)
{
	return (SnapshotWalk){table, context_create("Paimon snapshot walk"), snapshot->id,
						  snapshot->id - 1, snapshot->id};
}

/* Most walks are short, so we fetch further ahead the further one has come. */
const TableSnapshot *
snapshot_walk_next(SnapshotWalk *walk)
{
	MemoryContext caller = MemoryContextSwitchTo(walk->context);
	const TableSnapshot *snapshot = NULL;

	CHECK_FOR_INTERRUPTS();
	if (walk->next_id < walk->fetched_to)
	{
		int64 count = Min(walk->first_id - walk->next_id, SNAPSHOTS_IN_FLIGHT);

		MemoryContextReset(walk->context);
		for (; count > 0 && walk->fetched_to > 1; count--)
			storage_prefetch(walk->table->catalog.storage,
							 snapshot_file(walk->table, --walk->fetched_to), UNKNOWN_SIZE);
	}
	if (walk->next_id >= 1)
		snapshot = snapshot_read(walk->table, walk->next_id--);
	MemoryContextSwitchTo(caller);
	return snapshot;
}

void
snapshot_walk_end(SnapshotWalk *walk)
{
	MemoryContextDelete(walk->context);
}

bool
snapshot_begins_branch(const Table *table, const TableSnapshot *snapshot)
{
	return strcmp(table->branch_root, table->root) != 0 &&
		   !storage_exists(table->catalog.storage, snapshot_file(table, snapshot->id - 1)) &&
		   snapshots_are_same(snapshot,
							  snapshot_read(table_on_branch(table, MAIN_BRANCH), snapshot->id));
}

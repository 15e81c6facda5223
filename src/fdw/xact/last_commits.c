#include "fdw/xact/last_commits.h"

static MemoryContext published_context;
static PublishedSnapshotArray published;
static bool published_is_outdated; /* it is of an earlier transaction */

void
last_commits_begin(void)
{
	if (published_context == NULL)
		published_context =
			AllocSetContextCreate(TopMemoryContext, "Paimon commits", ALLOCSET_SMALL_SIZES);
	published_is_outdated = true;
}

void
remember_snapshot(const Table *table, const TableSnapshot *snapshot)
{
	MemoryContext caller = MemoryContextSwitchTo(published_context);

	if (published_is_outdated)
	{
		MemoryContextReset(published_context);
		published = (PublishedSnapshotArray){0};
		published_is_outdated = false;
	}
	array_push(published,
			   (PublishedSnapshot){pstrdup(table->name), snapshot->id, snapshot->commit_kind});
	MemoryContextSwitchTo(caller);
}

PublishedSnapshotArray
last_published_snapshots(void)
{
	return published;
}

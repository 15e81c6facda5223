#include "fdw/xact/publishing.h"

#include "action/delete.h"
#include "action/stored_meaning.h"
#include "base/settings.h"
#include "commit/conflict.h"
#include "commit/schema_file.h"
#include "fdw/xact/transaction.h"
#include "table/catalog/tag.h"
#include "table/schema_builder.h"

static MemoryContext published_context;
static PublishedSnapshotArray published;

PublishedSnapshotArray
last_published_snapshots(void)
{
	return published;
}

static void
remember_snapshot(const Table *table, const TableSnapshot *snapshot, bool is_first)
{
	MemoryContext caller = MemoryContextSwitchTo(published_context);

	if (is_first)
	{
		MemoryContextReset(published_context);
		published = (PublishedSnapshotArray){0};
	}
	array_push(published,
			   (PublishedSnapshot){pstrdup(table->name), snapshot->id, snapshot->commit_kind});
	MemoryContextSwitchTo(caller);
}

/* An expiration may go in batches, but only if it is all that the transaction does. */
static int64
batch_size(const Pin *pin, int change_count)
{
	int64 size = 0;

	array_each(step, pin->steps)
	{
		if (step->kind != STEP_TAG && step->batch_size == 0)
			return change_count;
		size = Max(size, step->batch_size);
	}
	return size;
}

static bool
has_compacted(const Pin *pin)
{
	array_each(step, pin->steps)
		if (step->kind == STEP_COMPACT)
			return true;
	return false;
}

/* Returns NULL if nothing was left to change. */
static const TableSnapshot *
publish_snapshot(const ChangeSet *set, bool *is_first)
{
	const TableSnapshot *snapshot = commit_changes(set);

	if (snapshot != NULL)
	{
		remember_snapshot(set->table, snapshot, *is_first);
		*is_first = false;
	}
	return snapshot;
}

static void
publish_changes(const Pin *pin, PartitionChangeArray changes, Publishing *publishing)
{
	ChangeSet set = {pin->table,
					 pin->schema,
					 pin->snapshot,
					 .guard = pin->guard,
					 .tolerate_inserts = settings.delete_tolerates_inserts,
					 .may_be_published = &publishing->may_be_visible};
	int64 size = batch_size(pin, changes.count);
	bool is_first = true;

	array_each(step, pin->steps)
		set.needs_count_check |= step->needs_count_check;
	for (int start = 0; start < changes.count; start += set.changes.count)
	{
		const TableSnapshot *snapshot;

		set.changes =
			(PartitionChangeArray){changes.items + start, (int) Min(size, changes.count - start)};
		snapshot = publish_snapshot(&set, &is_first);

		/* If nobody came in between, the remaining partitions are still as they were seen. */
		if (snapshot != NULL && set.base != NULL && snapshot->id == set.base->id + 1)
			set.base = snapshot;
	}
	set.changes.count = 0;

	/*
	 * A compaction's DELETE entries repeat the least and greatest key of each old file. To erase
	 * those too, a second snapshot leaves the entries out.
	 */
	set.purges = has_compacted(pin);
	if (set.purges)
		publish_snapshot(&set, &is_first);
	array_each(step, pin->steps)
		if ((set.confirms = step->confirmed) != NULL)
			publish_snapshot(&set, &is_first);
}

static void
recheck_jobs(const Pin *pin, const TableSnapshot *latest)
{
	Guard *guard = guard_advance(pin->guard, latest);
	const TableSchema *before = pin->schema;

	array_each(step, pin->steps)
	{
		if (step->schema == NULL)
			continue;
		if (step->guarded != 0)
			refuse(guard_options_refusal(guard, before, step->schema));
		before = step->schema;
	}
}

/* Others may have stored data by the old options since set_options() looked. */
static void
recheck_options(const Pin *pin)
{
	const TableSchema *schema = transaction_schema(pin);
	const TableSnapshot *latest;

	if (schema == pin->schema)
		return;
	if (pin->snapshot == NULL)
	{
		require_still_empty(pin->table);
		return;
	}
	latest = snapshot_latest(pin->table);
	if (snapshots_are_same(latest, pin->snapshot))
		return;
	require_options_keep_meaning(pin->table, latest, pin->schema, schema);
	recheck_jobs(pin, latest);
}

static void
publish_metadata_step(const Pin *pin, const Step *step, Publishing *publishing)
{
	if (step->schema != NULL)
		schema_publish(pin->table, step->schema, &publishing->may_be_visible);
	else if (step->kind == STEP_TAG && step->tagged != NULL)
		tag_create(pin->table, pin->schema, step->tag, step->tagged, step->staged,
				   &publishing->tag_is_in_doubt);
}

/* New tags come first, so that they protect their snapshots. An abort takes them back. */
void
publish_steps(Pin *pin, Publishing *publishing)
{
	TableView *view = transaction_view(pin, pin->table, InvalidCommandId);

	if (published_context == NULL)
		published_context =
			AllocSetContextCreate(TopMemoryContext, "Paimon commits", ALLOCSET_SMALL_SIZES);
	if (view->deleted != NULL && bitmap_count(view->deleted) > 0)
	{
		PartitionChangeArray deletions;
		OperationSet guarded = 0;

		array_each(step, pin->steps)
			guarded |= step->guarded;
		require_base_snapshot(pin->table, pin->snapshot);
		deletions = write_deletions(
			view, file_maker_create(pin->table, pin->schema, array_last(pin->steps)->staged));

		array_each(change, deletions)
		{
			unconstify(PartitionChange *, change)->guarded = guarded;
			array_push(view->changes, change);
		}
	}
	recheck_options(pin);
	array_each(step, pin->steps)
	{
		staged_files_verify(step->staged, pin->table->name);
		publish_metadata_step(pin, step, publishing);
	}
	publish_changes(pin, changes_fold(view->changes), publishing);
	array_each(step, pin->steps)
		if (step->kind == STEP_TAG && step->tagged == NULL)
		{
			publishing->may_be_visible = true;
			tag_delete(pin->table, step->tag);
		}
}

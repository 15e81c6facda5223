#include "fdw/xact/publishing.h"

#include "action/delete.h"
#include "action/stored_meaning.h"
#include "commit/conflict.h"
#include "commit/schema_file.h"
#include "table/catalog/tag.h"
#include "table/schema_builder.h"

static MemoryContext published_context;
static PublishedSnapshotArray published;
static bool published_is_outdated; /* it is of an earlier transaction */

PublishedSnapshotArray
last_published_snapshots(void)
{
	return published;
}

static void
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

/* Writes the deletion vectors of all steps at once, so that each index file is rewritten once. */
static PartitionChangeArray
write_deletion_vectors(const WriteSet *set, const TableView *view)
{
	OperationSet guarded = 0;

	if (view->deleted == NULL || bitmap_count(view->deleted) == 0)
		return (PartitionChangeArray){0};
	array_each(step, set->steps)
		guarded |= step->guarded;
	require_base_snapshot(view->table, view->snapshot);
	return write_deletions(
		view, file_maker_create(view->table, view->schema, array_last(set->steps)->staged),
		guarded);
}

/* An expiry may go in batches, but only if it is all that the transaction does. Otherwise 0. */
static int64
batch_size(const WriteSet *set)
{
	int64 size = 0;

	array_each(step, set->steps)
	{
		if (step->kind != STEP_TAG && step->batch_size == 0)
			return 0;
		size = Max(size, step->batch_size);
	}
	return size;
}

static PartitionChangeArray
changes_of_kind(const WriteSet *set, StepKind kind)
{
	PartitionChangeArray changes = {0};

	array_each(made, set->changes)
		if (made.step->kind == kind)
			array_push(changes, made.change);
	return changes;
}

/* Adds as many as the changes need: none, one, or one for each batch. */
static void
add_commits(CommitArray *commits, Commit commit, PartitionChangeArray changes, int64 batch_size)
{
	changes = changes_fold(changes);
	for (int start = 0; start < changes.count; start += commit.changes.count)
	{
		int left = changes.count - start;

		commit.changes = (PartitionChangeArray){
			changes.items + start, batch_size > 0 ? (int) Min(batch_size, left) : left};
		array_push(*commits, commit);
	}
}

/* step_begin() lets kinds follow each other only in this order. */
static CommitArray
plan_commits(const WriteSet *set, PartitionChangeArray deletions)
{
	PartitionChangeArray overwrites = changes_of_kind(set, STEP_OVERWRITE);
	Commit overwrite = {COMMIT_OVERWRITE};
	CommitArray commits = {0};
	bool has_compacted = false;

	array_push_all(overwrites, deletions);
	array_each(step, set->steps)
	{
		overwrite.needs_count_check |= step->needs_count_check;
		has_compacted |= step->kind == STEP_COMPACT;
	}
	add_commits(&commits, overwrite, overwrites, batch_size(set));
	add_commits(&commits, (Commit){COMMIT_APPEND}, changes_of_kind(set, STEP_APPEND), 0);
	add_commits(&commits, (Commit){COMMIT_COMPACT}, changes_of_kind(set, STEP_COMPACT), 0);

	/*
	 * A compaction's snapshot has a DELETE entry for each old file, and that entry repeats the
	 * file's least and greatest key. To erase those keys too, a second snapshot leaves the entries
	 * out.
	 */
	if (has_compacted)
		array_push(commits, (Commit){COMMIT_COMPACT, .purges = true});
	array_each(step, set->steps)
		if (step->confirmed != NULL)
			array_push(commits, (Commit){COMMIT_APPEND, .confirms = step->confirmed});
	return commits;
}

static void
recheck_jobs(const WriteSet *set, const TableSnapshot *latest)
{
	Guard *guard = guard_advance(set->base->guard, latest);
	const TableSchema *before = set->base->schema;

	array_each(step, set->steps)
	{
		if (step->schema == NULL)
			continue;
		if (step->guarded != 0)
			refuse(guard_options_refusal(guard, before, step->schema));
		before = step->schema;
	}
}

/* Others may have stored data by the old options, or begun a job, since set_options() looked. */
static void
recheck_options(const WriteSet *set)
{
	const SnapshotRef *base = set->base;
	const TableSchema *schema = write_set_schema(base);
	const TableSnapshot *latest;

	if (schema == base->schema)
		return;
	if (base->snapshot == NULL)
	{
		require_still_empty(base->table);
		return;
	}
	latest = snapshot_latest(base->table);
	if (snapshots_are_same(latest, base->snapshot))
		return;
	require_options_keep_meaning(base->table, latest, base->schema, schema);
	recheck_jobs(set, latest);
}

static void
publish_schema_or_tag(const SnapshotRef *base, const Step *step, Publishing *publishing)
{
	if (step->schema != NULL)
		schema_publish(base->table, step->schema, &publishing->may_be_visible);
	else if (step->kind == STEP_TAG && step->tagged != NULL)
		tag_create(base->table, base->schema, step->tag, step->tagged, step->staged,
				   &publishing->tag_is_in_doubt);
}

/*
 * New tags come before the snapshots, so that they protect the old ones from an expiry; an abort
 * removes them with their steps' files. Deleting a tag cannot be taken back, and so comes last.
 */
void
publish_write_set(const WriteSet *set, Publishing *publishing)
{
	const SnapshotRef *base = set->base;
	const TableView *view = write_set_view(base, base->table, InvalidCommandId);
	CommitArray commits = plan_commits(set, write_deletion_vectors(set, view));

	if (published_context == NULL)
		published_context =
			AllocSetContextCreate(TopMemoryContext, "Paimon commits", ALLOCSET_SMALL_SIZES);
	published_is_outdated = true;

	recheck_options(set);
	array_each(step, set->steps)
	{
		staged_files_verify(step->staged, base->table->name);
		publish_schema_or_tag(base, step, publishing);
	}
	commit_publish(commit_prepare(view, commits), remember_snapshot, &publishing->may_be_visible);
	array_each(step, set->steps)
		if (step->kind == STEP_TAG && step->tagged == NULL)
		{
			publishing->may_be_visible = true;
			tag_delete(base->table, step->tag);
		}
}

#include "fdw/xact/publishing.h"

#include "action/modify/rivals.h"
#include "action/modify/room.h"
#include "action/postpone/fold.h"
#include "action/stored_meaning.h"
#include "commit/conflict.h"
#include "commit/schema_file.h"
#include "fdw/xact/deferred.h"
#include "fdw/xact/last_commits.h"
#include "fdw/xact/overwriting.h"
#include "fdw/xact/sequel.h"
#include "fdw/xact/superseded.h"
#include "table/catalog/tag.h"
#include "table/schema_builder.h"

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

/* What a change must do anew for each snapshot that it tries to build on. */
static void
review_change(Review *review)
{
	review_keys(review);
	review_room(review);
	review_pending_files(review);
	discard_superseded_in_review(review);
}

/* As Spark's commands name theirs. NULL if there is no word for it. */
static const char *
operation_name(const WriteSet *set)
{
	OperationSet done = 0;

	array_each(step, set->steps)
		if (step->kind != STEP_TAG && step->kind != STEP_PRELUDE)
			done |= ONLY(step->kind == STEP_APPEND && step->operation == OP_READ ? OP_INSERT
																				 : step->operation);
	if (set->step_counts[STEP_EMPTY] > 0 && set->step_counts[STEP_APPEND] > 0)
		return "OVERWRITE";
	if ((done & ONLY(OP_TRUNCATE)) != 0)
		return "TRUNCATE";
	if (done == ONLY(OP_DELETE))
		return "DELETE";
	if (done == ONLY(OP_UPDATE) && !set->base->schema->data_evolution)
		return "UPDATE";
	return done != ONLY(OP_INSERT) &&
				   (done & ~(ONLY(OP_INSERT) | ONLY(OP_UPDATE) | ONLY(OP_DELETE))) == 0
			   ? "MERGE"
			   : NULL;
}

/* It is one snapshot, unless it is an expiry that asks for batches. */
static PartitionChangeArray
publish_change(const WriteSet *set, Committer *committer, PartitionChangeArray changes,
			   Publishing *publishing)
{
	Commit commit = {
		set->step_counts[STEP_OVERWRITE] + set->step_counts[STEP_EMPTY] > 0 || has_deleted_rows(set)
			? COMMIT_OVERWRITE
			: COMMIT_APPEND,
		.operation = operation_name(set), .renews_marked_files = true, .review = review_change};
	int64 size = batch_size(set);
	PartitionChangeArray made = {0};

	array_each(step, set->steps)
		commit.needs_count_check |= step->needs_count_check;
	for (int start = 0; start < changes.count; start += commit.changes.count)
	{
		int left = changes.count - start;

		commit.changes =
			(PartitionChangeArray){changes.items + start, size > 0 ? (int) Min(size, left) : left};
		array_push_all(made, commit_publish(committer, commit, &publishing->may_be_visible));
	}
	return made;
}

/*
 * A compaction's snapshot has a DELETE entry for each old file, and that entry repeats the file's
 * least and greatest key. To erase those keys too, a second snapshot leaves the entries out.
 */
static void
publish_compaction(Committer *committer, PartitionChangeArray changes, Publishing *publishing)
{
	if (changes.count > 0)
		commit_publish(committer, (Commit){COMMIT_COMPACT, changes, .stands_alone = true},
					   &publishing->may_be_visible);
	commit_publish(committer, (Commit){COMMIT_COMPACT, .stands_alone = true, .purges = true},
				   &publishing->may_be_visible);
}

/* Returns what it has published of a change of rows. */
static PartitionChangeArray
publish_snapshots(WriteSet *set, Committer *committer, PartitionChangeArray deferred,
				  Publishing *publishing)
{
	PartitionChangeArray prelude = combine_steps(set, true, (PartitionChangeArray){0});
	PartitionChangeArray changes = combine_steps(set, false, deferred);
	PartitionChangeArray change = {0};
	PartitionChangeArray everything = {0};

	forget_overwritten_records(set, changes);
	if (prelude.count > 0)
		commit_publish_prelude(committer, prelude, &set->prelude_may_be_visible);
	array_each(step, set->steps)
		if (step->confirmed != NULL)
			commit_publish(committer, (Commit){COMMIT_APPEND, .confirms = step->confirmed},
						   &publishing->may_be_visible);
	if (set->step_counts[STEP_COMPACT] > 0)
		publish_compaction(committer, changes, publishing);
	else
		changes = change = publish_change(set, committer, changes, publishing);

	array_push_all(everything, prelude);
	array_push_all(everything, changes);
	discard_superseded_files(set, deferred, everything);
	return change;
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
publish_write_set(WriteSet *set, Publishing *publishing)
{
	const SnapshotRef *base = set->base;
	const TableView *view = write_set_view(base, base->table, InvalidCommandId);
	PartitionChangeArray deferred = write_deferred_files(set, view);
	Committer *committer = committer_create(view, remember_snapshot);
	PartitionChangeArray change;

	last_commits_begin();

	recheck_options(set);
	array_each(step, set->steps)
	{
		staged_files_verify(step->staged, base->table->name);
		publish_schema_or_tag(base, step, publishing);
	}
	change = publish_snapshots(set, committer, deferred, publishing);
	array_each(step, set->steps)
		if (step->kind == STEP_TAG && step->tagged == NULL)
		{
			publishing->may_be_visible = true;
			tag_delete(base->table, step->tag);
		}
	publish_sequel(committer, change);
}

#include "commit/commit.h"

#include "base/cleanup.h"
#include "commit/conflict.h"
#include "commit/manifest_merge.h"
#include "commit/next_snapshot.h"
#include "table/catalog/catalog.h"
#include "table/catalog/head.h"
#include "table/manifest/manifest_cache.h"
#include "table/manifest/manifest_reader.h"
#include "table/schema/options.h"
#include "table/schema_builder.h"

#define MAX_ATTEMPTS 20
#define FIRST_WAIT_MILLIS 2
#define MAX_WAIT_MILLIS 500

/* One try at the next snapshot id. */
typedef struct Attempt
{
	MemoryContext context;
	const TableSnapshot *parent;   /* NULL if the table has no snapshot */
	const TableSnapshot *reviewed; /* as in a Review */
	Commit commit;				   /* as reviewed and rebased */
	bool is_interlude; /* it is the reviewer's prelude, not the commit that was asked for */
	PartitionArray spared;
	const TableSchema *schema;	   /* to publish before the snapshot; or NULL */
	const TableSnapshot *snapshot; /* NULL if nothing is left to do */
	StagedFiles *staged;		   /* the manifests, and what the reviewer has written */
	bool may_be_visible;
	bool *commit_may_be_visible;
} Attempt;

static void
discard_unpublished_files(void *argument)
{
	const Attempt *attempt = argument;

	if (attempt->staged != NULL && !attempt->may_be_visible)
		staged_files_discard(attempt->staged);
}

/* An older identifier after the job's own newer one would make it commit that checkpoint twice. */
static bool
job_is_still_behind(Table *table, const TableSnapshot *latest, const ResumePoint *confirmed)
{
	ResumePointArray points = find_resume_points(table, latest);

	array_each(point, points)
		if (strcmp(point.user, confirmed->user) == 0 && point.identifier > confirmed->identifier)
			return false;
	return true;
}

static bool
has_work(Table *table, const TableSnapshot *latest, const Commit *commit)
{
	if (commit->confirms != NULL)
		return job_is_still_behind(table, latest, commit->confirms);
	if (commit->purges)
		return (latest != NULL && latest->statistics != NULL) ||
			   manifests_name_removed_files(manifest_cache_list(table, latest));
	return commit->changes.count > 0;
}

/*
 * Java compares bucket counts only when it opens a bucket that has files. As a side effect, this
 * option makes each of its commits compare them (FileStoreCommitImpl). It does no harm if our
 * snapshot fails after all. Returns NULL if the table has it already.
 */
static const TableSchema *
schema_with_count_check(const Table *stale, int64 latest_id)
{
	Table *table = table_copy(stale);
	const TableSchema *schema = table_schema(table, latest_id);

	return option_boolean(schema, OPTION_COMMIT_DISCARD_DUPLICATE_FILES)
			   ? NULL
			   : schema_with_flag(table, schema, OPTION_COMMIT_DISCARD_DUPLICATE_FILES);
}

static TableView
view_at(const TableView *base, const TableSnapshot *snapshot)
{
	return (TableView){.table = base->table,
					   .schema = base->schema,
					   .snapshot = snapshot,
					   .guard = guard_advance(base->guard, snapshot),
					   .addresses = address_book_create()};
}

static void
review_attempt(const Committer *committer, Attempt *attempt, TableView *latest)
{
	const TableView *base = &committer->base;
	Review review = {base, latest, attempt->reviewed, committer->user, .staged = attempt->staged};

	/*
	 * The reviewer must not take the files of another table for this one's, nor rewrite newer files
	 * without a column that has been added since.
	 */
	if (!snapshots_are_same(base->snapshot, latest->snapshot))
		latest->schema = require_same_table(base, latest->snapshot);
	array_each(change, attempt->commit.changes)
		array_push(review.changes, change_shallow_copy(change));
	attempt->commit.review(&review);

	attempt->is_interlude = review.prelude.count > 0;
	if (attempt->is_interlude)
		attempt->commit = (Commit){COMMIT_COMPACT, changes_combine(review.prelude)};
	else
	{
		attempt->commit.changes = (PartitionChangeArray){0};
		array_push_all(attempt->commit.changes, review.changes);
	}
}

static void
fill_attempt(const Committer *committer, Attempt *attempt, TableView latest)
{
	const TableView *base = &committer->base;
	Commit *commit = &attempt->commit;
	RebasedChanges rebased;
	FileMaker *maker;

	attempt->parent = latest.snapshot;
	attempt->staged = staged_files_create(base->table->catalog.storage);
	if (commit->review != NULL)
		review_attempt(committer, attempt, &latest);
	rebased = rebase_changes(attempt->is_interlude ? &latest : base, commit->changes, latest.guard);
	commit->changes = rebased.changes;
	attempt->spared = rebased.spared;
	if (!has_work(base->table, attempt->parent, commit))
		return;

	if (commit->needs_count_check)
		attempt->schema = schema_with_count_check(base->table, rebased.schema_id);
	maker = file_maker_create(base->table, base->schema, attempt->staged);
	maker->orc_manifests = manifests_are_orc(base->table, base->schema, attempt->parent);
	attempt->snapshot = next_snapshot_write(
		maker, commit, committer->user,
		attempt->schema != NULL ? attempt->schema->id : rebased.schema_id, latest.guard);
}

/*
 * It moves the view on to the latest snapshot. That outlasts the attempt, so that the next one need
 * only look at what has been committed since; else a busy job could win every race.
 */
static Attempt *
prepare_attempt(const Committer *committer, Commit commit, TableView *view, bool *may_be_visible)
{
	TableView latest = view_at(view, table_reread_snapshot(view->table));
	MemoryContext context = context_create("Paimon commit attempt");
	MemoryContext caller = MemoryContextSwitchTo(context);
	Attempt *attempt = palloc(sizeof(Attempt));

	*attempt = (Attempt){context, .reviewed = view->snapshot, .commit = commit,
						 .commit_may_be_visible = may_be_visible};
	on_context_reset(discard_unpublished_files, attempt);
	fill_attempt(committer, attempt, latest);
	MemoryContextSwitchTo(caller);
	*view = latest;
	return attempt;
}

static void
note_visibility(void *argument)
{
	const Attempt *attempt = argument;

	*attempt->commit_may_be_visible |= attempt->may_be_visible && !attempt->is_interlude;
}

/* Returns false if another writer took the schema's or the snapshot's id first. */
static bool
try_to_publish(const Committer *committer, Attempt *attempt)
{
	const Table *table = committer->base.table;
	MemoryContext caller = MemoryContextSwitchTo(attempt->context);
	bool schema_may_be_visible = false;

	CLEANUP_BEGIN(note_visibility, attempt);
	{
		if (attempt->schema == NULL ||
			table->catalog.methods->publish_schema(table, attempt->schema, &schema_may_be_visible))
			table->catalog.methods->publish_snapshot(table, committer->base.schema, attempt->parent,
													 attempt->snapshot, &attempt->may_be_visible);
	}
	CLEANUP_END();
	MemoryContextSwitchTo(caller);
	if (attempt->may_be_visible)
	{
		table_note_commit(table, attempt->snapshot->id);
		committer->report(table, attempt->snapshot);
	}
	return attempt->may_be_visible;
}

/* Returns the attempt that went out, or that found nothing to do. */
static const Attempt *
attempt_until_published(const Committer *committer, Commit commit, bool *may_be_visible)
{
	TableView view = committer->base;
	int wait_millis = FIRST_WAIT_MILLIS;

	for (int tries = 1;; tries++)
	{
		Attempt *attempt = prepare_attempt(committer, commit, &view, may_be_visible);
		bool is_done = attempt->snapshot == NULL || try_to_publish(committer, attempt);

		if (is_done && !attempt->is_interlude)
			return attempt;
		MemoryContextDelete(attempt->context);
		if (tries == MAX_ATTEMPTS)
			ereport(
				ERROR, errcode(ERRCODE_T_R_SERIALIZATION_FAILURE),
				errmsg(
					"could not commit to Paimon table \"%s\": other writers took the next snapshot id %d times",
					committer->base.table->name, MAX_ATTEMPTS),
				errhint("Run the transaction again."));
		if (is_done)
			continue;
		clock_sleep(wait_millis);
		wait_millis = Min(wait_millis * 2, MAX_WAIT_MILLIS);
	}
}

static void
report_spared(const TableView *base, PartitionArray spared)
{
	if (spared.count > 0)
		ereport(
			WARNING,
			errmsg_plural(
				"%d partition of Paimon table \"%s\" was updated meanwhile and did not expire",
				"%d partitions of Paimon table \"%s\" were updated meanwhile and did not expire",
				spared.count, spared.count, base->table->name),
			errdetail("The first is %s.", partition_describe(base->schema, spared.items[0])));
}

Committer *
committer_create(const TableView *view, SnapshotReporter report)
{
	Committer *committer = palloc(sizeof(Committer));

	*committer = (Committer){*view, random_uuid(), report};
	committer->base.own = (OwnChanges){0};
	committer->base.deleted = NULL;
	return committer;
}

Committer *
committer_at_latest(const Committer *committer)
{
	Committer *later = memcpy(palloc(sizeof(Committer)), committer, sizeof(Committer));
	TableView *base = &later->base;

	*base = view_at(&committer->base, table_reread_snapshot(committer->base.table));
	base->schema = base->guard->schema = require_same_table(&committer->base, base->snapshot);
	return later;
}

PartitionChangeArray
commit_publish(Committer *committer, Commit commit, bool *may_be_visible)
{
	const Attempt *attempt = attempt_until_published(committer, commit, may_be_visible);
	TableView *base = &committer->base;

	/* If nobody came in between, the table is just what the next commit was made from. */
	if (attempt->snapshot != NULL && snapshots_are_same(attempt->parent, base->snapshot))
		base->snapshot = attempt->snapshot;
	report_spared(base, attempt->spared);
	return attempt->commit.changes;
}

void
commit_publish_prelude(Committer *committer, PartitionChangeArray changes, bool *may_be_visible)
{
	const TableSnapshot *before = committer->base.snapshot;
	Overlay *overlay;

	changes = commit_publish(committer, (Commit){COMMIT_COMPACT, changes}, may_be_visible);
	if (committer->base.snapshot != before)
		return;
	overlay = overlay_create(committer->base.schema);
	array_each(change, changes)
		overlay_push(overlay, change, FirstCommandId);
	committer->base.own = overlay_before(overlay, InvalidCommandId);
}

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
	const TableSnapshot *parent; /* NULL if the table has no snapshot */
	PartitionArray spared;
	const TableSchema *schema;	   /* to publish before the snapshot; or NULL */
	const TableSnapshot *snapshot; /* NULL if nothing is left to do */
	StagedFiles *manifests;
	bool may_be_visible;
} Attempt;

struct PreparedCommit
{
	MemoryContext context;
	TableView base;
	CommitArray commits;
	int next;		  /* the first that is not published */
	Attempt *attempt; /* at that one */
	bool *may_be_visible;
};

static void
discard_unpublished_manifests(void *argument)
{
	const Attempt *attempt = argument;

	if (attempt->manifests != NULL && !attempt->may_be_visible)
		staged_files_discard(attempt->manifests);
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

/* Can it fail on its premises? The batches of an expiry cannot, and there may be very many. */
static bool
can_conflict(const Commit *commit)
{
	array_each(change, commit->changes)
		if (change->premise.if_overtaken == OVERTAKEN_FAILS)
			return true;
	return false;
}

/* A conflict that can be seen by now must not wait until part of the transaction is published. */
static void
check_later_commits(const PreparedCommit *prepared, Guard *guard)
{
	PartitionChangeArray earlier = {0};

	for (int i = 1; i < prepared->commits.count; i++)
	{
		array_push_all(earlier, prepared->commits.items[i - 1].changes);
		if (can_conflict(&prepared->commits.items[i]))
			(void) rebase_changes(&prepared->base, prepared->commits.items[i].changes, earlier,
								  guard);
	}
}

static void
fill_attempt(const PreparedCommit *prepared, Attempt *attempt)
{
	const TableView *base = &prepared->base;
	Commit commit = prepared->commits.items[prepared->next];
	RebasedChanges rebased;
	FileMaker *maker;
	Guard *guard;

	attempt->parent = table_reread_snapshot(base->table);
	guard = guard_advance(base->guard, attempt->parent);
	rebased = rebase_changes(base, commit.changes, (PartitionChangeArray){0}, guard);
	if (prepared->next == 0)
		check_later_commits(prepared, guard);
	commit.changes = rebased.changes;
	attempt->spared = rebased.spared;
	if (!has_work(base->table, attempt->parent, &commit))
		return;

	if (commit.needs_count_check)
		attempt->schema = schema_with_count_check(base->table, rebased.schema_id);
	attempt->manifests = staged_files_create(base->table->catalog.storage);
	maker = file_maker_create(base->table, base->schema, attempt->manifests);
	maker->orc_manifests = manifests_are_orc(base->table, base->schema, attempt->parent);
	attempt->snapshot = next_snapshot_write(
		maker, &commit, attempt->schema != NULL ? attempt->schema->id : rebased.schema_id, guard);
}

static void
prepare_attempt(PreparedCommit *prepared)
{
	MemoryContext caller = MemoryContextSwitchTo(prepared->context);
	MemoryContext context = context_create("Paimon commit attempt");

	MemoryContextSwitchTo(context);
	prepared->attempt = palloc0(sizeof(Attempt));
	prepared->attempt->context = context;
	on_context_reset(discard_unpublished_manifests, prepared->attempt);
	fill_attempt(prepared, prepared->attempt);
	MemoryContextSwitchTo(caller);
}

PreparedCommit *
commit_prepare(const TableView *base, CommitArray commits)
{
	PreparedCommit *prepared = palloc(sizeof(PreparedCommit));

	*prepared = (PreparedCommit){CurrentMemoryContext, *base, commits};
	if (commits.count > 0)
		prepare_attempt(prepared);
	return prepared;
}

static void
note_visibility(void *argument)
{
	const PreparedCommit *prepared = argument;

	*prepared->may_be_visible |= prepared->attempt->may_be_visible;
}

/* Returns false if another writer took the schema's or the snapshot's id first. */
static bool
try_to_publish(PreparedCommit *prepared)
{
	const Table *table = prepared->base.table;
	Attempt *attempt = prepared->attempt;
	MemoryContext caller = MemoryContextSwitchTo(attempt->context);
	bool schema_may_be_visible = false;

	CLEANUP_BEGIN(note_visibility, prepared);
	{
		if (attempt->schema == NULL ||
			table->catalog.methods->publish_schema(table, attempt->schema, &schema_may_be_visible))
			table->catalog.methods->publish_snapshot(table, prepared->base.schema, attempt->parent,
													 attempt->snapshot, &attempt->may_be_visible);
	}
	CLEANUP_END();
	MemoryContextSwitchTo(caller);
	return attempt->may_be_visible;
}

static void
publish_or_prepare_again(PreparedCommit *prepared)
{
	int wait_millis = FIRST_WAIT_MILLIS;

	for (int tries = 1; prepared->attempt->snapshot != NULL && !try_to_publish(prepared); tries++)
	{
		MemoryContextDelete(prepared->attempt->context);
		if (tries == MAX_ATTEMPTS)
			ereport(
				ERROR, errcode(ERRCODE_T_R_SERIALIZATION_FAILURE),
				errmsg(
					"could not commit to Paimon table \"%s\": other writers took the next snapshot id %d times",
					prepared->base.table->name, MAX_ATTEMPTS),
				errhint("Run the transaction again."));
		clock_sleep(wait_millis);
		wait_millis = Min(wait_millis * 2, MAX_WAIT_MILLIS);
		prepare_attempt(prepared);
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

void
commit_publish(PreparedCommit *prepared, SnapshotReporter report, bool *may_be_visible)
{
	TableView *base = &prepared->base;

	prepared->may_be_visible = may_be_visible;
	for (; prepared->next < prepared->commits.count; prepared->next++)
	{
		const TableSnapshot *snapshot;

		if (prepared->next > 0)
			prepare_attempt(prepared);
		publish_or_prepare_again(prepared);
		snapshot = prepared->attempt->snapshot;
		if (snapshot != NULL)
		{
			table_note_commit(base->table, snapshot->id);
			report(base->table, snapshot);

			/* If nobody came in between, the table is just what the next commit was made from. */
			if (snapshots_are_same(prepared->attempt->parent, base->snapshot))
				base->snapshot = snapshot;
		}
		report_spared(base, prepared->attempt->spared);
	}
}

#include "action/reclaim/orphans.h"

#include "action/reclaim/removal.h"
#include "base/progress.h"
#include "table/jobs/job_survey.h"
#include "table/manifest/file_names.h"

typedef struct OrphanSearch
{
	const Table *table;
	const TableSchema *schema;
	const OrphanRequest *request;
	Reachable *reachable;
	Removal *removal;
	MemoryContext file_context;
	int64 candidate_count;
	int64 pending_since; /* newer files may belong to an uncommitted checkpoint */
	const char *pending_job;
	int64 spared_count;
} OrphanSearch;

static void
consider_file(const StoredFile *file, void *argument)
{
	OrphanSearch *search = argument;
	MemoryContext caller = MemoryContextSwitchTo(search->file_context);

	if (file->modified_millis < search->request->older_than_millis &&
		is_paimon_file(search->schema, file->path + strlen(search->table->root) + 1))
	{
		reachable_propose(search->reachable,
						  (Candidate){TIER_LEAF, file->path, file->size, file->modified_millis},
						  NULL);
		search->candidate_count++;
	}
	MemoryContextSwitchTo(caller);
	MemoryContextReset(search->file_context);
	progress_expect(1);
	progress_advance(1);
}

static void
remove_orphan(const Candidate *orphan, void *argument)
{
	OrphanSearch *search = argument;
	MemoryContext caller;

	/*
	 * A checkpoint holds only data and index files. Manifests and temporary files are from commits.
	 */
	if (orphan->modified_millis >= search->pending_since &&
		strstr(orphan->path + strlen(search->table->root), "/manifest/") == NULL &&
		base_name(orphan->path)[0] != '.')
	{
		search->spared_count++;
		return;
	}
	caller = MemoryContextSwitchTo(search->file_context);
	search->request->report(orphan, search->request->argument);
	MemoryContextSwitchTo(caller);
	MemoryContextReset(search->file_context);
	if (!search->request->dry_run)
		removal_add(search->removal, orphan);
}

/*
 * A job commits the files of a checkpoint whenever it next can, which after a stop may be days
 * later, and does not look whether they are still there. A compaction may have begun such files
 * well before the job's last commit, so we allow an hour.
 */
static void
find_pending_files(OrphanSearch *search)
{
	BranchArray branches = branches_find(search->table);
	int64 now = clock_now_millis();

	search->pending_since = PG_INT64_MAX;
	array_each(branch, branches)
	{
		ResumePointArray commits =
			find_resume_points(branch.table, snapshot_latest_file(branch.table));

		array_each(commit, commits)
		{
			int64 since = commit.millis - JOB_RUNNING_MILLIS;

			if (since < search->pending_since && commit.millis > now - JOB_RESUMABLE_MILLIS)
			{
				search->pending_since = since;
				search->pending_job = commit.user;
			}
		}
	}
}

void
remove_orphans(Table *table, const TableSchema *schema, const OrphanRequest *request)
{
	OrphanSearch search = {table,
						   schema,
						   request,
						   reachable_create(table, schema, true),
						   removal_create(table, schema, true),
						   context_create("Paimon orphan")};

	reachable_mark(search.reachable, NO_ID, false);
	storage_walk(table->catalog.storage, origin_create(table->name, table->root), consider_file,
				 &search);

	/* Again, for what was committed, tagged or branched during all that. */
	reachable_mark(search.reachable, NO_ID, false);
	if (search.candidate_count > 0 &&
		table_last_id(table_on_branch(table, MAIN_BRANCH), "snapshot", SNAPSHOT_PREFIX) == NO_ID &&
		table_last_id(table, "snapshot", SNAPSHOT_PREFIX) == NO_ID)
		ereport(ERROR, errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
				errmsg("cannot remove orphan files of Paimon table \"%s\": it has no snapshot",
					   table->name),
				errdetail("If its snapshots were lost, all its data would look like orphans."),
				errhint("Call again after the table's first commit."));
	find_pending_files(&search);
	reachable_sweep(search.reachable, remove_orphan, &search);
	removal_flush(search.removal);
	if (search.spared_count > 0)
		ereport(
			NOTICE,
			errmsg_plural(
				INT64_FORMAT " unused file of Paimon table \"%s\" is kept for job \"%s\"",
				INT64_FORMAT " unused files of Paimon table \"%s\" are kept for job \"%s\"",
				search.spared_count, search.spared_count, table->name, search.pending_job),
			errdetail("They may belong to a checkpoint that it has yet to commit."),
			errhint(
				"Such a file goes once the job has committed an hour after it was written, or has not committed for 7 days."));
}

/*
 * A survey has two passes. The first walks back from a snapshot and notes the commits of streaming
 * jobs. It stops at a summary, at an earlier survey, or at the horizon, which is an hour ago for
 * most tables. The second replays those commits, oldest first, on the jobs known at that point, and
 * reads their manifests to see which partitions they touched.
 */
#include "table/jobs/job_survey.h"

#include "table/jobs/job_summary.h"
#include "table/jobs/snapshot_walk.h"
#include "table/manifest/manifest_reader.h"
#include "table/schema/options.h"

/* What a survey keeps of a streaming job's snapshot. */
typedef struct JobCommit
{
	const char *user;
	int64 snapshot_id;
	int64 identifier;
	int64 millis;
	int64 schema_id;
	const char *kind;
	ManifestListName delta;
	bool breaks_ties;
} JobCommit;

/*
 * Java's SortMergeReaderWithLoserTree has broken ties since release 2.1.0, which is also the first
 * to name itself in a snapshot.
 */
static bool
writer_breaks_ties(const TableSnapshot *snapshot)
{
	const char *version = json_string_value(json_object_get(snapshot->document, "writerVersion"));

	return version != NULL && strncmp(version, "java-", strlen("java-")) == 0;
}

static JobCommit
job_commit(const TableSnapshot *snapshot)
{
	return (JobCommit){pstrdup(snapshot->commit_user),
					   snapshot->id,
					   snapshot->commit_identifier,
					   snapshot->time_millis,
					   snapshot->schema_id,
					   pstrdup(snapshot->commit_kind),
					   {pstrdup(snapshot->delta.name), snapshot->delta.size},
					   writer_breaks_ties(snapshot)};
}

typedef struct Surveyor
{
	Table *table;
	MemoryContext context; /* of the result */
	int64 running_since;   /* an hour ago: older holds have lapsed */
	int64 horizon;		   /* older commits are not read; see find_horizon() */
	JobArray jobs;
	ArrayOf(JobCommit) commits; /* to replay, newest first */
} Surveyor;

/* Only the last week's schemas and the first are read, since a table can have thousands. */
static bool
once_lacked_deletion_vectors(Table *table, const TableSchema *schema, int64 now)
{
	while (schema->deletion_vectors && schema->id > 0)
	{
		int64 altered = member_integer_or(schema->document, "timeMillis", 0, schema->origin);

		CHECK_FOR_INTERRUPTS();
		schema = table_schema(table, altered > now - JOB_RESUMABLE_MILLIS ? schema->id - 1 : 0);
	}
	return !schema->deletion_vectors;
}

/*
 * A job that was running when an append table got deletion vectors ignores them until it is
 * submitted again, however long it is idle. So for such a table the last hour is not enough.
 */
static int64
find_horizon(Table *table, const TableSchema *schema, int64 now)
{
	return schema->deletion_vectors && !schema_has_primary_key(schema) &&
				   once_lacked_deletion_vectors(table, schema, now)
			   ? now - JOB_RESUMABLE_MILLIS
			   : now - JOB_RUNNING_MILLIS;
}

static Job *
provide_job(Surveyor *surveyor, const char *user)
{
	array_each(job, surveyor->jobs)
		if (user == NULL ? job->user == NULL : job->user != NULL && strcmp(job->user, user) == 0)
			return job;
	array_push(surveyor->jobs, job_create(user));
	return array_last(surveyor->jobs);
}

typedef void (*EntryVisitor)(const Surveyor *surveyor, Job *job, const ManifestEntry *entry,
							 const JobCommit *commit);

/*
 * Missing manifests are no error: Java may be expiring the snapshot, and then the last hour's
 * history has a gap in any case.
 */
static void
visit_entries(const Surveyor *surveyor, ManifestListName list, EntryVisitor visit, Job *job,
			  const JobCommit *commit)
{
	MemoryContext context = context_create("Paimon job's manifests");
	ManifestMetaArray manifests = {0};

	MemoryContextSwitchTo(context);
	manifest_list_read_if_present(surveyor->table, list, &manifests);
	for (int i = 0; i < manifests.count; i++)
	{
		ManifestReader *reader;

		MemoryContextSwitchTo(context);
		manifests_prefetch(surveyor->table, manifests, i);
		reader = manifest_open_if_present(surveyor->table, manifests.items[i]);
		MemoryContextSwitchTo(surveyor->context);
		for (const ManifestEntry *entry; reader != NULL && (entry = manifest_next(reader)) != NULL;)
			visit(surveyor, job, entry, commit);
	}
	MemoryContextSwitchTo(surveyor->context);
	MemoryContextDelete(context);
}

static bool
is_write_only(const TableSchema *schema)
{
	return option_boolean(schema, OPTION_WRITE_ONLY);
}

/*
 * A job whose files name a new schema has been submitted again. It keeps its commit user, but what
 * it did under the old options may no longer be true of it.
 */
static void
note_schema(const Surveyor *surveyor, Job *job, int64 schema_id)
{
	const TableSchema *schema;

	if (job->schema_id == schema_id)
		return;
	schema = table_schema(surveyor->table, schema_id);
	job->schema_id = schema_id;
	if (is_write_only(schema))
		job->has_compacted = false;
	if (schema->bucket_mode == BUCKETS_POSTPONED)
	{
		job->holds.count = 0;
		job->holds_by_partition = map_create();
	}
}

static void
note_committed_file(const Surveyor *surveyor, Job *job, const ManifestEntry *entry,
					const JobCommit *commit)
{
	if (strcmp(commit->kind, "APPEND") == 0)
	{
		job->has_written = true;
		if (entry->kind == ENTRY_ADD)
			note_schema(surveyor, job, entry->file.schema_id);
	}
	else if (entry->kind == ENTRY_ADD && entry->file.level == 0 && !job->has_written)
		job->schema_id = entry->file.schema_id; /* a higher level's file may just have moved */

	/* A job that writes to the postponed bucket reads nothing of the partition. */
	if (entry->bucket != POSTPONED_BUCKET)
		job_add_hold(
			job, (Hold){hold_partition(entry->partition), commit->millis, job->checkpoint_count});
}

static void
begin_checkpoint(Job *job)
{
	job->checkpoint_count++;
	memmove(job->append_ids + 1, job->append_ids, sizeof(job->append_ids) - sizeof(int64));
	job->append_ids[0] = NO_APPEND;
}

static void
replay(Surveyor *surveyor, const JobCommit *commit)
{
	Job *job = provide_job(surveyor, commit->user);
	bool compacts = strcmp(commit->kind, "COMPACT") == 0;

	if (job->schema_id == NO_ID)
		job->schema_id = commit->schema_id;
	if (job->last_identifier != commit->identifier)
		begin_checkpoint(job);
	if (strcmp(commit->kind, "APPEND") == 0)
		job->append_ids[0] = commit->snapshot_id;
	job->last_identifier = commit->identifier;
	job->last_snapshot_id = commit->snapshot_id;
	job->last_millis = commit->millis;
	job->breaks_ties = commit->breaks_ties;
	job->has_compacted |= compacts;

	/* Other kinds of commit, such as dropping a partition, open no bucket. */
	if (compacts || strcmp(commit->kind, "APPEND") == 0)
		visit_entries(surveyor, commit->delta, note_committed_file, job, commit);
}

static void
replay_commits(Surveyor *surveyor, int64 after_id)
{
	MemoryContext fetching = context_create("Paimon jobs' manifest lists");
	const JobCommit *commits = surveyor->commits.items;
	int count = surveyor->commits.count;

	while (count > 0 && commits[count - 1].snapshot_id <= after_id)
		count--;
	for (; count > 0; count -= MANIFESTS_IN_FLIGHT)
	{
		int end = Max(count - MANIFESTS_IN_FLIGHT, 0);

		MemoryContextSwitchTo(fetching);
		for (int i = count - 1; i >= end; i--)
			manifest_prefetch(surveyor->table, commits[i].delta.name, commits[i].delta.size);
		MemoryContextSwitchTo(surveyor->context);
		for (int i = count - 1; i >= end; i--)
			replay(surveyor, &commits[i]);
		MemoryContextReset(fetching);
	}
	MemoryContextDelete(fetching);
}

/* Puts a file of the last hour down to the unknown writer. */
static void
note_unexplained_file(const Surveyor *surveyor, Job *job, const ManifestEntry *entry,
					  const JobCommit *unused)
{
	int64 created = entry->file.creation_time;

	/*
	 * A creation time is a wall clock reading. No zone is a day off, so older files need no
	 * converting.
	 */
	if (entry->kind != ENTRY_ADD || entry->bucket == POSTPONED_BUCKET ||
		created < surveyor->running_since - MILLIS_PER_DAY)
		return;
	created = zone_instant_of_wall_clock(surveyor->table->catalog.writer_zone,
										 Min(created, surveyor->running_since + MILLIS_PER_DAY));
	if (created <= surveyor->running_since)
		return;
	if (created >= job->last_millis)
	{
		job->last_millis = created;
		job->schema_id = entry->file.schema_id;
	}
	job->has_written = true;
	job->has_compacted |= entry->file.level > 0 || entry->file.source == SOURCE_COMPACT ||
						  !is_write_only(table_schema(surveyor->table, entry->file.schema_id));
	job_add_hold(job, (Hold){hold_partition(entry->partition), created});
}

/*
 * The walk has met an expired snapshot before the horizon. Returns the id up to which the summary
 * that expire_snapshots left stands in for the history, or NO_ID. Without that summary, any file of
 * the last hour in the earliest snapshot's base may be a job's.
 */
static int64
bridge_gap(Surveyor *surveyor, int64 latest_id, const JobCommit *earliest, ManifestListName base)
{
	int64 summarized_id = job_summary_load(surveyor->table, &surveyor->jobs);
	Job *job;

	if (summarized_id != NO_ID && summarized_id <= latest_id)
		return summarized_id;
	surveyor->jobs.count = 0;
	if (earliest->millis <= surveyor->running_since)
		return NO_ID;
	job = provide_job(surveyor, NULL);
	job->append_ids[0] = NO_ID;
	visit_entries(surveyor, base, note_unexplained_file, job, NULL);

	/* A writer's zone that is set wrong must not put a file after its commit. */
	job->last_millis = Min(job->last_millis, earliest->millis);
	array_each(hold, job->holds)
		hold->millis = Min(hold->millis, earliest->millis);
	return NO_ID;
}

/*
 * A copy without the jobs and holds that have lapsed. Past the hour, a job stays only if it began
 * without deletion vectors, and only until the horizon.
 */
static JobArray
running_jobs(const Surveyor *surveyor, JobArray jobs)
{
	JobArray running = {0};

	array_each(job, jobs)
	{
		Job *copy;

		if (job->last_millis <= surveyor->running_since &&
			(job->user == NULL || job->last_millis <= surveyor->horizon ||
			 table_schema(surveyor->table, job->schema_id)->deletion_vectors))
			continue;
		copy = palloc(sizeof(Job));
		*copy = *job;
		copy->recent_appends = NULL;
		memset(&copy->holds, 0, sizeof(copy->holds));
		copy->holds_by_partition = map_create();
		array_each(hold, job->holds)
			if (hold->millis > surveyor->running_since)
				job_add_hold(copy, *hold);
		array_push(running, copy);
	}
	return running;
}

/*
 * Can the walk stop at this snapshot's summary? One from before the table had deletion vectors
 * lists only the jobs of its last hour, so it serves only if no older snapshot is left.
 */
static bool
has_best_summary(const Surveyor *surveyor, const TableSnapshot *snapshot)
{
	Table *table = surveyor->table;

	return snapshot->job_summary != NULL &&
		   (surveyor->horizon == surveyor->running_since ||
			table_schema(table, snapshot->schema_id)->deletion_vectors ||
			!storage_exists(table->catalog.storage, snapshot_file(table, snapshot->id - 1)));
}

/* The first pass. Returns the id up to which the commits that it noted need no replay, or NO_ID. */
static int64
walk_history(Surveyor *surveyor, const TableSnapshot *snapshot, const JobSurvey *earlier)
{
	SnapshotWalk walk = snapshot_walk_begin(surveyor->table, snapshot);
	int64 known_id = NO_ID;

	while (snapshot != NULL && snapshot->time_millis > surveyor->horizon &&
		   !snapshot_begins_branch(surveyor->table, snapshot))
	{
		JobCommit commit;
		ManifestListName base;

		if (earlier != NULL && snapshots_are_same(snapshot, earlier->snapshot))
		{
			surveyor->jobs = running_jobs(surveyor, earlier->jobs);
			break;
		}
		if (has_best_summary(surveyor, snapshot) &&
			job_summary_read(surveyor->table, snapshot, &surveyor->jobs))
			break;
		commit = job_commit(snapshot);
		base = (ManifestListName){pstrdup(snapshot->base.name), snapshot->base.size};

		/* A snapshot that we made in a job's name does not show that the job is running. */
		if (commit.identifier != BATCH_COMMIT_IDENTIFIER &&
			snapshot->confirmed_millis == NULL_INTEGER)
			array_push(surveyor->commits, commit);
		snapshot = snapshot_walk_next(&walk);
		if (snapshot == NULL && commit.snapshot_id > 1)
			known_id = bridge_gap(surveyor, walk.first_id, &commit, base);
	}
	snapshot_walk_end(&walk);
	return known_id;
}

const JobSurvey *
survey_jobs(Table *table, const TableSchema *schema, const TableSnapshot *snapshot,
			const JobSurvey *earlier)
{
	int64 now = clock_now_millis();
	Surveyor surveyor = {table, CurrentMemoryContext, now - JOB_RUNNING_MILLIS};
	JobSurvey *survey = palloc0(sizeof(JobSurvey));

	if (snapshot == NULL)
		return survey;
	surveyor.horizon = find_horizon(table, schema, now);
	replay_commits(&surveyor, walk_history(&surveyor, snapshot, earlier));
	*survey = (JobSurvey){snapshot, running_jobs(&surveyor, surveyor.jobs)};
	return survey;
}

/*
 * A survey walks back from a snapshot until it finds a summary or leaves the last hour, and then
 * replays the jobs' commits from there.
 */
#include "table/jobs/job_survey.h"

#include "table/jobs/job_summary.h"
#include "table/manifest/manifest_reader.h"
#include "table/schema/options.h"

#define SNAPSHOTS_IN_FLIGHT 16

/* Yields a table's snapshots from one backwards. Each lasts until the next is asked for. */
typedef struct Walk
{
	const Table *table;
	MemoryContext context;
	int64 first_id;
	int64 next_id;
	int64 fetched_to; /* the lowest id that has been asked for */
} Walk;

static Walk
walk_from(const Table *table, const TableSnapshot *snapshot)
{
	return (Walk){table, context_create("Paimon snapshot walk"), snapshot->id, snapshot->id - 1,
				  snapshot->id};
}

/* Most walks are short, so it fetches further ahead the further it has come. */
static const TableSnapshot *
walk_back(Walk *walk)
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

/* A branch begins with a copy of a snapshot, whose job goes on committing to the main branch. */
static bool
begins_branch(const Table *table, const TableSnapshot *snapshot)
{
	return strcmp(table->branch_root, table->root) != 0 &&
		   !storage_exists(table->catalog.storage, snapshot_file(table, snapshot->id - 1)) &&
		   snapshots_are_same(snapshot,
							  snapshot_read(table_on_branch(table, MAIN_BRANCH), snapshot->id));
}

/* One job's snapshots, as a walk meets them. */
typedef struct Trail
{
	ResumePoint point;
	int64 previous_id; /* the last snapshot of the checkpoint before; or NO_ID */
	bool is_confirmed;
	bool has_compacted;
} Trail;

static Trail *
begin_trail(const TableSnapshot *newest)
{
	Trail *trail = palloc0(sizeof(Trail));

	trail->is_confirmed = newest->confirmed_millis != NULL_INTEGER;
	trail->point = (ResumePoint){
		pstrdup(newest->commit_user), newest->commit_identifier,
		trail->is_confirmed ? newest->confirmed_millis : newest->time_millis, newest->id};
	trail->previous_id = NO_ID;
	return trail;
}

static void
extend_trail(Trail *trail, const TableSnapshot *snapshot)
{
	if (trail->previous_id == NO_ID && snapshot->commit_identifier != trail->point.identifier)
		trail->previous_id = snapshot->id;
	trail->point.has_written |=
		strcmp(snapshot->commit_kind, "APPEND") == 0 && snapshot->delta_records != 0;
	trail->has_compacted |= strcmp(snapshot->commit_kind, "COMPACT") == 0;
}

ResumePointArray
find_resume_points(const Table *table, const TableSnapshot *latest)
{
	int64 since = clock_now_millis() - JOB_RESUMABLE_MILLIS;
	ResumePointArray points = {0};
	ArrayOf(Trail *) trails = {0};
	Map *by_user = map_create();
	JobRoles roles;
	Walk walk;

	if (latest == NULL)
		return points;
	walk = walk_from(table, latest);
	for (const TableSnapshot *snapshot = latest; snapshot != NULL && snapshot->time_millis > since;
		 snapshot = walk_back(&walk))
	{
		Trail *trail = map_get(by_user, bytes_of_string(snapshot->commit_user));

		if (snapshot->commit_identifier == BATCH_COMMIT_IDENTIFIER ||
			begins_branch(table, snapshot))
			continue;
		if (trail == NULL)
		{
			trail = begin_trail(snapshot);
			array_push(trails, trail);
			map_put(by_user, bytes_of_string(trail->point.user), trail);
		}
		extend_trail(trail, snapshot);
	}
	MemoryContextDelete(walk.context);

	if (trails.count == 0)
		return points;
	roles = job_roles_load(table);
	array_each(trail, trails)
	{
		ResumePoint point = trail->point;

		point.has_written |= string_array_find(roles.writers, point.user) >= 0;
		point.only_compacts =
			!point.has_written && !trail->is_confirmed &&
			(trail->has_compacted || string_array_find(roles.compactors, point.user) >= 0);

		/* A compactor also reads the table as a stream, from where it was at its checkpoint. */
		if (point.only_compacts)
			point.first_needed_id =
				trail->previous_id != NO_ID ? trail->previous_id : walk.next_id + 1;
		array_push(points, point);
	}
	return points;
}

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
} JobCommit;

static JobCommit
job_commit(const TableSnapshot *snapshot)
{
	return (JobCommit){pstrdup(snapshot->commit_user),
					   snapshot->id,
					   snapshot->commit_identifier,
					   snapshot->time_millis,
					   snapshot->schema_id,
					   pstrdup(snapshot->commit_kind),
					   {pstrdup(snapshot->delta.name), snapshot->delta.size}};
}

typedef struct Surveyor
{
	Table *table;
	MemoryContext context; /* of the result */
	int64 running_since;   /* holds from before this have lapsed */
	int64 horizon;		   /* and so have jobs from before this */
	JobArray jobs;
	ArrayOf(JobCommit) commits; /* to replay, newest first */
} Surveyor;

/* Only the last week's schemas and the first are read, since a table can have thousands. */
static bool
once_lacked_vectors(Table *table, const TableSchema *schema, int64 now)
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
 * A job that was running when vectors were switched on ignores them until it is submitted again,
 * however long it is idle, then or later. So for such a table the last hour is not enough.
 */
static int64
find_horizon(Table *table, const TableSchema *schema, int64 now)
{
	return schema->deletion_vectors && !schema_has_primary_key(schema) &&
				   once_lacked_vectors(table, schema, now)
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

/* Java's expiration may be taking the files away. The last hour is then no longer whole anyway. */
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

/* A job that is submitted again keeps its user, and opens its buckets anew. */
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
		job->schema_id = entry->file.schema_id; /* at other levels a file may only have moved */
	if (entry->bucket != POSTPONED_BUCKET)
		job_add_hold(
			job, (Hold){hold_partition(entry->partition), commit->millis, job->checkpoint_count});
}

static void
replay(Surveyor *surveyor, const JobCommit *commit)
{
	Job *job = provide_job(surveyor, commit->user);
	bool compacts = strcmp(commit->kind, "COMPACT") == 0;

	if (job->schema_id == NO_ID)
		job->schema_id = commit->schema_id;
	job->checkpoint_count += job->last_identifier != commit->identifier;
	job->last_identifier = commit->identifier;
	job->last_snapshot_id = commit->snapshot_id;
	job->last_millis = commit->millis;
	job->has_compacted |= compacts;

	/* A job that drops a partition does not open it. */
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

static void
note_unexplained_file(const Surveyor *surveyor, Job *job, const ManifestEntry *entry,
					  const JobCommit *unused)
{
	int64 created = entry->file.creation_time;

	/* No zone is a day off, and this spares converting each old file's time. */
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
 * Snapshots since the horizon have expired. Returns the id up to which a summary stands in for
 * them. Without one, any file that they added in the last hour may be a job's.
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
	visit_entries(surveyor, base, note_unexplained_file, job, NULL);

	/* A writer's zone that is set wrong must not put a file after its commit. */
	job->last_millis = Min(job->last_millis, earliest->millis);
	array_each(hold, job->holds)
		hold->millis = Min(hold->millis, earliest->millis);
	return NO_ID;
}

/* A copy without what has lapsed. */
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
		memset(&copy->holds, 0, sizeof(copy->holds));
		copy->holds_by_partition = map_create();
		array_each(hold, job->holds)
			if (hold->millis > surveyor->running_since)
				job_add_hold(copy, *hold);
		array_push(running, copy);
	}
	return running;
}

/* One from before the vectors has only its last hour's jobs, so it serves only as a last resort. */
static bool
has_best_summary(const Surveyor *surveyor, const TableSnapshot *snapshot)
{
	Table *table = surveyor->table;

	return snapshot->job_summary != NULL &&
		   (surveyor->horizon == surveyor->running_since ||
			table_schema(table, snapshot->schema_id)->deletion_vectors ||
			!storage_exists(table->catalog.storage, snapshot_file(table, snapshot->id - 1)));
}

/* Finds the jobs to start from and the commits since. Returns the id up to which those are known.
 */
static int64
walk_history(Surveyor *surveyor, const TableSnapshot *snapshot, const JobSurvey *earlier)
{
	Walk walk = walk_from(surveyor->table, snapshot);
	int64 known_id = NO_ID;

	while (snapshot != NULL && snapshot->time_millis > surveyor->horizon &&
		   !begins_branch(surveyor->table, snapshot))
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
		if (commit.identifier != BATCH_COMMIT_IDENTIFIER &&
			snapshot->confirmed_millis == NULL_INTEGER)
			array_push(surveyor->commits, commit);
		snapshot = walk_back(&walk);
		if (snapshot == NULL && commit.snapshot_id > 1)
			known_id = bridge_gap(surveyor, walk.first_id, &commit, base);
	}
	MemoryContextDelete(walk.context);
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

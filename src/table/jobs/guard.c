/*
 * Works out what each job is doing in a partition, asks hazard.h about it, and words the refusal.
 */
#include "table/jobs/guard.h"

#include "table/jobs/hazard.h"
#include "table/schema/options.h"

Guard *
guard_create(Table *table, const TableSchema *schema, const TableSnapshot *snapshot)
{
	Guard *guard = palloc(sizeof(Guard));

	*guard = (Guard){CurrentMemoryContext, table, schema, snapshot};
	return guard;
}

Guard *
guard_advance(const Guard *guard, const TableSnapshot *snapshot)
{
	Guard *later = guard_create(guard->table, guard->schema, snapshot);

	later->declared = guard->declared;
	later->earlier = guard->survey != NULL ? guard->survey : guard->earlier;
	later->is_at_commit = true;
	return later;
}

JobArray
guard_jobs(Guard *guard)
{
	if (guard->survey == NULL)
	{
		MemoryContext caller = MemoryContextSwitchTo(guard->context);

		guard->survey = survey_jobs(guard->table, guard->schema, guard->snapshot, guard->earlier);
		MemoryContextSwitchTo(caller);
	}
	return guard->survey->jobs;
}

static const TableSchema *
job_schema(const Guard *guard, const Job *job)
{
	return table_schema(guard->table, job->schema_id);
}

/*
 * That a job has not compacted yet proves nothing: by default it waits until a bucket has five
 * sorted runs. So it is write-only just if it was submitted with that option.
 */
JobKind
job_kind(const Guard *guard, const Job *job)
{
	if (!job->has_written)
		return JOB_COMPACTOR;
	return !job->has_compacted && option_boolean(job_schema(guard, job), OPTION_WRITE_ONLY)
			   ? JOB_WRITE_ONLY
			   : JOB_COMPACTING;
}

const char *
job_kind_name(JobKind kind)
{
	static const char *const names[] = {[JOB_COMPACTOR] = "compactor",
										[JOB_WRITE_ONLY] = "write-only",
										[JOB_COMPACTING] = "compacting"};

	Assert(kind != JOB_NONE);
	return names[kind];
}

static Presence
presence_of(const Guard *guard, const Job *job, const PartitionState *partition)
{
	const TableSchema *schema = job_schema(guard, job);
	const Hold *hold = partition != NULL ? job_find_hold(job, partition->row) : NULL;

	/* Only a job that has compacted and never written is taken for a dedicated compactor. */
	bool may_write = job->has_written || !job->has_compacted;
	bool holds = hold != NULL || (partition == NULL && job->holds.count > 0) ||
				 (may_write && indexes_all_keys(schema));
	int count = partition != NULL ? partition_bucket_count(partition) : NO_BUCKET_COUNT;
	bool hashes = may_write && schema->bucket_mode == BUCKETS_FIXED;

	/* At its commit an append may not know the partition's files, and it would then look new. */
	bool is_new = count == NO_BUCKET_COUNT && !guard->is_at_commit;

	return (Presence){.schema = schema,
					  .may_compact = job_kind(guard, job) != JOB_WRITE_ONLY,
					  .holds = holds,
					  .writes = holds && may_write,
					  .looks_up = holds && job->has_compacted &&
								  (compacts_by_lookup(schema) || compacts_by_lookup(guard->schema)),
					  .is_open = hold != NULL && job_is_open_in(job, partition->row),
					  .miscounts_old = hashes && count > 0 && count != schema->bucket_count,
					  .miscounts_new =
						  hashes && is_new && guard->schema->bucket_count != schema->bucket_count};
}

/*
 * The declared job holds every partition, unless it only adds files to the postponed bucket, which
 * it does without reading any. It never counts as having a partition open, or none could ever
 * expire.
 */
static Presence
declared_presence(const Guard *guard)
{
	bool compacts = guard->declared == JOB_COMPACTING;
	bool holds = compacts || guard->schema->bucket_mode != BUCKETS_POSTPONED;

	return (Presence){.schema = guard->schema,
					  .may_compact = compacts,
					  .holds = holds,
					  .writes = holds,
					  .looks_up = compacts && compacts_by_lookup(guard->schema)};
}

static void
join_company(Company *company, const TableSchema *schema, Presence job)
{
	company->kind = Max(company->kind, role_in_partition(schema, job));
	company->has_writer |= job.writes;
}

Company
guard_company(Guard *guard, Bytes partition, bool jobs_are_stopped)
{
	Company company = {JOB_NONE};
	JobArray jobs;

	if (jobs_are_stopped)
		return company;
	jobs = guard_jobs(guard);
	array_each(job, jobs)
	{
		Presence presence = presence_of(guard, job, &(PartitionState){.row = partition});

		join_company(&company, guard->schema, presence);
		company.has_old_release |= presence.holds && !job->breaks_ties;
	}
	if (guard->declared != JOB_NONE)
		join_company(&company, guard->schema, declared_presence(guard));
	return company;
}

/* The job is NULL if it is the declared one. */
static const Refusal *
describe_refusal(const Guard *guard, const Hazard *hazard, const Job *job,
				 const PartitionState *partition)
{
	const char *part = "";
	const char *remedy = hazard->remedy;
	const char *evidence;

	if (hazard->is_per_partition && guard->schema->partition_keys.count > 0)
		part = partition != NULL ? psprintf("%s of ", partition_describe(guard->schema, partition))
								 : "the busy partitions of ";
	if (job == NULL)
		evidence = "The foreign table's option \"java_writers\" declares such a job.";
	else if (job->user == NULL)
	{
		evidence =
			"Files were written within the last hour, perhaps by such a job, and their snapshots have expired.";
		remedy = psprintf(
			"Wait until those files are an hour old. Or see to it that no job is running, and %s.",
			hazard->waiver);
	}
	else
		evidence = psprintf("Job \"%s\" committed snapshot " INT64_FORMAT ".", job->user,
							job->last_snapshot_id);
	return refusal_create(
		ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE,
		psprintf("cannot %s %sPaimon table \"%s\" while a streaming job may be writing it",
				 hazard->action, part, guard->table->name),
		psprintf("%s %s", evidence, hazard->harm), remedy);
}

const Refusal *
guard_refusal(Guard *guard, TableOperation operation, const PartitionState *partition)
{
	const Hazard *hazard;
	JobArray jobs;

	if (!can_be_hazardous(guard->schema, operation))
		return NULL;

	/* Backwards, so that the message names a job if it can. The unknown writer comes first. */
	jobs = guard_jobs(guard);
	for (int i = jobs.count - 1; i >= 0; i--)
	{
		hazard =
			find_hazard(guard->schema, operation, presence_of(guard, jobs.items[i], partition));
		if (hazard != NULL)
			return describe_refusal(guard, hazard, jobs.items[i], partition);
	}
	if (guard->declared == JOB_NONE)
		return NULL;
	hazard = find_hazard(guard->schema, operation, declared_presence(guard));
	return hazard != NULL ? describe_refusal(guard, hazard, NULL, partition) : NULL;
}

OperationSet
guard_require(Guard *guard, TableOperation operation, const PartitionState *partition,
			  bool jobs_are_stopped)
{
	if (jobs_are_stopped)
		return 0;
	refuse(guard_refusal(guard, operation, partition));
	return ONLY(operation);
}

void
guard_require_again(Guard *guard, OperationSet guarded, const PartitionState *partition)
{
	for (int operation = 0; guarded >> operation != 0; operation++)
		if ((guarded & ONLY(operation)) != 0)
			refuse(guard_refusal(guard, operation, partition));
}

static const Refusal *
option_refusal(const Guard *guard, const Job *job, const TableSchema *before,
			   const TableSchema *after)
{
	const Hazard *hazard =
		find_option_hazard(job != NULL ? job_schema(guard, job) : guard->schema, before, after);

	return hazard != NULL ? describe_refusal(guard, hazard, job, NULL) : NULL;
}

const Refusal *
guard_options_refusal(Guard *guard, const TableSchema *before, const TableSchema *after)
{
	const Refusal *refusal = NULL;
	JobArray jobs;

	if (find_option_hazard(before, before, after) == NULL)
		return NULL;
	jobs = guard_jobs(guard);
	for (int i = jobs.count - 1; i >= 0 && refusal == NULL; i--)
		refusal = option_refusal(guard, jobs.items[i], before, after);
	return refusal == NULL && guard->declared != JOB_NONE
			   ? option_refusal(guard, NULL, before, after)
			   : refusal;
}

bool
guard_sees_open_buckets(Guard *guard, const PartitionState *partition)
{
	JobArray jobs = guard_jobs(guard);

	array_each(job, jobs)
		if (presence_of(guard, job, partition).is_open)
			return true;
	return false;
}

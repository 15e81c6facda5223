/*
 * A job reads a bucket when it opens it, and sees no other commit while it writes there
 * (AbstractFileStoreWrite). Its commit notices only that a file which it removes is gone, and then
 * it restarts with no harm done. What is refused here is what it would not notice.
 */
#include "table/jobs/guard.h"

#include "table/schema/options.h"

/* A job closes a bucket at the second checkpoint that brings it nothing; we allow one more. */
#define CHECKPOINTS_TO_CLOSE 3

#define FORCE "pass force => true"
#define SETTING "set paimon_fdw.jobs_are_stopped"
#define STOP_AND(waiver)                                                                           \
	"Stop the job with a savepoint, " waiver " for the change, and then resume the job."
#define RESUBMIT_OR(waiver)                                                                                 \
	"Stop the job with a savepoint, submit it again, and let it commit a row. While it is stopped, " waiver \
	"."
#define OTHER_COUNT                                                                                \
	"It goes by another bucket count, so a row for the partition would double a key or fail the job."
#define IGNORED_VECTORS                                                                            \
	"It began before they were switched on, so its compaction would bring deleted rows back."

/* Why a change and a job do not go together. */
typedef struct Hazard
{
	const char *action;
	const char *harm;
	const char *waiver; /* how the user vouches that no job is running */
	const char *remedy;
	bool is_per_partition;
} Hazard;

static const Hazard numbering = {
	.action = "change rows by key in",
	.harm = "It numbers its records without seeing ours, so either side's changes could be lost.",
	.waiver = SETTING,
	.remedy = STOP_AND(SETTING),
	.is_per_partition = true,
};

static const Hazard unlogged_rows = {
	.action = "change rows by key in",
	.harm =
		"It writes the changelog only of its own records, so streaming readers would miss ours.",
	.waiver = SETTING,
	.remedy =
		"Stop the job with a savepoint, " SETTING
		" for the change, compact the partition with Flink or Spark, and then resume the job.",
};

static const Hazard unknown_vectors = {
	.action = "use deletion vectors in",
	.harm = IGNORED_VECTORS,
	.waiver = SETTING,
	.remedy = RESUBMIT_OR(SETTING),
};

static const Hazard unknown_restored_vectors = {
	.action = "restore deletion vectors in",
	.harm = IGNORED_VECTORS,
	.waiver = FORCE,
	.remedy = RESUBMIT_OR(FORCE),
};

static const Hazard replaced_files = {
	.action = "compact",
	.harm =
		"It would go on looking keys up in the replaced files, so keys could appear twice and changes be lost.",
	.waiver = FORCE,
	.remedy = STOP_AND(
		FORCE) " Or set the table's option write-only, submit the job again, and let it commit a row.",
	.is_per_partition = true,
};

static const Hazard dropped_files = {
	.action = "drop",
	.harm = "It would go on looking keys up in the dropped files, and bring their values back.",
	.waiver = FORCE,
	.remedy = STOP_AND(FORCE),
	.is_per_partition = true,
};

static const Hazard dropped_hashes = {
	.action = "drop",
	.harm =
		"It would not record the buckets of the keys that it knows, so they could appear twice.",
	.waiver = FORCE,
	.remedy = STOP_AND(FORCE),
	.is_per_partition = true,
};

static const Hazard restored_files = {
	.action = "restore",
	.harm = "It would not see the restored files, so keys could appear twice and changes be lost.",
	.waiver = FORCE,
	.remedy = STOP_AND(FORCE),
	.is_per_partition = true,
};

static const Hazard merged_with_expired = {
	.action = "expire",
	.harm = "It would merge a late row with the expired one.",
	.waiver = SETTING,
	.remedy =
		"Call again when the job has committed three checkpoints without that partition, or after an hour.",
	.is_per_partition = true,
};

static const Hazard indexed_expired_keys = {
	.action = "expire",
	.harm =
		"It remembers each key's partition, and would drop a new row of an expired key or put it back there.",
	.waiver = SETTING,
	.remedy = STOP_AND(SETTING),
	.is_per_partition = true,
};

static const Hazard old_bucket_count = {
	.action = "rescale",
	.harm = "It would go on with the old bucket count, so keys would appear twice.",
	.waiver = FORCE,
	.remedy =
		"Stop the job with a savepoint, set the option bucket to the new count or to -2, rescale with force => true, and submit the job again.",
};

static const Hazard created_with_other_count = {
	.action = "create",
	.harm = OTHER_COUNT,
	.waiver = SETTING,
	.remedy = RESUBMIT_OR(SETTING),
	.is_per_partition = true,
};

static const Hazard restored_with_other_count = {
	.action = "restore",
	.harm = OTHER_COUNT,
	.waiver = FORCE,
	.remedy =
		"Stop the job with a savepoint, restore and rescale the partition with force => true, and submit the job again.",
	.is_per_partition = true,
};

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

	later->earlier = guard->survey;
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

/* A plain table's first compaction waits for five runs, so only the option rules one out. */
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

/* A job on such a table indexes every key when it starts (GlobalIndexAssigner). */
static bool
indexes_all_keys(const TableSchema *schema)
{
	return schema->bucket_mode == BUCKETS_DYNAMIC && keys_span_partitions(schema);
}

static bool
logs_when_compacting(const TableSchema *schema)
{
	return option_is(schema, OPTION_CHANGELOG_PRODUCER, "lookup") ||
		   option_is(schema, OPTION_CHANGELOG_PRODUCER, "full-compaction");
}

/* What matters of one job to a change of one partition. */
typedef struct Presence
{
	const TableSchema *schema; /* the job's */
	bool may_compact;
	bool holds;	 /* the partition */
	bool writes; /* rows, there */

	/*
	 * There, by lookup. A job that has yet to compact begins with its own level 0, and so does
	 * notice that its files are gone.
	 */
	bool looks_up;
	bool is_open; /* it has been there in its last few checkpoints */

	/* Anywhere. It compacts only where it writes, and the table then has no other compactor. */
	bool compacts_own_rows;

	/* It would hash a row with another count than the partition has, or than a new one gets. */
	bool miscounts_old;
	bool miscounts_new;
} Presence;

static Presence
presence_of(const Guard *guard, const Job *job, const PartitionState *partition)
{
	const TableSchema *schema = job_schema(guard, job);
	const Hold *hold = partition != NULL ? job_find_hold(job, partition->row) : NULL;
	bool may_write = job->has_written || !job->has_compacted;
	bool holds = hold != NULL || (partition == NULL && job->holds.count > 0) ||
				 (may_write && indexes_all_keys(schema));
	int count = partition != NULL ? partition_bucket_count(partition) : NO_BUCKET_COUNT;
	bool hashes = may_write && schema->bucket_mode == BUCKETS_FIXED;

	/* By its commit, an append has forgotten the files that it saw. */
	bool is_new = count == NO_BUCKET_COUNT && !guard->is_at_commit;

	return (Presence){
		.schema = schema,
		.may_compact = job_kind(guard, job) != JOB_WRITE_ONLY,
		.holds = holds,
		.writes = holds && may_write,
		.looks_up = holds && job->has_compacted &&
					(compacts_by_lookup(schema) || compacts_by_lookup(guard->schema)),
		.is_open = hold != NULL && hold->checkpoint > job->checkpoint_count - CHECKPOINTS_TO_CLOSE,
		.compacts_own_rows = job->has_written && job->has_compacted,
		.miscounts_old = hashes && count > 0 && count != schema->bucket_count,
		.miscounts_new = hashes && is_new && guard->schema->bucket_count != schema->bucket_count};
}

/* It is never taken to have an old partition open, or none could expire. */
static Presence
declared_presence(const Guard *guard)
{
	bool compacts = guard->declared == JOB_COMPACTING;
	bool holds = compacts || guard->schema->bucket_mode != BUCKETS_POSTPONED;

	return (Presence){.schema = guard->schema,
					  .may_compact = compacts,
					  .holds = holds,
					  .writes = holds,
					  .looks_up = compacts && compacts_by_lookup(guard->schema),
					  .compacts_own_rows = compacts};
}

static const Hazard *
find_hazard(const TableSchema *schema, TableOperation operation, Presence job)
{
	bool has_key = schema_has_primary_key(schema);
	bool ignores_vectors =
		schema->deletion_vectors && !job.schema->deletion_vectors && job.may_compact;

	switch (operation)
	{
		case OP_INSERT:
		case OP_UPDATE:
		case OP_DELETE:
			if (operation == OP_INSERT && job.miscounts_new)
				return &created_with_other_count;
			if (!has_key)
				return operation != OP_INSERT && ignores_vectors ? &unknown_vectors : NULL;
			if (job.compacts_own_rows && logs_when_compacting(schema))
				return &unlogged_rows;
			return job.writes && !option_boolean(schema, OPTION_SEQUENCE_SNAPSHOT_ORDERING)
					   ? &numbering
					   : NULL;
		case OP_COMPACT:
		case OP_MATERIALIZE:
			return job.looks_up ? &replaced_files : NULL;
		case OP_DROP_PARTITION:
			if (job.looks_up)
				return &dropped_files;
			return job.writes && schema->bucket_mode == BUCKETS_DYNAMIC ? &dropped_hashes : NULL;
		case OP_RESTORE_PARTITION:
			if (job.miscounts_old)
				return &restored_with_other_count;
			if (!has_key)
				return ignores_vectors ? &unknown_restored_vectors : NULL;
			return job.holds ? &restored_files : NULL;
		case OP_EXPIRE_PARTITIONS:
			/* Only deduplicate lets a key move to the partition of its new row. */
			if (job.writes && indexes_all_keys(schema) && schema->engine != ENGINE_DEDUPLICATE)
				return &indexed_expired_keys;
			return job.looks_up && job.is_open &&
						   (schema->engine != ENGINE_DEDUPLICATE ||
							option_is_set(schema, OPTION_SEQUENCE_FIELD))
					   ? &merged_with_expired
					   : NULL;
		case OP_RESCALE:
			/* One late row for the partition would be enough. A pending file has no count. */
			return job.holds || job.schema->bucket_mode != BUCKETS_POSTPONED ? &old_bucket_count
																			 : NULL;
		default:
			return NULL;
	}
}

/* Are the jobs' commits worth reading? */
static bool
can_be_hazardous(const TableSchema *schema, TableOperation operation)
{
	static const TableSchema older_schema = {0};
	Presence worst = {&older_schema, true, true, true, compacts_by_lookup(schema), true, true};

	/* A job may still compact by an option that the table has lost. */
	worst.looks_up |= schema_has_primary_key(schema) && schema->id > 0;
	worst.miscounts_old = schema->bucket_mode == BUCKETS_FIXED;
	worst.miscounts_new = schema->bucket_mode == BUCKETS_FIXED && schema->id > 0;
	if (!schema_has_primary_key(schema) && schema->id == 0)
		worst.schema = schema;
	return find_hazard(schema, operation, worst) != NULL;
}

/* job is NULL for the declared one. */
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

	/* Backwards, so that a job with a name comes before the files whose writer is unknown. */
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

/* Unless the option is for one column, and the job does not have that. */
static bool
merges_by(const TableSchema *job, TableOptionId id, const char *key)
{
	if (job->engine != ENGINE_AGGREGATION && job->engine != ENGINE_PARTIAL_UPDATE)
		return false;
	if (id == OPTION_FIELDS_DEFAULT_AGGREGATE_FUNCTION || id == OPTION_FIELDS_SEQUENCE_GROUP)
		return true;
	array_each(field, job->fields)
		if (strcmp(field_option_key(field, id), key) == 0)
			return true;
	return false;
}

/* Would a job that keeps its own value write what readers misread or miss? */
static bool
must_follow_option(const TableSchema *job, const TableSchema *after, const char *key)
{
	const TableOption *option = table_option_find(key);
	TableOptionId id = (TableOptionId) (option - table_options);

	if ((option->describes & STORED_PARTITION_FOLDERS) != 0)
		return after->partition_keys.count > 0;
	if (!schema_has_primary_key(after))
		return false;
	if (id == OPTION_BUCKET)
		return job->bucket_mode == BUCKETS_POSTPONED;
	if (id == OPTION_CHANGELOG_PRODUCER || id == OPTION_IGNORE_DELETE ||
		(option->describes & (STORED_RECORD_ORDER | STORED_VECTORS)) != 0)
		return true;
	return (option->describes & (STORED_COLUMN_MERGING | STORED_RETRACTIONS)) != 0 &&
		   merges_by(job, id, key);
}

/* The key of such an option that is being changed; or NULL. */
static const char *
changed_writer_option(const TableSchema *job, const TableSchema *before, const TableSchema *after)
{
	StringArray changed = differing_option_keys(before, after);
	StringArray unlike_job = differing_option_keys(job, after);

	array_each(key, changed)
		if (string_array_find(unlike_job, key) >= 0 && must_follow_option(job, after, key))
			return key;
	return NULL;
}

static const Refusal *
option_refusal(const Guard *guard, const Job *job, const TableSchema *before,
			   const TableSchema *after)
{
	const char *key =
		changed_writer_option(job != NULL ? job_schema(guard, job) : guard->schema, before, after);
	Hazard hazard = {
		psprintf("change option \"%s\" of", key != NULL ? key : ""),
		"It would go on with the old value, and readers would misread or miss what it writes.",
		SETTING,
		"Stop the job with a savepoint, " SETTING
		" for the change, and then submit the job again."};

	return key != NULL ? describe_refusal(guard, &hazard, job, NULL) : NULL;
}

const Refusal *
guard_options_refusal(Guard *guard, const TableSchema *before, const TableSchema *after)
{
	const Refusal *refusal = NULL;
	JobArray jobs;

	if (changed_writer_option(before, before, after) == NULL)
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

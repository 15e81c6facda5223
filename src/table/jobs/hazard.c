#include "table/jobs/hazard.h"

#include "table/schema/options.h"

#define FORCE "pass force => true"
#define SETTING SET_JOBS_ARE_STOPPED
#define STOP_AND(waiver)                                                                           \
	"Stop the job with a savepoint, " waiver " for the change, and then resume the job."
#define RESUBMIT_OR(waiver)                                                                                 \
	"Stop the job with a savepoint, submit it again, and let it commit a row. While it is stopped, " waiver \
	"."
#define STOP_OR_WRITE_ONLY                                                                         \
	STOP_AND(SETTING)                                                                              \
	" Or leave all compaction to paimon.compact(): set the table's option write-only, submit the job again, and let it commit a row."
#define OTHER_COUNT                                                                                \
	"It goes by another bucket count, so a row for the partition would double a key or fail the job."
#define IGNORED_DELETION_VECTORS                                                                   \
	"It began before they were switched on, so its compaction would bring deleted rows back."

static const Hazard outlived_deletes = {
	.action = "insert or update rows in",
	.harm = "It compacts without seeing our rows, so one that it deletes later could come back.",
	.waiver = SETTING,
	.remedy = STOP_OR_WRITE_ONLY,
	.is_per_partition = true,
};

static const Hazard unmerged_records = {
	.action = "change rows by key in",
	.harm =
		"It compacts without seeing our records, so they could be merged or logged out of order.",
	.waiver = SETTING,
	.remedy = STOP_OR_WRITE_ONLY,
	.is_per_partition = true,
};

#define NO_RECORD_FOR_CHANGE                                                                       \
	"The merge engine has no record for this change, so we would replace files that the job goes on compacting."

static const Hazard replaced_rows = {
	.action = "replace rows in",
	.harm = NO_RECORD_FOR_CHANGE,
	.waiver = SETTING,
	.remedy = STOP_OR_WRITE_ONLY,
	.is_per_partition = true,
};

/* The setting would hide the job that feeds the compactor too, so that must stop as well. */
static const Hazard replaced_rows_of_compactor = {
	.action = "replace rows in",
	.harm = NO_RECORD_FOR_CHANGE,
	.waiver = SETTING,
	.remedy =
		"Stop that compactor and every job that writes the table with savepoints, " SETTING
		" for the change, and then resume them. Or stop only the compactor, call paimon.compact() in its place, and wait an hour.",
	.is_per_partition = true,
};

#define KEEP_TO_STORED_KEYS                                                                                               \
	"Change only keys that the table has, and leave them in their partitions. Or stop the job with a savepoint, " SETTING \
	" for the change, and then resume the job."

static const Hazard unseen_hashes = {
	.action = "add keys to",
	.harm = "It picks dynamic buckets without seeing our choice, so a key could appear twice.",
	.waiver = SETTING,
	.remedy = KEEP_TO_STORED_KEYS,
	.is_per_partition = true,
};

static const Hazard unseen_places = {
	.action = "add or move keys in",
	.harm =
		"It read each key's partition when it started, so a key could appear twice and keep it from starting again.",
	.waiver = SETTING,
	.remedy = KEEP_TO_STORED_KEYS,
};

static const Hazard unknown_deletion_vectors = {
	.action = "use deletion vectors in",
	.harm = IGNORED_DELETION_VECTORS,
	.waiver = SETTING,
	.remedy = RESUBMIT_OR(SETTING),
};

static const Hazard unknown_restored_deletion_vectors = {
	.action = "restore deletion vectors in",
	.harm = IGNORED_DELETION_VECTORS,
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

static const Hazard overwritten_keys = {
	.action = "overwrite",
	.harm =
		"It would go on with what it knows of the old keys, so keys could appear twice and changes be lost.",
	.waiver = SETTING,
	.remedy = STOP_AND(SETTING),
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

bool
indexes_all_keys(const TableSchema *schema)
{
	return schema->bucket_mode == BUCKETS_DYNAMIC && keys_span_partitions(schema);
}

/* Without initial-buckets, each of a job's assigners would have a bucket of its own. */
bool
has_one_dynamic_bucket(const TableSchema *schema)
{
	return schema->bucket_mode == BUCKETS_DYNAMIC && !keys_span_partitions(schema) &&
		   option_integer(schema, OPTION_DYNAMIC_BUCKET_MAX_BUCKETS) == 1 &&
		   option_integer(schema, OPTION_DYNAMIC_BUCKET_INITIAL_BUCKETS) == 1;
}

bool
newest_record_decides(const TableSchema *schema)
{
	return schema->engine == ENGINE_DEDUPLICATE && !compacts_by_lookup(schema) &&
		   !changelog_needs_compaction(schema);
}

/*
 * Java does not let a writer compact under snapshot ordering, and one of postponed buckets cannot.
 * So whatever seems to do both there is a writer and a compactor.
 */
JobKind
role_in_partition(const TableSchema *schema, Presence job)
{
	if (!job.holds)
		return JOB_NONE;
	if (!job.may_compact)
		return JOB_WRITE_ONLY;
	return job.writes && job.schema->bucket_mode != BUCKETS_POSTPONED &&
				   !option_boolean(schema, OPTION_SEQUENCE_SNAPSHOT_ORDERING)
			   ? JOB_COMPACTING
			   : JOB_COMPACTOR;
}

/*
 * A job that compacts drops a delete once it knows of no older record of the key (Java's
 * MergeTreeCompactManager). A record of ours that it cannot see then comes to light, which is
 * harmless only if that is a delete too.
 */
static const Hazard *
find_record_hazard(const TableSchema *schema, TableOperation operation, Presence job)
{
	if (role_in_partition(schema, job) != JOB_COMPACTING)
		return NULL;
	if (!newest_record_decides(schema) || !newest_record_decides(job.schema))
		return &unmerged_records;
	return operation == OP_DELETE || option_boolean(job.schema, OPTION_IGNORE_DELETE)
			   ? NULL
			   : &outlived_deletes;
}

const Hazard *
find_hazard(const TableSchema *schema, TableOperation operation, Presence job)
{
	bool has_key = schema_has_primary_key(schema);
	bool ignores_deletion_vectors =
		schema->deletion_vectors && !job.schema->deletion_vectors && job.may_compact;

	switch (operation)
	{
		case OP_INSERT:
		case OP_UPDATE:
		case OP_DELETE:
			if (operation == OP_INSERT && job.miscounts_new)
				return &created_with_other_count;

			/* Other append tables have their files rewritten instead, which a job notices. */
			if (!has_key)
				return operation == OP_DELETE && schema->data_evolution && ignores_deletion_vectors
						   ? &unknown_deletion_vectors
						   : NULL;
			return find_record_hazard(schema, operation, job);
		case OP_PLACE_KEYS:
			if (schema->bucket_mode != BUCKETS_DYNAMIC || !job.writes ||
				(has_one_dynamic_bucket(schema) && has_one_dynamic_bucket(job.schema)))
				return NULL;
			return indexes_all_keys(schema) ? &unseen_places : &unseen_hashes;
		case OP_DELETE_WHERE:
			return ignores_deletion_vectors ? &unknown_deletion_vectors : NULL;
		case OP_REPLACE_ROWS:
			if (role_in_partition(schema, job) == JOB_COMPACTOR)
				return &replaced_rows_of_compactor;
			return role_in_partition(schema, job) == JOB_COMPACTING ? &replaced_rows : NULL;
		case OP_COMPACT:
		case OP_MATERIALIZE:
			return job.looks_up ? &replaced_files : NULL;
		case OP_DROP_PARTITION:
			if (job.looks_up)
				return &dropped_files;
			return job.writes && schema->bucket_mode == BUCKETS_DYNAMIC ? &dropped_hashes : NULL;
		case OP_TRUNCATE:
			if (job.miscounts_new)
				return &created_with_other_count;

			/* Any other job finds its files gone when it next compacts, and restarts. */
			return job.looks_up || (job.holds && (schema->bucket_mode == BUCKETS_DYNAMIC ||
												  compacts_by_lookup(schema)))
					   ? &overwritten_keys
					   : NULL;
		case OP_RESTORE_PARTITION:
			if (job.miscounts_old)
				return &restored_with_other_count;
			if (!has_key)
				return ignores_deletion_vectors ? &unknown_restored_deletion_vectors : NULL;
			return job.holds ? &restored_files : NULL;
		case OP_EXPIRE_PARTITIONS:
			/*
			 * Only deduplicate lets a key move to the partition of its new row. With another
			 * engine, Java's GlobalIndexAssigner keeps the key in the partition that it remembers.
			 */
			if (job.writes && indexes_all_keys(schema) && schema->engine != ENGINE_DEDUPLICATE)
				return &indexed_expired_keys;

			/* Where a late row simply replaces the old one, finding that does no harm. */
			return job.looks_up && job.is_open &&
						   (schema->engine != ENGINE_DEDUPLICATE ||
							option_is_set(schema, OPTION_SEQUENCE_FIELD))
					   ? &merged_with_expired
					   : NULL;
		case OP_RESCALE:
			/*
			 * One late row would be enough, so a job counts even if it does not hold the partition.
			 * The exception writes postponed buckets, whose files belong to no bucket count yet.
			 */
			return job.holds || job.schema->bucket_mode != BUCKETS_POSTPONED ? &old_bucket_count
																			 : NULL;
		default:
			return NULL;
	}
}

/* Tries the worst job that the table could have. */
bool
can_be_hazardous(const TableSchema *schema, TableOperation operation)
{
	static const TableSchema older_schema = {0};
	Presence worst = {.schema = &older_schema,
					  .may_compact = true,
					  .holds = true,
					  .writes = true,
					  .looks_up = compacts_by_lookup(schema),
					  .is_open = true};

	/* A write by key must know of the jobs in any case, to number its records. */
	if (schema_has_primary_key(schema) &&
		(operation == OP_INSERT || operation == OP_UPDATE || operation == OP_DELETE))
		return true;

	/* Once a table has been altered, a job may compact by lookup under an option that is gone. */
	worst.looks_up |= schema_has_primary_key(schema) && schema->id > 0;
	worst.miscounts_old = schema->bucket_mode == BUCKETS_FIXED;
	worst.miscounts_new = schema->bucket_mode == BUCKETS_FIXED && schema->id > 0;
	if (!schema_has_primary_key(schema) && schema->id == 0)
		worst.schema = schema;
	return find_hazard(schema, operation, worst) != NULL;
}

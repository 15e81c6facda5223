/* The options that cannot change under a job, which keeps those that it was submitted with. */
#include "table/jobs/hazard.h"

#include "table/schema/options.h"

/* Does the job merge records by this option? Not if it is for a column that the job lacks. */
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
		(option->describes & (STORED_RECORD_ORDER | STORED_DELETION_VECTORS)) != 0)
		return true;
	return (option->describes & (STORED_COLUMN_MERGING | STORED_RETRACTIONS)) != 0 &&
		   merges_by(job, id, key);
}

/* The key of such an option that is changing to a value other than the job's; or NULL. */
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

const Hazard *
find_option_hazard(const TableSchema *job, const TableSchema *before, const TableSchema *after)
{
	const char *key = changed_writer_option(job, before, after);
	Hazard *hazard;

	if (key == NULL)
		return NULL;
	hazard = palloc(sizeof(Hazard));
	*hazard = (Hazard){
		.action = psprintf("change option \"%s\" of", key),
		.harm =
			"It would go on with the old value, and readers would misread or miss what it writes.",
		.waiver = SET_JOBS_ARE_STOPPED,
		.remedy = "Stop the job with a savepoint, " SET_JOBS_ARE_STOPPED
				  " for the change, and then submit the job again.",
	};
	return hazard;
}

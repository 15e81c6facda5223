#include "table/jobs/job_summary.h"

#define MAX_SUMMARY_HOLDS 5000

static const Origin *
summary_file(const Table *table)
{
	return table_file(table, table->branch_root, "jobs", "LATEST");
}

static json_t *
job_document(const Job *job)
{
	json_t *holds = document_build("[]");
	json_t *appends = document_build("[]");

	for (int i = 0; i < CHECKPOINTS_TO_CLOSE; i++)
		document_append(appends,
						document_build("{sI}", "snapshot", (json_int_t) job->append_ids[i]));
	array_each(hold, job->holds)
		document_append(holds,
						document_build("[III]", (json_int_t) hold->partition,
									   (json_int_t) hold->millis, (json_int_t) hold->checkpoint));
	return document_build(
		"{ss? sI sI sI sI sI sb sb sb sO sO}", "user", job->user, "snapshot",
		(json_int_t) job->last_snapshot_id, "identifier", (json_int_t) job->last_identifier,
		"millis", (json_int_t) job->last_millis, "checkpoints", (json_int_t) job->checkpoint_count,
		"schema", (json_int_t) job->schema_id, "written", job->has_written, "compacted",
		job->has_compacted, "ties", job->breaks_ties, "appends", appends, "holds", holds);
}

const char *
job_summary_text(const TableSnapshot *snapshot, JobArray jobs)
{
	json_t *list = document_build("[]");
	int64 hold_count = 0;

	array_each(job, jobs)
	{
		hold_count += job->holds.count;
		if (hold_count > MAX_SUMMARY_HOLDS)
			return NULL;
		document_append(list, job_document(job));
	}
	return (const char *) bytes_copy(
			   document_text(document_build("{sI ss sO}", "snapshot", (json_int_t) snapshot->id,
											"delta", snapshot->delta.name, "jobs", list),
							 false))
		.data;
}

static Job *
parse_job(const json_t *json, const Origin *origin)
{
	Job *job = job_create(member_string_or_null(json, "user", origin));
	const json_t *holds = member_of_type(json, "holds", JSON_ARRAY, origin);

	job->last_snapshot_id = member_integer(json, "snapshot", origin);
	job->last_identifier = member_integer(json, "identifier", origin);
	job->last_millis = member_integer(json, "millis", origin);
	job->checkpoint_count = member_integer(json, "checkpoints", origin);
	job->schema_id = member_integer(json, "schema", origin);
	job->has_written = json_is_true(json_object_get(json, "written"));
	job->has_compacted = json_is_true(json_object_get(json, "compacted"));
	job->breaks_ties = json_is_true(json_object_get(json, "ties"));
	if (job->checkpoint_count < 0 || job->checkpoint_count > PG_INT32_MAX || job->schema_id < 0)
		fail_damaged(origin, "its summary of streaming jobs has a number that is out of range");
	for (int i = 0; i < CHECKPOINTS_TO_CLOSE; i++)
		job->append_ids[i] = member_integer_or(json_array_get(json_object_get(json, "appends"), i),
											   "snapshot", NO_ID, origin);
	for (size_t i = 0; i < json_array_size(holds); i++)
	{
		json_int_t partition, millis, checkpoint;

		if (json_unpack(json_array_get(holds, i), "[III]", &partition, &millis, &checkpoint) != 0)
			fail_damaged(origin, "its summary of streaming jobs has a malformed partition");
		job_add_hold(job, (Hold){(uint32) partition, millis, checkpoint});
	}
	return job;
}

/*
 * Returns false unless the summary is of this very snapshot. Java copies properties into some of
 * its own snapshots, and after a rollback an id is used again, so the name of the delta must match
 * too.
 */
static bool
parse_summary(const json_t *json, const TableSnapshot *snapshot, const Origin *origin,
			  JobArray *jobs)
{
	const json_t *list = member_of_type(json, "jobs", JSON_ARRAY, origin);

	if (snapshot == NULL || member_integer(json, "snapshot", origin) != snapshot->id ||
		strcmp(member_string(json, "delta", origin), snapshot->delta.name) != 0)
		return false;
	for (size_t i = 0; i < json_array_size(list); i++)
		array_push(*jobs, parse_job(json_array_get(list, i), origin));
	return true;
}

bool
job_summary_read(const Table *table, const TableSnapshot *snapshot, JobArray *jobs)
{
	const Origin *origin = snapshot_file(table, snapshot->id);

	return snapshot->job_summary != NULL &&
		   parse_summary(document_parse(bytes_of_string(snapshot->job_summary), origin), snapshot,
						 origin, jobs);
}

void
job_summary_save(const Table *table, const TableSnapshot *snapshot, JobArray jobs)
{
	const char *text = job_summary_text(snapshot, jobs);

	if (text != NULL)
		storage_replace(table->catalog.storage, summary_file(table), bytes_of_string(text));
}

int64
job_summary_load(const Table *table, JobArray *jobs)
{
	const Origin *origin = summary_file(table);
	Bytes text = storage_read(table->catalog.storage, origin, true);
	const json_t *json;
	int64 id;

	if (text.data == NULL)
		return NO_ID;
	json = document_parse(text, origin);
	id = member_integer(json, "snapshot", origin);
	return parse_summary(json, snapshot_read(table, id), origin, jobs) ? id : NO_ID;
}

#include "write/bucket/overwrite.h"

#include "base/settings.h"
#include "table/jobs/floor.h"
#include "table/schema/options.h"
#include "write/file/bucket_target.h"

void
require_overwritten(const TableView *view, Bytes partition)
{
	const TableSchema *schema = view->schema;

	if (!own_changes_overwrite(view->own, partition))
		ereport(
			ERROR, errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
			errmsg(
				"cannot write to %s of Paimon table \"%s\" in a transaction that drops other partitions",
				partition_describe(schema, partition_create(schema, partition, schema->origin)),
				view->table->name),
			errdetail("Streaming readers would skip the snapshot, and so miss the new rows."),
			errhint("Drop that partition first, or write to it in another transaction."));
}

void
require_overwritable(const TableView *view, const PartitionState *stored, Premise *premise)
{
	if (stored->files.count > 0)
		require_overwritten(view, stored->row);
	premise->conditions |= PREMISE_PARTITION_UNCHANGED;
}

/* Java's MergeTreeCompactTask leaves a large file of the top level alone if no other overlaps it.
 */
static bool
full_compaction_takes_a_file(const TableSchema *schema, const PartitionState *stored, int64 bucket)
{
	bool has_small = false;
	bool has_large = false;

	array_each(entry, stored->files)
	{
		if (entry->bucket != bucket)
			continue;
		if (entry->file.level < top_level(schema))
			return true;
		if (data_file_is_small(schema, entry->file.size))
			has_small = true;
		else
			has_large = true;
	}
	return has_small && !has_large;
}

/*
 * A job that has the bucket open compacts it without our rows, and so drops a later delete of one.
 * That is harmless only if its commit then fails, on an old file that is gone.
 */
void
require_overwrite_noticed(const TableView *view, const PartitionState *stored, int64 bucket)
{
	Company company = guard_company(view->guard, stored->row, settings.jobs_are_stopped);

	if (leaves_compaction_to_us(company) || view->schema->bucket_mode == BUCKETS_POSTPONED ||
		full_compaction_takes_a_file(view->schema, stored, bucket) ||
		(company.kind == JOB_COMPACTING && bucket_floor(view->guard, stored, bucket) == NO_FLOOR))
		return;
	ereport(
		ERROR, errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
		errmsg(
			"cannot overwrite %s of Paimon table \"%s\" while a streaming job may be compacting it",
			partition_describe(view->schema, stored), view->table->name),
		errdetail(
			"Bucket " INT64_FORMAT
			" has no file that the job is sure to miss. It would go on without the new rows, so one that is deleted later could come back.",
			bucket),
		errhint(
			"Stop the table's jobs with savepoints, set paimon_fdw.jobs_are_stopped for the change, and then resume them."));
}

/*
 * Only the transaction's last merge may drop a retraction, and only that passes a key's lone record
 * through the engine where Java's lookup would.
 */
bool
fills_bucket_at_once(const TableView *view, const PartitionState *partition, int bucket)
{
	const TableSchema *schema = view->schema;

	if (!view->is_overwrite || option_is_set(schema, OPTION_ROWKIND_FIELD) ||
		(hides_level_zero(schema) && schema->engine != ENGINE_DEDUPLICATE &&
		 schema->engine != ENGINE_FIRST_ROW))
		return false;
	array_each(entry, partition->files)
		if (entry->bucket == bucket)
			return false;
	return true;
}

DataWriter *
overwrite_open(FileMaker *maker, Bytes partition, int64 bucket, int64 bucket_count)
{
	return data_writer_create(maker,
							  (BucketTarget){.partition = partition,
											 .bucket = (int) bucket,
											 .total_buckets = (int) bucket_count,
											 .level = top_level(maker->schema),
											 .name_prefix = data_file_prefix(maker->schema),
											 .memory_limit = maintenance_memory_limit() / 2});
}

/* A job that found only negative numbers in the bucket counts on from those. */
int64
overwrite_sequence(const TableView *view, const PartitionState *stored, int64 bucket)
{
	Company company = guard_company(view->guard, stored->row, settings.jobs_are_stopped);
	int64 floor = company.has_writer ? bucket_floor(view->guard, stored, bucket) : NO_FLOOR;

	return Min(floor, EMPTY_BUCKET_SEQUENCE);
}

void
overwrite_drain(DataWriter *writer, const TableSchema *schema, BatchSource *rows, int64 number)
{
	const Value sequence = {.integer = number};
	static const Value kind = {.integer = ROW_INSERT};

	for (Batch *batch; (batch = rows->next(rows)) != NULL;)
	{
		batch_replace_column(batch, schema->fields.count,
							 vector_of_constant(LAYOUT_INTEGER, &sequence));
		batch_replace_column(batch, schema->fields.count + 1,
							 vector_of_constant(LAYOUT_INTEGER, &kind));
		data_writer_append(writer, batch, &batch->selection);
	}
}

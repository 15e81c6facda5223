/* When a rescale is safe. No metadata proves that a Java writer has stopped, so this goes by
 * traces. */
#include "action/rescale.h"

#include "action/writer_traces.h"
#include "table/bucket.h"
#include "table/features.h"

void
require_rescalable(const TableSchema *schema)
{
	if (schema->bucket_mode == BUCKETS_DYNAMIC || schema->bucket_mode == BUCKETS_UNAWARE)
		ereport(
			ERROR, errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
			errmsg("cannot rescale Paimon table \"%s\": its option \"bucket\" is -1",
				   schema->origin->table),
			schema->bucket_mode == BUCKETS_DYNAMIC
				? errdetail("A table with dynamic buckets adds them by itself.")
				: errdetail("The table's rows are not divided into buckets."),
			errhint("Only a table with a fixed or postponed number of buckets can be rescaled."));
	require_data_writable(schema);
	bucket_function_require(schema);
}

bool
needs_rescale(const PartitionState *partition, RescaleRequest request)
{
	int count = partition_bucket_count(partition);

	return count != NO_BUCKET_COUNT && (count != request.bucket_count || request.force);
}

static void
require_no_streaming_job(const TableView *view)
{
	const TableSnapshot *snapshot = recent_streaming_snapshot(view, NULL);

	if (snapshot != NULL)
		ereport(
			ERROR, errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
			errmsg("cannot rescale Paimon table \"%s\" while a streaming job may be writing it",
				   view->table->name),
			errdetail(
				"Such a job committed snapshot " INT64_FORMAT
				" within the last hour. It would go on with the old bucket count, and keys would appear twice.",
				snapshot->id),
			errhint(
				"Set the table's option commit.discard-duplicate-files, stop the job with a savepoint, rescale with force => true, set the option bucket to the new count or to -2, and restart the job."));
}

/* Rows that still wait for their changelog would never get one from the new files. */
static void
require_changelog_written(const TableView *view, const PartitionState *partition)
{
	const TableSchema *schema = view->schema;

	if (awaits_changelog(schema, partition))
		ereport(
			ERROR, errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
			errmsg(
				"cannot rescale %s of Paimon table \"%s\": its changelog-producer has not seen all of its rows",
				partition_describe(schema, partition), view->table->name),
			errhint("Compact the partition with Flink or Spark first."));
}

void
check_rescale(const TableView *view, PartitionArray partitions, RescaleRequest request)
{
	const TableSchema *schema = view->schema;
	bool changes_any = false;

	array_each(partition, partitions)
	{
		if (!needs_rescale(partition, request))
			continue;
		changes_any = true;
		if (partition_bucket_count(partition) == MIXED_BUCKET_COUNTS && !request.force)
			ereport(
				ERROR, errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
				errmsg(
					"cannot rescale %s of Paimon table \"%s\": it has files of different bucket counts",
					partition_describe(schema, partition), view->table->name),
				errhint(
					"Stop the jobs that write it, and repair it with force => true. Where a key is in two buckets, the newer file's version wins."));
		require_changelog_written(view, partition);
	}
	if (!changes_any || schema->bucket_mode == BUCKETS_POSTPONED)
		return;
	if (!request.force)
		require_no_streaming_job(view);
	if (request.bucket_count != schema->bucket_count)
		ereport(
			WARNING,
			errmsg(
				"Java Paimon can read a partition of %d buckets, but cannot write or compact it while the option \"bucket\" of table \"%s\" is %d",
				request.bucket_count, view->table->name, schema->bucket_count),
			errdetail(
				"Its writers fail there or, without the option commit.discard-duplicate-files, may mix the two counts."),
			errhint(
				"Before Flink or Spark writes there again, set the option \"bucket\" to %d or to -2.",
				request.bucket_count));
}

/* When a rescale is safe. */
#include "action/rescale/rescale.h"

#include "table/schema/options.h"

bool
needs_rescale(const PartitionState *partition, RescaleRequest request)
{
	int count = partition_bucket_count(partition);

	return count != NO_BUCKET_COUNT && (count != request.bucket_count || request.force);
}

/* The changelog is written bucket by bucket, which goes wrong if a key can be in two of them. */
static void
require_loggable(const TableView *view, const PartitionState *partition)
{
	if (partition_bucket_count(partition) == MIXED_BUCKET_COUNTS &&
		awaits_changelog(view->schema, partition))
		ereport(
			ERROR, errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
			errmsg(
				"cannot repair %s of Paimon table \"%s\": its changelog-producer has not seen all of its rows",
				partition_describe(view->schema, partition), view->table->name),
			errhint("Compact the partition with Flink or Spark first."));
}

OperationSet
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
		require_loggable(view, partition);
	}
	return changes_any ? guard_require(view->guard, OP_RESCALE, NULL, request.force) : 0;
}

int
other_bucket_count(PartitionArray partitions, int bucket_count)
{
	array_each(partition, partitions)
	{
		int count = partition_bucket_count(partition);

		if (count > 0 && count != bucket_count)
			return count;
	}
	return bucket_count;
}

bool
warn_of_other_count(const TableSchema *schema, int bucket_count)
{
	if (schema->bucket_mode != BUCKETS_FIXED || bucket_count == schema->bucket_count)
		return false;
	ereport(
		WARNING,
		errmsg(
			"Java Paimon can read a partition of %d buckets, but cannot write or compact it while the option \"bucket\" of table \"%s\" is %d",
			bucket_count, schema->origin->table, schema->bucket_count),
		errdetail(
			"%s the option %s, so Java jobs that start afterwards fail there instead of mixing the two counts. The writer of pypaimon and Flink's bucket-shuffled lookup join still go by the table's count: the one would double keys, and the other miss them.",
			option_boolean(schema, OPTION_COMMIT_DISCARD_DUPLICATE_FILES) ? "The table has"
																		  : "This sets",
			option_key(schema, OPTION_COMMIT_DISCARD_DUPLICATE_FILES)),
		errhint(
			"Before those clients, Flink or Spark use the partition again, set the option \"bucket\" to %d or to -2, or rescale the partition to %d.",
			bucket_count, schema->bucket_count));
	return true;
}

/* When a compaction is safe. */
#include "action/compact/compact.h"

#include "action/refusal.h"
#include "table/schema/features.h"
#include "table/schema/options.h"

static void
require_known_files(const TableSchema *schema, const PartitionState *partition)
{
	const char *table = schema->origin->table;

	array_each(entry, partition->files)
		if (!file_is_normal(&entry->file) && !string_ends_with(entry->file.name, ".blob"))
			fail_unsupported("compact", table, "the vector or video file \"%s\"", entry->file.name);
	array_each(index, partition->indexes)
		if (strcmp(index->type, DELETION_VECTOR_INDEX) != 0 &&
			strcmp(index->type, HASH_INDEX) != 0 &&
			(index->global_index == NULL || !schema->data_evolution))
			fail_unsupported("compact", table, "an index of the type \"%s\"", index->type);
}

static void
check_partition(const TableSchema *schema, const PartitionState *partition)
{
	const char *table = schema->origin->table;

	require_known_files(schema, partition);
	if (partition_bucket_count(partition) == MIXED_BUCKET_COUNTS)
		ereport(
			ERROR, errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
			errmsg(
				"cannot compact %s of Paimon table \"%s\": it has files of different bucket counts",
				partition_describe(schema, partition), table),
			errhint(
				"Stop the jobs that write it, and repair it with paimon.rescale() and force => true."));
}

/*
 * The files of an earlier rewrite would be in no snapshot, so no expiration would ever remove them.
 * Those of a write are published first, but a rewrite cannot follow numbers that the commit
 * changes.
 */
static bool
can_rewrite(const TableView *view, const PartitionState *partition)
{
	PartitionChangeArray changes = own_changes_of(view->own, partition->row);

	array_each(change, changes)
		if (!change_removes_nothing(change) || change->provisional.count > 0)
			return false;
	return true;
}

static void
require_first_rewrite(const Compaction *compaction)
{
	const TableView *view = compaction->view;

	array_each(part, compaction->partitions)
		if (!can_rewrite(view, part->partition))
			ereport(
				ERROR, errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
				errmsg("cannot compact %s of Paimon table \"%s\": this transaction has changed it",
					   partition_describe(view->schema, part->partition), view->table->name),
				errhint("Commit first."));
}

/* The guard refuses only where it knows of harm. These are the risks that remain. */
static void
warn_of_java_compactors(const TableView *view)
{
	static const char advice[] =
		"Stop such jobs, or run them with the option write-only, and pass force => true.";
	const TableSchema *schema = view->schema;
	JobArray jobs = guard_jobs(view->guard);

	array_each(job, jobs)
		if (job->user != NULL && job->has_compacted)
		{
			ereport(WARNING,
					errmsg("a streaming job may be compacting Paimon table \"%s\" too",
						   view->table->name),
					errdetail(
						"Job \"%s\" committed snapshot " INT64_FORMAT
						". If it compacts the replaced files, it restarts once, and loses nothing.",
						job->user, job->last_snapshot_id),
					errhint("%s", advice));
			return;
		}
	if (schema->deletion_vectors && schema_has_primary_key(schema) &&
		schema->bucket_mode != BUCKETS_POSTPONED && !option_boolean(schema, OPTION_WRITE_ONLY))
		ereport(
			WARNING,
			errmsg("no Flink or Spark job may be writing Paimon table \"%s\" while it is compacted",
				   view->table->name),
			errdetail(
				"A job that has not committed yet cannot be seen. It would mark old versions in the replaced files, so that keys appear twice and deleted ones return."),
			errhint("%s", advice));
}

static void
warn_of_dropped_indexes(const TableView *view, const PartitionState *partition)
{
	StringInfo columns = makeStringInfo();
	FieldArray named = {0};
	int count = 0;

	array_each(index, partition->indexes)
	{
		const Field *field =
			index->global_index != NULL
				? schema_field_by_id(view->schema, (int) index->global_index->field_id)
				: NULL;

		count += index->global_index != NULL;
		if (field == NULL || fields_find(named, field->id) >= 0)
			continue;
		appendStringInfo(columns, "%s%s on \"%s\"", named.count > 0 ? ", " : "", index->type,
						 field->name);
		array_push(named, field);
	}
	if (count > 0)
		ereport(WARNING,
				errmsg("materializing drops the global indexes of %s of Paimon table \"%s\"",
					   partition_describe(view->schema, partition), view->table->name),
				named.count > 0 ? errdetail("They are: %s.", columns->data) : 0,
				errhint("They hold the old row ids. Build them again with Flink or Spark."));
}

OperationSet
check_compaction(const Compaction *compaction, bool force)
{
	const TableView *view = compaction->view;
	OperationSet guarded = 0;

	require_committable(view->schema);
	if (compaction->partitions.count == 0)
		return guarded;
	refuse(schema_refusal(view->schema,
						  compaction->goal == GOAL_FEWER_FILES ? OP_COMPACT : OP_MATERIALIZE));
	require_first_rewrite(compaction);
	array_each(part, compaction->partitions)
	{
		check_partition(view->schema, part->partition);
		guarded = guard_require(view->guard, OP_COMPACT, part->partition, force);
	}
	if (!force && view->schema->bucket_mode != BUCKETS_UNAWARE)
		warn_of_java_compactors(view);
	if (renumbers_rows(view->schema, compaction->goal))
		array_each(part, compaction->partitions)
			warn_of_dropped_indexes(view, part->partition);
	return guarded;
}

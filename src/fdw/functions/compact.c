/* paimon.compact() and materialize_deletion_vectors(). */
#include "fdw/functions/call.h"

#include "action/compact/compact.h"
#include "base/progress.h"
#include "fdw/functions/partition_argument.h"
#include "fdw/functions/partition_result.h"

SQL_FUNCTION(paimon_compact);
SQL_FUNCTION(paimon_materialize_deletion_vectors);

/* Empty in a dry run. */
static PartitionState
files_afterwards(const PartitionCompaction *part)
{
	PartitionState after = {0};

	if (part->change == NULL)
		return after;
	array_push_all(after.files, part->partition->files);
	change_apply(part->change, &after);
	return after;
}

static void
report_partition(const Call *call, const Compaction *compaction, const PartitionCompaction *part)
{
	PartitionState after = files_afterwards(part);
	int64 rows_after = count_compacted_rows(compaction, part);
	Datum values[] = {partition_jsonb(call->view->schema, part->partition),
					  Int64GetDatum(part->before->files.count),
					  Int64GetDatum(after.files.count),
					  Int64GetDatum(part->rows_before),
					  Int64GetDatum(rows_after),
					  Int64GetDatum(partition_size(part->before).bytes),
					  Int64GetDatum(partition_size(&after).bytes)};
	bool nulls[lengthof(values)] = {
		[2] = call->dry_run, [4] = rows_after == UNKNOWN_COUNT, [6] = call->dry_run};

	call_emit(call, values, nulls);
}

/* Java lets a table stop postponing while files are pending. Those may hold a deleted key. */
static void
warn_of_stranded_files(const Call *call, PartitionArray partitions)
{
	int count = 0;

	array_each(partition, partitions)
		array_each(entry, partition->files)
			count += entry->bucket == POSTPONED_BUCKET;
	if (count > 0)
		ereport(
			WARNING,
			errmsg_plural("%d pending file of Paimon table \"%s\" is left as it is",
						  "%d pending files of Paimon table \"%s\" are left as they are", count,
						  count, call->view->table->name),
			errhint(
				"They are folded only while the option \"bucket\" is -2, and their rows then replace those in the buckets."));
}

static Datum
compact(FunctionCallInfo fcinfo, CompactionGoal goal)
{
	Call *call = call_begin(fcinfo, ACCESS_MAINTAIN);
	PartitionArray partitions =
		require_partitions(call->view, partition_argument(fcinfo, 1, call->view->schema));
	const Step *step = call->dry_run ? NULL : call_step(call, STEP_COMPACT);
	const Compaction *compaction = plan_compaction(call->view, partitions, goal);
	OperationSet guarded = check_compaction(compaction, flag_argument(fcinfo, 2));

	if (call->view->schema->bucket_mode != BUCKETS_POSTPONED)
		warn_of_stranded_files(call, partitions);
	if (step != NULL)
	{
		bool reports_progress =
			progress_begin(goal == GOAL_FEWER_FILES ? OPERATION_COMPACT : OPERATION_MATERIALIZE,
						   call->binding->relation);

		run_compaction(compaction, step->staged);
		array_each(part, compaction->partitions)
		{
			if (part->fold != NULL)
				step_add_change(step, part->fold);
			call_add_change(call, STEP_COMPACT, part->change, guarded);
		}
		if (reports_progress)
			progress_end();
	}
	array_each(part, compaction->partitions)
		report_partition(call, compaction, part);
	return call_end(call);
}

Datum
paimon_compact(PG_FUNCTION_ARGS)
{
	return compact(fcinfo, GOAL_FEWER_FILES);
}

Datum
paimon_materialize_deletion_vectors(PG_FUNCTION_ARGS)
{
	return compact(fcinfo, GOAL_NO_DEAD_ROWS);
}

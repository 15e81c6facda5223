/* Divides one partition's rescale into tasks, and collects their files. */
#include "action/rescale/rescale.h"

#include "action/lift/lift.h"
#include "action/rescale/task.h"
#include "base/settings.h"
#include "base/tasks.h"
#include "read/plan/plan.h"
#include "write/file/worker_files.h"

int64
count_bucketed_rows(EntryArray files)
{
	int64 rows = 0;

	array_each(entry, files)
		if (entry->bucket >= 0)
			rows += entry->file.row_count;
	return rows;
}

int64
predict_rescaled_rows(const TableView *view, const PartitionState *partition)
{
	ScanCounters counters = {0};
	ScanSpec spec = {view, .filter = filter_junction(FILTER_AND), .counters = &counters,
					 .for_rewrite = true};
	SplitArray splits = {0};
	int64 total = 0;

	if (schema_has_primary_key(view->schema) &&
		partition_bucket_count(partition) == MIXED_BUCKET_COUNTS)
		return UNKNOWN_COUNT;
	plan_partition(&spec, partition, &splits);
	array_each(split, splits)
	{
		int64 rows = split_live_row_count(view, split);

		if (rows == UNKNOWN_COUNT)
			return UNKNOWN_COUNT;
		total += rows;
	}
	return total;
}

static int
greatest_common_divisor(int a, int b)
{
	return b == 0 ? a : greatest_common_divisor(b, a % b);
}

/*
 * See RescalePlan. Classes rely on every row lying in the bucket that its hash says. A table that
 * needs repair breaks that, and so can an append table, whose bucket key may have been retyped.
 */
static int
count_classes(const RescalePlan *plan)
{
	if (plan->repairs || !schema_has_primary_key(plan->schema))
		return 1;
	return greatest_common_divisor(plan->bucket_count, partition_bucket_count(plan->partition));
}

PartitionChange *
rescale_partition(const TableView *view, StagedFiles *staged, const PartitionState *partition,
				  RescaleRequest request)
{
	PartitionChange *change = change_create(partition, PREMISE_ONLY_POSTPONED_WRITES);
	FileMaker *leader = file_maker_create(view->table, view->schema, staged);
	RescalePlan plan = {view->table,
						view->schema,
						partition,
						request.bucket_count,
						.repairs = request.force && schema_has_primary_key(view->schema),
						.uuid = leader->uuid};
	int64 bytes = 0;
	int processes;
	Cursor output;

	/* Files of the postponed bucket are not hashed yet, and stay as they are. */
	array_each(entry, partition->files)
		if (entry->bucket != POSTPONED_BUCKET)
		{
			array_push(change->removed, entry);
			bytes += entry->file.size;
		}
	array_push_all(change->indexes_removed, partition->indexes);
	processes = request.parallelism > 0 ? tasks_allowed_process_count(request.parallelism)
										: tasks_process_count(bytes);
	processes = Min(processes, request.bucket_count);
	plan.class_count = count_classes(&plan);
	plan.tasks_per_class = Max(processes / plan.class_count, 1);
	processes = Min(processes, plan.class_count * plan.tasks_per_class);
	plan.memory_limit = maintenance_memory_limit() / processes;

	for (int bucket = 0; bucket < plan.bucket_count; bucket++)
		expect_series(leader, partition->row, bucket, bucket, DATA_FILE_SUFFIX);
	output = cursor_over(tasks_run(RESCALE_TASK_FUNCTION, rescale_plan_serialize(&plan),
								   plan.class_count * plan.tasks_per_class, processes),
						 view->schema->origin);
	while (cursor_remaining(&output) > 0)
		array_push(change->added, adopt_worker_file(leader, &output));
	add_awaited_changelog(view, &change, 1, false, staged);
	return change;
}

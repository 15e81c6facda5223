/* Shares the buckets out among processes, and gathers their results by partition. */
#include "action/lift/lift.h"

#include "action/lift/bucket_lift.h"
#include "action/task_input.h"
#include "base/tasks.h"
#include "table/schema/options.h"
#include "write/file/worker_files.h"

#define TASK_FUNCTION "paimon_lift_task"

/* A guess at how many bytes of older files are read for each new one. */
#define LOOKUP_FACTOR 8

typedef struct Task
{
	const PartitionState *bucket;
	LiftGoal goal;
	int64 sequence_cap;
	bool drops_expired;
	PartitionChange *change; /* of its partition */
} Task;

typedef ArrayOf(Task) TaskArray;

DECLARE_TASK_FUNCTION(paimon_lift_task);

bool
table_needs_lifting(const TableSchema *schema)
{
	return compacts_by_lookup(schema) ||
		   (schema_has_primary_key(schema) && changelog_needs_compaction(schema));
}

LiftRequestArray
buckets_to_lift(const TableSchema *schema, const PartitionState *partition)
{
	int64 settled_level = first_settled_level(schema);
	LiftRequestArray requests = {0};
	Map *taken = map_create();

	if (!table_needs_lifting(schema))
		return requests;
	array_each(entry, partition->files)
	{
		if (entry->bucket < 0 || entry->file.level >= settled_level ||
			map_get(taken, entry_bucket_key(entry)) != NULL)
			continue;
		map_put(taken, entry_bucket_key(entry), entry);
		array_push(requests, (LiftRequest){partition, entry->bucket, NO_SEQUENCE_CAP});
	}
	return requests;
}

static uint32
series_number(int task, LiftSeries series)
{
	return (uint32) task * LIFT_SERIES_COUNT + series;
}

static void
write_task(const void *tasks, int number, StringInfo out)
{
	const Task *task = (const Task *) tasks + number;

	append_zigzag(out, task->goal);
	append_zigzag(out, task->sequence_cap);
	append_byte(out, task->drops_expired);
	partition_serialize(task->bucket, out);
}

static BucketLift
read_task(Bytes bytes, int number)
{
	TaskInput input = task_input_read(bytes, number);
	TableView *view = palloc(sizeof(TableView));
	BucketLift lift = {view, .memory_limit = input.memory_limit};

	*view = (TableView){.table = input.table, .schema = input.schema};
	lift.goal = (LiftGoal) cursor_zigzag(&input.part);
	lift.sequence_cap = cursor_zigzag(&input.part);
	lift.drops_expired = cursor_byte(&input.part);
	lift.bucket = partition_deserialize(input.schema, &input.part);
	for (LiftSeries series = 0; series < LIFT_SERIES_COUNT; series++)
		lift.makers[series] = series_maker_create(input.table, input.schema, input.uuid,
												  series_number(number, series));
	return lift;
}

/* Its output is its number and its result, which adopt_result() reads. */
void
paimon_lift_task(Bytes input, int number, StringInfo output)
{
	BucketLift lift = read_task(input, number);
	LiftResult result = lift_bucket(&lift);

	append_zigzag(output, number);
	append_zigzag(output, result.output_level);
	array_each(fate, result.fates)
		append_byte(output, fate);
	report_worker_files(result.written, output);
	report_worker_files(result.changelog, output);
	append_byte(output, result.replaces_vectors);
	append_zigzag(output, result.vectors.count);
	array_each(index, result.vectors)
		avro_encode(&index_entry_record, index, output);
}

static void
adopt_result(FileMaker *leader, const Task *task, Cursor *output)
{
	PartitionChange *change = task->change;
	int64 level = cursor_zigzag(output);

	array_each(entry, task->bucket->files)
	{
		FileFate fate = cursor_byte(output);

		if (fate != FILE_STAYS)
			array_push(change->removed, entry);
		if (fate == FILE_MOVES)
		{
			ManifestEntry *moved = entry_copy(entry);

			moved->file.level = level;
			array_push(change->added, moved);
		}
	}
	adopt_worker_files(leader, output, &change->added);
	adopt_worker_files(leader, output, &change->changelog);
	if (cursor_byte(output))
		array_push_all(change->indexes_removed, task->bucket->indexes);
	for (int64 left = cursor_zigzag(output); left > 0; left--)
		array_push(change->indexes_added, adopt_worker_index(leader, output));
}

static void
expect_files(FileMaker *leader, const Task *task, int number)
{
	Bytes partition = task->bucket->row;
	int64 bucket = task->bucket->files.items[0]->bucket;

	expect_series(leader, partition, bucket, series_number(number, SERIES_DATA), DATA_FILE_SUFFIX);
	if (changelog_needs_compaction(leader->schema))
		expect_changelog_series(leader, partition, bucket, series_number(number, SERIES_CHANGELOG));
	if (leader->schema->deletion_vectors || task->bucket->indexes.count > 0)
		expect_index_series(leader, partition, bucket, series_number(number, SERIES_INDEX));
}

static int64
estimate_input_bytes(TaskArray tasks)
{
	int64 total = 0;

	array_each(task, tasks)
	{
		int64 all = partition_size(task.bucket).bytes;
		int64 lifted = 0;

		array_each(entry, task.bucket->files)
			if (entry->file.level == 0)
				lifted += entry->file.size;
		total += task.goal == LIFT_ALL_LEVELS || lifted > all / LOOKUP_FACTOR
					 ? all
					 : lifted * LOOKUP_FACTOR;
	}
	return total;
}

static void
run_tasks(const TableView *view, TaskArray tasks, StagedFiles *staged)
{
	FileMaker *leader = file_maker_create(view->table, view->schema, staged);
	int processes = Min(tasks_process_count(estimate_input_bytes(tasks)), tasks.count);
	Bytes input;
	Cursor output;

	if (tasks.count == 0)
		return;
	for (int i = 0; i < tasks.count; i++)
		expect_files(leader, &tasks.items[i], i);
	input = task_input_write(leader, tasks.count, processes, write_task, tasks.items);
	output =
		cursor_over(tasks_run(TASK_FUNCTION, input, tasks.count, processes), view->schema->origin);
	while (cursor_remaining(&output) > 0)
		adopt_result(leader, &tasks.items[cursor_zigzag(&output)], &output);
}

/* For each bucket that has files, a PartitionState with only those and their deletion vectors. */
static Map *
divide_into_buckets(const PartitionState *partition)
{
	FilesByBucket divided = files_by_bucket(partition->files);
	Map *buckets = map_create();

	array_each(files, divided.all)
	{
		PartitionState *bucket = palloc(sizeof(PartitionState));

		*bucket = (PartitionState){partition->row, partition->values, *files};
		map_put(buckets, entry_bucket_key(files->items[0]), bucket);
	}
	array_each(index, partition->indexes)
	{
		PartitionState *bucket = map_get(buckets, bytes_of(&index->bucket, sizeof(index->bucket)));

		if (bucket != NULL && strcmp(index->type, DELETION_VECTOR_INDEX) == 0)
			array_push(bucket->indexes, index);
	}
	return buckets;
}

static bool
has_level_zero(const PartitionState *bucket)
{
	array_each(entry, bucket->files)
		if (entry->file.level == 0)
			return true;
	return false;
}

typedef struct LiftedPartition
{
	Map *buckets;
	PartitionChange *change;
} LiftedPartition;

PartitionChangeArray
lift_buckets(const TableView *view, LiftRequestArray requests, StagedFiles *staged)
{
	const TableSchema *schema = view->schema;
	LiftGoal goal = compacts_by_lookup(schema) &&
							!option_is(schema, OPTION_CHANGELOG_PRODUCER, "full-compaction")
						? LIFT_LEVEL_ZERO
						: LIFT_ALL_LEVELS;
	Map *by_row = map_create();
	PartitionChangeArray all = {0};
	PartitionChangeArray changes = {0};
	TaskArray tasks = {0};

	array_each(request, requests)
	{
		LiftedPartition *lifted = map_get(by_row, request.partition->row);
		const PartitionState *bucket;

		CHECK_FOR_INTERRUPTS();
		if (lifted == NULL)
		{
			lifted = palloc(sizeof(LiftedPartition));
			lifted->buckets = divide_into_buckets(request.partition);
			lifted->change = change_create(request.partition, PREMISE_REMOVED_FILES_UNCHANGED);
			map_put(by_row, request.partition->row, lifted);
			array_push(all, lifted->change);
		}
		bucket = map_get(lifted->buckets, bytes_of(&request.bucket, sizeof(request.bucket)));
		if (bucket != NULL && (goal == LIFT_ALL_LEVELS || has_level_zero(bucket)))
			array_push(tasks, (Task){bucket, goal, request.sequence_cap, true, lifted->change});
	}
	run_tasks(view, tasks, staged);
	array_each(change, all)
		if (change->removed.count > 0)
			array_push(changes, change);
	return changes;
}

void
add_awaited_changelog(const TableView *view, PartitionChange *const *changes, int count,
					  bool drops_expired, StagedFiles *staged)
{
	TaskArray tasks = {0};

	if (!changelog_needs_compaction(view->schema))
		return;
	for (int i = 0; i < count; i++)
	{
		PartitionChange *change = changes[i];
		Map *buckets = divide_into_buckets(change->premise.seen);
		LiftRequestArray requests = buckets_to_lift(view->schema, change->premise.seen);
		FilesByBucket merged = files_by_bucket(change->removed);

		array_each(request, requests)
			if (files_of_bucket(merged, request.bucket).count > 0)
				array_push(tasks, (Task){map_get(buckets,
												 bytes_of(&request.bucket, sizeof(request.bucket))),
										 LIFT_ONLY_LOGS, NO_SEQUENCE_CAP, drops_expired, change});
	}
	run_tasks(view, tasks, staged);
}

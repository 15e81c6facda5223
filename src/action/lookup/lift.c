/* Shares the buckets out among processes, and makes a change for each partition of their results.
 */
#include "action/lookup/lift.h"

#include "action/lookup/bucket_lift.h"
#include "base/settings.h"
#include "base/tasks.h"
#include "metastore/metastore.h"
#include "table/schema/options.h"
#include "write/bucket_target.h"

#define TASK_FUNCTION "paimon_lift_task"

/* A guess at how many bytes of older files are read for each new one. */
#define LOOKUP_FACTOR 8

/* The input of all tasks is this header, then the offset of each bucket, the buckets, and the
 * table. */
typedef struct TaskHeader
{
	int64 schema_id;
	bool drops_expired;
	size_t memory_limit; /* for each process */
	char uuid[sizeof("00000000-0000-0000-0000-000000000000")];
	int table_offset;
} TaskHeader;

typedef struct Task
{
	const PartitionState *bucket;
	LiftGoal goal;
	int64 sequence_cap;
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
		array_push(requests, (LiftRequest){partition, entry->bucket, false, NO_SEQUENCE_CAP});
	}
	return requests;
}

static uint32
series_number(int task, LiftSeries series)
{
	return (uint32) task * LIFT_SERIES_COUNT + series;
}

static void
encode_entries(EntryArray entries, StringInfo out)
{
	append_zigzag(out, entries.count);
	array_each(entry, entries)
		avro_encode(&manifest_entry_record, entry, out);
}

static BucketLift
read_task(Bytes input, int number)
{
	TableView *view = palloc0(sizeof(TableView));
	TaskHeader header;
	BucketLift lift;
	Cursor cursor;
	int offset;

	memcpy(&header, input.data, sizeof(header));
	offset = header.table_offset;
	cursor = cursor_over(bytes_of(input.data + offset, input.size - offset), NULL);
	view->table = table_deserialize(&cursor);
	view->schema = table_schema(view->table, header.schema_id);

	memcpy(&offset, input.data + sizeof(header) + number * sizeof(int), sizeof(int));
	cursor = cursor_over(bytes_of(input.data + offset, input.size - offset), view->schema->origin);
	lift = (BucketLift){view, .drops_expired = header.drops_expired,
						.memory_limit = header.memory_limit};
	lift.goal = (LiftGoal) cursor_zigzag(&cursor);
	lift.sequence_cap = cursor_zigzag(&cursor);
	cursor = cursor_over(cursor_sized(&cursor), cursor.origin);
	lift.bucket = partition_deserialize(view->schema, &cursor);
	for (LiftSeries series = 0; series < LIFT_SERIES_COUNT; series++)
	{
		lift.makers[series] = file_maker_create(view->table, view->schema,
												staged_files_create(view->table->catalog.storage));
		lift.makers[series]->uuid = series_uuid(header.uuid, series_number(number, series));
	}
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
	encode_entries(result.written, output);
	encode_entries(result.changelog, output);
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
	for (int64 left = cursor_zigzag(output); left > 0; left--)
		array_push(change->added, adopt_worker_file(leader, output));
	for (int64 left = cursor_zigzag(output); left > 0; left--)
		array_push(change->changelog, adopt_worker_file(leader, output));
	if (cursor_byte(output))
		array_push_all(change->indexes_removed, task->bucket->indexes);
	for (int64 left = cursor_zigzag(output); left > 0; left--)
	{
		const IndexEntry *index = index_entry_decode(output);

		staged_files_add(leader->staged,
						 index_file_origin(leader->table, leader->schema, index)->path);
		array_push(change->indexes_added, index);
	}
}

static void
expect_files(FileMaker *leader, const Task *task, int number)
{
	const TableSchema *schema = leader->schema;
	ManifestEntry log = *task->bucket->files.items[0];
	IndexEntry index = {
		.provenance.origin = schema->origin,
		.partition = log.partition,
		.bucket = log.bucket,
		.name =
			psprintf("index-%s-", series_uuid(leader->uuid, series_number(number, SERIES_INDEX)))};

	log.file = (DataFile){
		.name = psprintf("%s%s-", option_string(schema, OPTION_CHANGELOG_FILE_PREFIX),
						 series_uuid(leader->uuid, series_number(number, SERIES_CHANGELOG)))};
	expect_series(leader, log.partition, log.bucket, series_number(number, SERIES_DATA),
				  DATA_FILE_SUFFIX);
	if (changelog_needs_compaction(schema))
		staged_files_expect(leader->staged, data_file_origin(leader->table, schema, &log),
							DATA_FILE_SUFFIX, NULL);
	if (schema->deletion_vectors || task->bucket->indexes.count > 0)
		staged_files_expect(leader->staged, index_file_origin(leader->table, schema, &index), "",
							NULL);
}

static Bytes
serialize_tasks(TaskHeader header, const Table *table, TaskArray tasks)
{
	StringInfo out = makeStringInfo();
	StringInfo text = makeStringInfo();

	appendStringInfoSpaces(out, (int) (sizeof(header) + tasks.count * sizeof(int)));
	for (int i = 0; i < tasks.count; i++)
	{
		CHECK_FOR_INTERRUPTS();
		memcpy(out->data + sizeof(header) + i * sizeof(int), &out->len, sizeof(int));
		append_zigzag(out, tasks.items[i].goal);
		append_zigzag(out, tasks.items[i].sequence_cap);
		resetStringInfo(text);
		partition_serialize(tasks.items[i].bucket, text);
		append_sized(out, bytes_of_buffer(text));
	}
	header.table_offset = out->len;
	memcpy(out->data, &header, sizeof(header));
	table_serialize(table, out);
	return bytes_of_buffer(out);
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
run_tasks(const TableView *view, TaskArray tasks, bool drops_expired, StagedFiles *staged)
{
	FileMaker *leader = file_maker_create(view->table, view->schema, staged);
	int processes = Min(tasks_process_count(estimate_input_bytes(tasks)), tasks.count);
	TaskHeader header = {view->schema->id, drops_expired};
	Cursor output;

	if (tasks.count == 0)
		return;
	header.memory_limit = maintenance_memory_limit() / processes;
	strlcpy(header.uuid, leader->uuid, sizeof(header.uuid));
	for (int i = 0; i < tasks.count; i++)
		expect_files(leader, &tasks.items[i], i);
	output = cursor_over(tasks_run(TASK_FUNCTION, serialize_tasks(header, view->table, tasks),
								   tasks.count, processes),
						 view->schema->origin);
	while (cursor_remaining(&output) > 0)
		adopt_result(leader, &tasks.items[cursor_zigzag(&output)], &output);
}

/* For each bucket that has files, a PartitionState with only those and their deletion vectors. */
static Map *
divide_into_buckets(const PartitionState *partition)
{
	Map *buckets = map_create();

	array_each(entry, partition->files)
	{
		PartitionState *bucket = map_get(buckets, entry_bucket_key(entry));

		if (bucket == NULL)
		{
			bucket = palloc(sizeof(PartitionState));
			*bucket = (PartitionState){partition->row, partition->values};
			map_put(buckets, entry_bucket_key(entry), bucket);
		}
		array_push(bucket->files, entry);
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
	bool always_full = !compacts_by_lookup(schema) ||
					   option_is(schema, OPTION_CHANGELOG_PRODUCER, "full-compaction");
	Map *by_row = map_create();
	PartitionChangeArray all = {0};
	PartitionChangeArray changes = {0};
	TaskArray tasks = {0};

	array_each(request, requests)
	{
		LiftedPartition *lifted = map_get(by_row, request.partition->row);
		LiftGoal goal = request.is_full || always_full ? LIFT_ALL_LEVELS : LIFT_LEVEL_ZERO;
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
			array_push(tasks, (Task){bucket, goal, request.sequence_cap, lifted->change});
	}
	run_tasks(view, tasks, true, staged);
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
		Map *merged = map_create();

		array_each(entry, change->removed)
			map_put(merged, entry_bucket_key(entry), entry);
		array_each(request, requests)
		{
			Bytes bucket = bytes_of(&request.bucket, sizeof(request.bucket));

			if (map_get(merged, bucket) != NULL)
				array_push(tasks, (Task){map_get(buckets, bucket), LIFT_ONLY_LOGS, NO_SEQUENCE_CAP,
										 change});
		}
	}
	run_tasks(view, tasks, drops_expired, staged);
}

/*
 * Each old bucket is read in key order and dealt out to the new ones, which gives each new bucket a
 * sorted run from each old one. Those are merged as the new bucket is written. Nothing is sorted.
 * Where nothing needs merging and the new buckets are few, they are all written as the rows arrive.
 */
#include "action/rescale/task.h"

#include "base/progress.h"
#include "base/tasks.h"
#include "metastore/metastore.h"
#include "read/plan/plan.h"
#include "read/scan.h"
#include "table/schema/options.h"
#include "table/value/bucket.h"
#include "write/file/data_writer.h"
#include "write/file/worker_files.h"
#include "write/sort/sort.h"

/* Lower than any number that a writer gives, so that every later write outranks rescaled rows. */
#define RESCALED_SEQUENCE (-1)

/* Limits on writing new buckets side by side, beyond which their row groups would be too small. */
#define MAX_OPEN_BUCKETS 16
#define MIN_BUCKET_MEMORY ((size_t) 8 * 1024 * 1024)

typedef struct NewBucket
{
	SpoolRunArray runs;
	int last_source; /* the old bucket that the last run is from */

	/* If it is written as its rows arrive. */
	DataWriter *writer;
	Selection *rows; /* of the current batch */
} NewBucket;

typedef struct Task
{
	RescalePlan plan;
	int class_number;
	int share;
	FieldArray columns; /* to read */
	BucketFunction *function;
	Spool *spool;
	NewBucket *buckets; /* of the class, by bucket / class_count */
	int class_size;
	bool writes_at_once;
	Value *row;
	Value *key;
} Task;

DECLARE_TASK_FUNCTION(paimon_rescale_task);

Bytes
rescale_plan_serialize(const RescalePlan *plan)
{
	StringInfo out = makeStringInfo();

	append_bytes(out, plan, sizeof(RescalePlan));
	table_serialize(plan->table, out);
	append_zigzag(out, plan->schema->id);
	append_string(out, plan->uuid);
	partition_serialize(plan->partition, out);
	return bytes_of_buffer(out);
}

static RescalePlan
deserialize_plan(Bytes input)
{
	Cursor cursor = cursor_over(input, NULL);
	RescalePlan plan;

	memcpy(&plan, cursor_take(&cursor, sizeof(plan)).data, sizeof(plan));
	plan.table = table_deserialize(&cursor);
	plan.schema = table_schema(plan.table, cursor_zigzag(&cursor));
	plan.uuid = cursor_string(&cursor);
	cursor.origin = plan.schema->origin;
	plan.partition = partition_deserialize(plan.schema, &cursor);
	return plan;
}

static void
fail_misplaced_row(const Task *task, int64 old_bucket)
{
	ereport(ERROR, errcode(ERRCODE_DATA_CORRUPTED),
			errmsg("bucket " INT64_FORMAT
				   " of %s of Paimon table \"%s\" has a key that belongs to another bucket",
				   old_bucket, partition_describe(task->plan.schema, task->plan.partition),
				   task->plan.table->name),
			errhint("Repair the partition with force => true."));
}

/* Gives each selected row's place among the class's buckets. */
static void
route_rows(const Task *task, Batch *batch, int64 old_bucket, uint32 *places)
{
	const RescalePlan *plan = &task->plan;
	FieldArray keys = task->function->keys;

	for (int i = 0; i < batch->selection.count; i++)
	{
		int bucket;

		for (int key = 0; key < keys.count; key++)
			task->key[key] = vector_value(batch_column(batch, keys.items[key]->position),
										  batch->selection.rows[i]);
		bucket = bucket_of_hash(bucket_hash(task->function, task->key), plan->bucket_count);
		if (bucket % plan->class_count != task->class_number)
			fail_misplaced_row(task, old_bucket);
		places[i] = bucket / plan->class_count;
	}
}

static bool
is_own_bucket(const Task *task, int place)
{
	return place % task->plan.tasks_per_class == task->share;
}

static void
write_records(const Task *task, DataWriter *writer, Batch *batch, const Selection *rows)
{
	static const Value sequence = {.integer = RESCALED_SEQUENCE};
	static const Value kind = {.integer = ROW_INSERT};
	int field_count = task->plan.schema->fields.count;

	if (schema_has_primary_key(task->plan.schema))
	{
		batch_replace_column(batch, field_count, vector_of_constant(LAYOUT_INTEGER, &sequence));
		batch_replace_column(batch, field_count + 1, vector_of_constant(LAYOUT_INTEGER, &kind));
	}
	data_writer_append(writer, batch, rows);
}

static void
write_rows(const Task *task, Batch *batch, const uint32 *places)
{
	for (int i = 0; i < batch->selection.count; i++)
	{
		Selection *rows = task->buckets[places[i]].rows;

		if (rows != NULL)
			rows->rows[rows->count++] = batch->selection.rows[i];
	}
	for (int place = task->share; place < task->class_size; place += task->plan.tasks_per_class)
	{
		const NewBucket *bucket = &task->buckets[place];

		progress_advance(bucket->rows->count);
		write_records(task, bucket->writer, batch, bucket->rows);
		bucket->rows->count = 0;
	}
}

static void
spool_rows(const Task *task, Batch *batch, const uint32 *places, int source)
{
	int kept = 0;

	for (int i = 0; i < batch->selection.count; i++)
	{
		NewBucket *bucket = &task->buckets[places[i]];

		if (!is_own_bucket(task, (int) places[i]))
			continue;
		if (bucket->runs.count == 0 ||
			(bucket->last_source != source && schema_has_primary_key(task->plan.schema)))
			array_push(bucket->runs, spool_start_run(task->spool));
		bucket->last_source = source;
		batch_row(batch, batch->selection.rows[i], task->columns.count, task->row);
		spool_append(array_last(bucket->runs), task->row);
		kept++;
	}
	progress_advance(kept);
}

static void
deal_out(Task *task, EntryArray files, int source)
{
	const TableSchema *schema = task->plan.schema;
	MemoryContext context = context_create("Paimon old bucket");
	MemoryContext caller = MemoryContextSwitchTo(context);
	TableView view = {.table = task->plan.table, .schema = schema};
	ScanCounters counters = {0};
	ScanSpec spec = {&view,		task->columns,		 filter_junction(FILTER_AND),
					 &counters, .for_rewrite = true, .keeps_retractions = task->plan.repairs};
	PartitionState old = *task->plan.partition;
	SplitArray splits = {0};
	BatchSource *rows;

	old.files = files;
	plan_partition(&spec, &old, &splits);
	rows = scan_splits(&spec, splits);
	MemoryContextSwitchTo(caller);

	for (Batch *batch; (batch = rows->next(rows)) != NULL;)
	{
		uint32 places[BATCH_ROWS];

		route_rows(task, batch, files.items[0]->bucket, places);
		if (task->writes_at_once)
			write_rows(task, batch, places);
		else
			spool_rows(task, batch, places, source);
	}
	MemoryContextDelete(context);
}

static int
by_bucket(const void *a, const void *b, void *unused)
{
	const ManifestEntry *left = *(const ManifestEntry *const *) a;
	const ManifestEntry *right = *(const ManifestEntry *const *) b;

	return left->bucket != right->bucket ? THREE_WAY(left->bucket, right->bucket)
										 : THREE_WAY(left->total_buckets, right->total_buckets);
}

static void
read_class(Task *task)
{
	EntryArray files = {0};

	array_each(entry, task->plan.partition->files)
		if (entry->bucket >= 0 && entry->bucket % task->plan.class_count == task->class_number)
			array_push(files, entry);
	array_sort(files, by_bucket, NULL);
	for (int start = 0, end; start < files.count; start = end)
	{
		for (end = start + 1;
			 end < files.count && by_bucket(&files.items[start], &files.items[end], NULL) == 0;)
			end++;
		deal_out(task, (EntryArray){files.items + start, end - start, end - start}, start);
	}
}

static DataWriter *
create_writer(const Task *task, int place, size_t memory_limit, int other_writers)
{
	const RescalePlan *plan = &task->plan;
	int bucket = place * plan->class_count + task->class_number;
	FileMaker *maker = palloc(sizeof(FileMaker));

	/* The leader knows these files by their names, and removes them if the transaction fails. */
	*maker =
		(FileMaker){plan->table, plan->schema, staged_files_create(plan->table->catalog.storage),
					series_uuid(plan->uuid, bucket), 0};
	return data_writer_create(
		maker,
		(BucketTarget){.partition = plan->partition->row,
					   .bucket = bucket,
					   .total_buckets = plan->bucket_count,
					   .level = schema_has_primary_key(plan->schema) ? top_level(plan->schema) : 0,
					   .name_prefix = data_file_prefix(plan->schema),
					   .memory_limit = memory_limit,
					   .other_writers = other_writers});
}

static void
finish_writer(DataWriter *writer, StringInfo output)
{
	EntryArray entries = data_writer_finish(writer);

	array_each(entry, entries)
		avro_encode(&manifest_entry_record, entry, output);
}

static void
open_writers_if_few(Task *task)
{
	const RescalePlan *plan = &task->plan;
	int count = (task->class_size - task->share - 1) / plan->tasks_per_class + 1;
	bool merges = schema_has_primary_key(plan->schema) &&
				  (plan->repairs || partition_bucket_count(plan->partition) != plan->class_count);

	if (merges || count > MAX_OPEN_BUCKETS || count * MIN_BUCKET_MEMORY > plan->memory_limit)
		return;
	task->writes_at_once = true;
	for (int place = task->share; place < task->class_size; place += plan->tasks_per_class)
	{
		task->buckets[place].writer = create_writer(task, place, plan->memory_limit, count - 1);
		task->buckets[place].rows = palloc0(sizeof(Selection));
	}
}

static BatchSource *
read_spooled_bucket(const Task *task, SpoolRunArray runs)
{
	const TableSchema *schema = task->plan.schema;
	Filter *filter = filter_junction(FILTER_AND);
	const MergeRules *rules;

	if (!schema_has_primary_key(schema))
		return spool_read(runs.items[0]);
	rules = merge_rules_create(schema, record_columns(schema));
	return merge_spooled_runs(rules, runs, task->spool,
							  task->plan.repairs ? without_retractions(filter, rules->kind)
												 : filter);
}

static void
write_spooled_bucket(const Task *task, int place, StringInfo output)
{
	MemoryContext context = context_create("Paimon new bucket");
	MemoryContext caller = MemoryContextSwitchTo(context);
	SpoolRunArray runs = task->buckets[place].runs;
	DataWriter *writer = create_writer(task, place, task->plan.memory_limit / 2, 0);
	BatchSource *records = read_spooled_bucket(task, runs);

	for (Batch *batch; (batch = records->next(records)) != NULL;)
		write_records(task, writer, batch, &batch->selection);
	finish_writer(writer, output);
	array_each(run, runs)
		spool_clear(run);
	MemoryContextSwitchTo(caller);
	MemoryContextDelete(context);
}

void
paimon_rescale_task(Bytes input, int task_number, StringInfo output)
{
	Task task = {.plan = deserialize_plan(input)};
	const RescalePlan *plan = &task.plan;

	task.class_number = task_number % plan->class_count;
	task.share = task_number / plan->class_count;
	task.class_size = plan->bucket_count / plan->class_count;
	task.columns = record_columns(plan->schema);
	task.spool = spool_create(task.columns, plan->memory_limit / 2);

	/* Sequence numbers of different buckets do not compare, so a repair goes by the files' ages. */
	if (schema_has_primary_key(plan->schema))
		task.columns.items[plan->schema->fields.count] = &file_time_field;
	task.function = bucket_function_require(plan->schema);
	task.buckets = palloc0(task.class_size * sizeof(NewBucket));
	task.row = palloc(task.columns.count * sizeof(Value));
	task.key = palloc(task.function->keys.count * sizeof(Value));

	open_writers_if_few(&task);
	read_class(&task);
	for (int place = 0; place < task.class_size; place++)
	{
		if (task.buckets[place].writer != NULL)
			finish_writer(task.buckets[place].writer, output);
		else if (task.buckets[place].runs.count > 0)
			write_spooled_bucket(&task, place, output);
	}
	spool_close(task.spool);
}

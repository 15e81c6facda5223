/*
 * Each old bucket is read in key order and dealt out to the new ones, which gives each new bucket a
 * sorted run from each old one. Those are merged as the new bucket is written. Nothing is sorted.
 */
#include "action/rescale_task.h"

#include "base/progress.h"
#include "base/tasks.h"
#include "read/plan.h"
#include "read/scan.h"
#include "table/bucket.h"
#include "table/options.h"
#include "write/data_writer.h"
#include "write/sort.h"

/* Lower than any number that a writer gives, so that every later write outranks rescaled rows. */
#define RESCALED_SEQUENCE (-1)

typedef struct NewBucket
{
	SpoolRunArray runs;
	int last_source; /* the old bucket that the last run is from */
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
	Value *row;
	Value *key;
} Task;

/* Gives every record the same sequence number and kind. */
typedef struct Restamping
{
	BatchSource source;
	BatchSource *records;
	int sequence_column;
	Value sequence;
	Value kind;
} Restamping;

DECLARE_TASK_FUNCTION(paimon_rescale_task);

int
top_level(const TableSchema *schema)
{
	int64 levels = option_integer(
		schema, "num-levels", option_integer(schema, "num-sorted-run.compaction-trigger", 5) + 1);

	return (int) Min(Max(levels - 1, 1), PG_INT32_MAX);
}

const char *
rescale_file_uuid(const RescalePlan *plan, int bucket)
{
	return psprintf("%.*s%06x", (int) strlen(plan->uuid) - 6, plan->uuid, bucket);
}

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

/* Returns NULL if the row is another task's. */
static NewBucket *
route_row(const Task *task, Batch *batch, int row, int64 old_bucket)
{
	const RescalePlan *plan = &task->plan;
	FieldArray keys = task->function->keys;
	int bucket;

	for (int i = 0; i < keys.count; i++)
		task->key[i] = vector_value(batch_column(batch, keys.items[i]->position), row);
	bucket = bucket_of_hash(bucket_hash(task->function, task->key), plan->bucket_count);
	if (bucket % plan->class_count != task->class_number)
		fail_misplaced_row(task, old_bucket);
	bucket /= plan->class_count;
	return bucket % plan->tasks_per_class == task->share ? &task->buckets[bucket] : NULL;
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
		int kept = 0;

		for (int i = 0; i < batch->selection.count; i++)
		{
			NewBucket *bucket =
				route_row(task, batch, batch->selection.rows[i], files.items[0]->bucket);

			if (bucket == NULL)
				continue;
			if (bucket->runs.count == 0 ||
				(bucket->last_source != source && schema_has_primary_key(schema)))
				array_push(bucket->runs, spool_start_run(task->spool));
			bucket->last_source = source;
			batch_row(batch, batch->selection.rows[i], task->columns.count, task->row);
			spool_append(array_last(bucket->runs), task->row);
			kept++;
		}
		progress_advance(kept);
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

static Batch *
next_restamped(BatchSource *source)
{
	Restamping *restamping = container_of(source, Restamping, source);
	Batch *batch = restamping->records->next(restamping->records);

	if (batch != NULL)
	{
		batch_replace_column(batch, restamping->sequence_column,
							 vector_of_constant(LAYOUT_INTEGER, &restamping->sequence));
		batch_replace_column(batch, restamping->sequence_column + 1,
							 vector_of_constant(LAYOUT_INTEGER, &restamping->kind));
	}
	return batch;
}

static BatchSource *
read_new_bucket(const Task *task, SpoolRunArray runs)
{
	const TableSchema *schema = task->plan.schema;
	Filter *filter = filter_junction(FILTER_AND);
	const MergeRules *rules;
	Restamping *restamping;

	if (!schema_has_primary_key(schema))
		return spool_read(runs.items[0]);
	rules = merge_rules_create(schema, record_columns(schema));
	restamping = palloc(sizeof(Restamping));
	*restamping =
		(Restamping){.source.next = next_restamped,
					 .records = merge_spooled_runs(
						 rules, runs, task->spool,
						 task->plan.repairs ? without_retractions(filter, rules->kind) : filter),
					 .sequence_column = rules->sequence,
					 .sequence.integer = RESCALED_SEQUENCE,
					 .kind.integer = ROW_INSERT};
	return &restamping->source;
}

static void
write_new_bucket(const Task *task, int bucket, SpoolRunArray runs, StringInfo output)
{
	const RescalePlan *plan = &task->plan;
	MemoryContext context = context_create("Paimon new bucket");
	MemoryContext caller = MemoryContextSwitchTo(context);

	/* The leader knows these files by their names, and removes them if the transaction fails. */
	FileMaker maker = {plan->table, plan->schema, staged_files_create(),
					   rescale_file_uuid(plan, bucket), 0};
	DataWriter *writer = data_writer_create(
		&maker,
		(BucketTarget){.partition = plan->partition->row,
					   .bucket = bucket,
					   .total_buckets = plan->bucket_count,
					   .level = schema_has_primary_key(plan->schema) ? top_level(plan->schema) : 0,
					   .name_prefix = data_file_prefix(plan->schema),
					   .memory_limit = plan->memory_limit / 2});
	EntryArray entries;

	data_writer_drain(writer, read_new_bucket(task, runs));
	entries = data_writer_finish(writer);
	array_each(entry, entries)
		avro_encode(&manifest_entry_record, entry, output);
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
	int class_size = plan->bucket_count / plan->class_count;

	task.class_number = task_number % plan->class_count;
	task.share = task_number / plan->class_count;
	task.columns = record_columns(plan->schema);
	task.spool = spool_create(task.columns, plan->memory_limit / 2);

	/* Sequence numbers of different buckets do not compare, so a repair goes by the files' ages. */
	if (schema_has_primary_key(plan->schema))
		task.columns.items[plan->schema->fields.count] = &file_time_field;
	task.function = bucket_function_require(plan->schema);
	task.buckets = palloc0(class_size * sizeof(NewBucket));
	task.row = palloc(task.columns.count * sizeof(Value));
	task.key = palloc(task.function->keys.count * sizeof(Value));

	read_class(&task);
	for (int i = 0; i < class_size; i++)
		if (task.buckets[i].runs.count > 0)
			write_new_bucket(&task, i * plan->class_count + task.class_number, task.buckets[i].runs,
							 output);
	spool_close(task.spool);
}

#include "write/router/postponed_router.h"

#include "table/schema/options.h"
#include "table/value/bucket.h"

/* The rows of a partition that has no bucket count until they have been measured. */
typedef struct HeldRows
{
	SpoolRun *run;
	int64 count;
	int64 bytes; /* before compression */
} HeldRows;

typedef struct PostponedRouter
{
	Router router;
	const WriteState *state;
	BucketFunction *function;
	FieldArray columns;
	int kind_column;
	Value *record;
	Value *key;
} PostponedRouter;

EntryArray
pending_files(const TableSchema *schema, const PartitionState *partition)
{
	EntryArray files = {0};

	if (schema->bucket_mode == BUCKETS_POSTPONED)
		array_each(entry, partition->files)
			if (entry->bucket == POSTPONED_BUCKET)
				array_push(files, entry);
	return files;
}

static int64
positive_option(const TableSchema *schema, TableOptionId id, int64 value)
{
	if (value <= 0)
		fail_bad_option(schema, option_key(schema, id), "above 0");
	return value;
}

static int64
buckets_needed(const TableSchema *schema, int64 rows, int64 bytes)
{
	const TableOptionId by_rows = OPTION_POSTPONE_TARGET_ROW_NUM_PER_BUCKET;
	const TableOptionId by_size = OPTION_POSTPONE_TARGET_SIZE_PER_BUCKET;

	if (option_is_set(schema, by_rows))
		return (Max(rows, 1) - 1) /
				   positive_option(schema, by_rows, option_integer(schema, by_rows)) +
			   1;
	return (Max(bytes, 1) - 1) / positive_option(schema, by_size, option_size(schema, by_size)) + 1;
}

int
postponed_bucket_count(const TableView *view, const PartitionState *partition)
{
	const TableSchema *schema = view->schema;
	const TableOptionId preset = OPTION_POSTPONE_DEFAULT_BUCKET_NUM;
	int count = stored_bucket_count(view, partition);
	PartitionState pending;
	int64 needed;

	if (count != NO_BUCKET_COUNT)
		return count;
	if (option_is_set(schema, preset))
		return (int) positive_option(schema, preset, option_integer(schema, preset));
	pending = (PartitionState){.files = pending_files(schema, partition)};
	if (pending.files.count == 0)
		return NO_BUCKET_COUNT;
	needed =
		buckets_needed(schema, partition_record_count(&pending), partition_size(&pending).bytes);
	return (int) Min(needed, PG_INT32_MAX);
}

static void
route_by_hash(const PostponedRouter *router, PartitionTarget *target, const Value *fields,
			  RowKind kind)
{
	int64 hash =
		bucket_hash(router->function, pick_values(router->function->keys, fields, router->key));

	dispatch_record(router->router.dispatch, target, bucket_of_hash(hash, target->bucket_count),
					fields, kind);
}

static void
hold_record(const PostponedRouter *router, PartitionTarget *target, const Value *fields,
			RowKind kind)
{
	HeldRows *held = target->routing;

	if (held == NULL)
	{
		held = target->routing = palloc0(sizeof(HeldRows));
		held->run = spool_start_run(router->state->spool);
	}
	array_each(field, router->state->schema->fields)
	{
		Value value = router->record[field->position] = fields[field->position];

		if (!value.is_null)
			held->bytes +=
				(int64) (field->type.layout == LAYOUT_BYTES ? value.bytes.size
															: layout_width(field->type.layout));
	}
	router->record[router->kind_column] = (Value){.integer = kind};
	spool_append(held->run, router->record);
	held->count++;
}

static void
route(Router *base, const Value *fields, RowKind kind, int stored_bucket)
{
	const PostponedRouter *router = container_of(base, PostponedRouter, router);
	PartitionTarget *target = dispatch_partition(base->dispatch, fields);

	if (target->bucket_count != NO_BUCKET_COUNT)
		route_by_hash(router, target, fields, kind);
	else
		hold_record(router, target, fields, kind);
}

static void
release_held_rows(const PostponedRouter *router, PartitionTarget *target, const HeldRows *held)
{
	const WriteState *state = router->state;
	const TableOptionId most = OPTION_POSTPONE_BATCH_WRITE_FIXED_BUCKET_MAX_PARALLELISM;
	int64 limit = positive_option(state->schema, most, option_integer(state->schema, most));
	int64 needed = buckets_needed(state->schema, held->count, held->bytes);
	BatchSource *records;

	/* A trigger may have written to the partition meanwhile. */
	target->bucket_count = stored_bucket_count(state->view, target->state);
	if (target->bucket_count == NO_BUCKET_COUNT)
		target->bucket_count = (int) Min(needed, limit);
	MemoryContextSwitchTo(state->scratch);
	records = spool_read(held->run);
	MemoryContextSwitchTo(state->context);
	for (Batch *batch; (batch = records->next(records)) != NULL;)
		for (int row = 0; row < batch->row_count; row++)
		{
			batch_row(batch, row, router->columns.count, router->record);
			route_by_hash(router, target, router->record,
						  (RowKind) router->record[router->kind_column].integer);
		}
	MemoryContextReset(state->scratch);
	spool_clear(held->run);
}

static void
finish(Router *base)
{
	PartitionTargetArray targets = dispatch_partitions(base->dispatch);

	array_each(target, targets)
		if (target->routing != NULL)
			release_held_rows(container_of(base, PostponedRouter, router), target, target->routing);
}

Router *
postponed_router_create(WriteState *state)
{
	PostponedRouter *router = palloc(sizeof(PostponedRouter));
	FieldArray columns = record_columns(state->schema);

	*router = (PostponedRouter){{dispatch_create(state, postponed_bucket_count), route, finish},
								state,
								bucket_function_require(state->schema),
								columns,
								fields_find(columns, value_kind_field.id),
								palloc0(columns.count * sizeof(Value)),
								palloc(columns.count * sizeof(Value))};
	return &router->router;
}

/*
 * Rows are spooled by bucket and written one bucket at a time, so memory does not grow with the
 * number of partitions.
 */
#include "write/table_writer.h"

#include "base/progress.h"
#include "base/settings.h"
#include "commit/row_ids.h"
#include "table/schema/options.h"
#include "table/value/binary_row.h"
#include "table/value/bucket.h"
#include "table/value/value_text.h"
#include "write/data_writer.h"
#include "write/row_buffer.h"
#include "write/sort.h"

/* After this many partitions, reading all manifests once is cheaper than asking for each. */
#define MAX_SINGLE_LOOKUPS 8

typedef struct Destination
{
	int bucket;
	SpoolRun *run;
	int64 row_count;
} Destination;

typedef struct PartitionTarget
{
	const PartitionState *stored; /* in the snapshot */
	const PartitionState *state;  /* with the outline of the transaction's own files */
	int bucket_count;			  /* UNHASHED_BUCKETS if rows are not hashed */
	OperationSet guarded;
	Map *by_bucket;
	ArrayOf(Destination *) destinations;
} PartitionTarget;

/*
 * Gives all records of a statement in one bucket the same sequence number, the bucket's highest
 * plus one. That is enough, since they are merged first and each key is left with one. Java numbers
 * each record (MergeTreeWriter), and a job that the guard cannot see yet starts from the same
 * number. So from its second record on, that job's later changes outrank all of ours.
 */
typedef struct Renumbering
{
	BatchSource source;
	BatchSource *records;
	int column;
	int64 cells[BATCH_ROWS];
} Renumbering;

struct TableWriter
{
	MemoryContext context;
	MemoryContext scratch;
	const TableView *view;
	const TableSchema *schema;
	FileMaker *maker;
	BucketFunction *bucket_function; /* NULL if rows are not hashed */
	const MergeRules *rules;		 /* NULL without a primary key */
	size_t
		memory_limit; /* for each of spool, sort and row group, of which two are in use at once */
	Spool *spool;

	/*
	 * Rows without a key need no sorting, and most statements have one destination. So those of the
	 * first destination bypass the spool.
	 */
	const Destination *direct; /* NULL with a primary key */
	DataWriter *direct_writer;
	RowBuffer *direct_rows;

	Map *by_partition;
	ArrayOf(PartitionTarget *) partitions;
	PartitionTarget *last_partition;
	PartitionSet all_partitions; /* by_row is NULL until they are read */

	Value *record;
	Value *key;
	StringInfoData partition_row;
	int64 row_count;
};

TableWriter *
table_writer_create(const TableView *view, FileMaker *maker)
{
	TableWriter *writer = palloc0(sizeof(TableWriter));
	const TableSchema *schema = view->schema;
	FieldArray columns = record_columns(schema);

	writer->context = CurrentMemoryContext;
	writer->scratch = context_create("Paimon bucket writing");
	writer->view = view;
	writer->schema = schema;
	writer->maker = maker;

	if (routes_by_hash(schema))
		writer->bucket_function = bucket_function_require(schema);
	if (schema_has_primary_key(schema))
		writer->rules = merge_rules_create(schema, columns);
	writer->memory_limit = maintenance_memory_limit() / 2;
	writer->spool = spool_create(columns, writer->memory_limit);
	writer->by_partition = map_create();
	writer->record = palloc(columns.count * sizeof(Value));
	writer->key = palloc(columns.count * sizeof(Value));
	initStringInfo(&writer->partition_row);
	return writer;
}

static const PartitionState *
look_up_partition(TableWriter *writer, Bytes row)
{
	const TableView *view = writer->view;
	const TableSchema *schema = writer->schema;
	PartitionState *empty = partition_create(schema, row, schema->origin);
	PartitionQuery query = {0};
	PartitionSet found;

	/* Without buckets, nothing in a partition bears on a new file there. */
	if (schema->bucket_mode == BUCKETS_UNAWARE)
		return empty;
	if (writer->partitions.count < MAX_SINGLE_LOOKUPS)
	{
		query = partition_query_for(schema, (PartitionArray){&empty, 1, 1});
		found = partitions_read(view->table, schema, view->snapshot, &query);
		return partitions_provide(&found, schema, row, schema->origin);
	}
	if (writer->all_partitions.by_row == NULL)
		writer->all_partitions = partitions_read(view->table, schema, view->snapshot, &query);
	return partitions_provide(&writer->all_partitions, schema, row, schema->origin);
}

static const PartitionState *
add_own_files(const TableView *view, const PartitionState *stored)
{
	return view->schema->bucket_mode != BUCKETS_UNAWARE ? own_changes_outline(view->own, stored)
														: stored;
}

static int
routing_count(const TableWriter *writer, const PartitionState *partition)
{
	const TableSchema *schema = writer->schema;
	int count = partition_bucket_count(partition);

	if (count == MIXED_BUCKET_COUNTS)
		ereport(
			ERROR, errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
			errmsg(
				"cannot write to %s of Paimon table \"%s\": it has files of different bucket counts",
				partition_describe(schema, partition), writer->view->table->name),
			errhint(
				"Stop the jobs that write it, and repair it with paimon.rescale() and force => true."));
	if (count != NO_BUCKET_COUNT && count != schema->bucket_count &&
		schema->partition_keys.count == 0)
		ereport(
			ERROR, errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
			errmsg("Paimon table \"%s\" has %d buckets, but its option \"bucket\" says %d",
				   writer->view->table->name, count, schema->bucket_count),
			errhint(
				"Rescale it to %d with paimon.rescale(), or set the option to %d with paimon.set_options().",
				schema->bucket_count, count));
	return count != NO_BUCKET_COUNT ? count : schema->bucket_count;
}

static const Value *
pick_values(const TableWriter *writer, FieldArray fields, const Value *row)
{
	for (int i = 0; i < fields.count; i++)
		writer->key[i] = row[fields.items[i]->position];
	return writer->key;
}

/*
 * Java looks for a partition's files in the folder that it would name itself, and its releases
 * print some reals differently.
 */
static void
require_certain_folder(const TableWriter *writer, const Value *fields)
{
	array_each(key, writer->schema->partition_keys)
		if (!value_text_is_certain(&fields[key->position], &key->type))
			fail_unsupported(
				"write", writer->view->table->name,
				"the value %g of partition column \"%s\", which Java versions spell differently,",
				fields[key->position].real, key->name);
}

static PartitionTarget *
find_partition(TableWriter *writer, const Value *fields)
{
	FieldArray keys = writer->schema->partition_keys;
	PartitionTarget *target = writer->last_partition;
	Bytes row;

	if (target != NULL && keys.count == 0)
		return target;
	binary_row_encode(&writer->partition_row, keys, pick_values(writer, keys, fields));
	row = bytes_of_buffer(&writer->partition_row);
	if (target == NULL || !bytes_equal(row, target->state->row))
		target = map_get(writer->by_partition, row);
	if (target == NULL)
	{
		require_certain_folder(writer, fields);
		target = palloc0(sizeof(PartitionTarget));
		target->stored = look_up_partition(writer, row);
		target->state = add_own_files(writer->view, target->stored);
		target->bucket_count = routing_count(writer, target->state);
		target->guarded =
			guard_require(writer->view->guard, OP_INSERT, target->state, settings.jobs_are_stopped);
		target->by_bucket = map_create();
		map_put(writer->by_partition, target->state->row, target);
		array_push(writer->partitions, target);
	}
	return writer->last_partition = target;
}

static Destination *
find_destination(TableWriter *writer, PartitionTarget *target, const Value *fields)
{
	BucketFunction *function = writer->bucket_function;
	int bucket =
		function != NULL
			? bucket_of_hash(bucket_hash(function, pick_values(writer, function->keys, fields)),
							 target->bucket_count)
			: 0;
	Destination *destination;

	if (target->destinations.count > 0 && target->destinations.items[0]->bucket == bucket)
		return target->destinations.items[0];
	destination = map_get(target->by_bucket, bytes_of(&bucket, sizeof(bucket)));
	if (destination == NULL)
	{
		destination = palloc(sizeof(Destination));
		*destination = (Destination){.bucket = bucket, .run = spool_start_run(writer->spool)};
		map_put(target->by_bucket, bytes_of(&destination->bucket, sizeof(bucket)), destination);
		array_push(target->destinations, destination);
	}
	return destination;
}

/* One more than the bucket's highest, at any level and in the transaction's own files. */
static int64
next_sequence(const PartitionState *partition, int bucket)
{
	int64 next = 0;

	array_each(entry, partition->files)
		if (entry->bucket == bucket)
			next = Max(next, entry->file.max_sequence + 1);
	return next;
}

static DataWriter *
create_data_writer(const TableWriter *writer, const PartitionTarget *target, int bucket,
				   const char *prefix)
{
	return data_writer_create(
		writer->maker, (BucketTarget){.partition = target->state->row,
									  .bucket = bucket,
									  .total_buckets = target->bucket_count,
									  .name_prefix = prefix,
									  .memory_limit = writer->memory_limit,
									  .first_sequence = next_sequence(target->state, bucket)});
}

static void
write_direct_rows(const TableWriter *writer)
{
	Batch *batch = row_buffer_take(writer->direct_rows);

	data_writer_append(writer->direct_writer, batch, &batch->selection);
}

static void
add_append_row(TableWriter *writer, const PartitionTarget *target, const Destination *destination,
			   const Value *fields)
{
	if (writer->direct == NULL)
	{
		writer->direct = destination;
		writer->direct_writer = create_data_writer(writer, target, destination->bucket,
												   data_file_prefix(writer->schema));
		writer->direct_rows = row_buffer_create(writer->schema->fields);
	}
	if (destination != writer->direct)
		spool_append(destination->run, fields);
	else if (row_buffer_add(writer->direct_rows, fields))
		write_direct_rows(writer);
}

static EntryArray
write_append_bucket(TableWriter *writer, const PartitionTarget *target,
					const Destination *destination)
{
	DataWriter *data;

	if (destination == writer->direct)
	{
		write_direct_rows(writer);
		return data_writer_finish(writer->direct_writer);
	}
	data =
		create_data_writer(writer, target, destination->bucket, data_file_prefix(writer->schema));
	MemoryContextSwitchTo(writer->scratch);
	data_writer_drain(data, spool_read(destination->run));
	MemoryContextSwitchTo(writer->context);
	MemoryContextReset(writer->scratch);
	spool_clear(destination->run);
	return data_writer_finish(data);
}

void
table_writer_add(TableWriter *writer, const Value *fields, RowKind kind)
{
	MemoryContext caller = MemoryContextSwitchTo(writer->context);
	PartitionTarget *target = find_partition(writer, fields);
	Destination *destination = find_destination(writer, target, fields);

	if (writer->rules != NULL)
	{
		memcpy(writer->record, fields, writer->schema->fields.count * sizeof(Value));
		writer->record[writer->rules->sequence] = (Value){.integer = destination->row_count};
		writer->record[writer->rules->kind] = (Value){.integer = kind};
		spool_append(destination->run, writer->record);
	}
	else
		add_append_row(writer, target, destination, fields);
	destination->row_count++;
	if (++writer->row_count % BATCH_ROWS == 0)
		progress_advance(BATCH_ROWS);
	MemoryContextSwitchTo(caller);
}

static Batch *
next_renumbered(BatchSource *source)
{
	Renumbering *renumbering = container_of(source, Renumbering, source);
	Batch *batch = renumbering->records->next(renumbering->records);

	if (batch == NULL)
		return NULL;
	batch_replace_column(batch, renumbering->column,
						 (Vector){.layout = LAYOUT_INTEGER, .cells = renumbering->cells});
	return batch;
}

static BatchSource *
renumber(const TableWriter *writer, BatchSource *records, int64 number)
{
	Renumbering *renumbering = palloc(sizeof(Renumbering));

	renumbering->source.next = next_renumbered;
	renumbering->records = records;
	renumbering->column = writer->rules->sequence;
	for (int row = 0; row < BATCH_ROWS; row++)
		renumbering->cells[row] = number;
	return &renumbering->source;
}

static void
write_keyed_bucket(TableWriter *writer, const PartitionTarget *target,
				   const Destination *destination, PartitionChange *change)
{
	const TableSchema *schema = writer->schema;
	DataWriter *data =
		create_data_writer(writer, target, destination->bucket, data_file_prefix(schema));
	DataWriter *changelog = NULL;
	int64 number = next_sequence(target->state, destination->bucket);
	SpoolRunArray runs;

	if (option_is(schema, OPTION_CHANGELOG_PRODUCER, "input"))
		changelog = create_data_writer(writer, target, destination->bucket,
									   option_string(schema, OPTION_CHANGELOG_FILE_PREFIX));
	MemoryContextSwitchTo(writer->scratch);
	if (changelog != NULL)
	{
		data_writer_drain(changelog, renumber(writer, spool_read(destination->run), number));
		data_writer_finish(changelog);
	}
	runs = sort_into_runs(writer->rules, spool_read(destination->run), writer->spool,
						  writer->memory_limit);
	spool_clear(destination->run);
	data_writer_drain(data, renumber(writer,
									 merge_spooled_runs(writer->rules, runs, writer->spool,
														filter_junction(FILTER_AND)),
									 number));
	array_each(run, runs)
		spool_clear(run);
	MemoryContextSwitchTo(writer->context);
	MemoryContextReset(writer->scratch);

	array_push_all(change->added, data_writer_finish(data));
	if (changelog != NULL)
		array_push_all(change->changelog, data_writer_finish(changelog));
}

/* The commit gives the final numbers. These let the transaction read its own rows until then. */
static void
number_provisionally(const TableView *view, RowIdCounter *row_ids, PartitionChange *change)
{
	array_each(entry, change->added)
	{
		DataFile *file = unconstify(DataFile *, &entry->file);

		file->min_sequence = file->max_sequence = Max(view_snapshot_id(view), 0) + 1;
		if (view->schema->row_tracking)
			file->first_row_id = row_ids_take(row_ids, file);
		array_push(change->provisional, entry);
	}
}

/* Files of one snapshot would all have the same sequence number, so a key's older version could
 * win. */
static void
require_first_write_of_snapshot(const TableWriter *writer, const TableView *view)
{
	if (writer->rules == NULL || !sequences_are_snapshot_ids(writer->schema))
		return;
	array_each(target, writer->partitions)
		if (own_changes_of(view->own, target->stored->row).count > 0)
			ereport(
				ERROR, errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
				errmsg("cannot write to %s of Paimon table \"%s\" twice in one transaction",
					   partition_describe(writer->schema, target->stored), view->table->name),
				errdetail(
					"With sequence.snapshot-ordering, the changes of one commit have no order."),
				errhint("Commit first."));
}

static PartitionChange *
write_partition(TableWriter *writer, const PartitionTarget *target)
{
	PartitionChange *change = change_create(
		target->state, PREMISE_BUCKET_COUNT | (writer->rules != NULL ? PREMISE_NOT_OUTRANKED : 0));

	change->premise.seen = NULL;
	change->premise.guarded = target->guarded;
	array_each(destination, target->destinations)
	{
		if (writer->rules != NULL)
			write_keyed_bucket(writer, target, destination, change);
		else
			array_push_all(change->added, write_append_bucket(writer, target, destination));
	}
	return change;
}

PartitionChangeArray
table_writer_finish(TableWriter *writer, const TableView *view, uint32 conditions)
{
	MemoryContext caller = MemoryContextSwitchTo(writer->context);
	RowIdCounter row_ids = {view_next_row_id(view)};
	PartitionChangeArray changes = {0};

	progress_expect(2 * writer->row_count);
	require_first_write_of_snapshot(writer, view);
	array_each(target, writer->partitions)
	{
		PartitionChange *change;

		/* Another part of the statement, or a trigger, may have written there since we looked. */
		if (view->own.count != writer->view->own.count)
			target->state = add_own_files(view, target->stored);
		change = write_partition(writer, target);
		change->premise.conditions |= conditions;
		if (sequences_are_snapshot_ids(writer->schema))
			number_provisionally(view, &row_ids, change);
		if (change->added.count + change->changelog.count > 0)
			array_push(changes, change);
	}
	spool_close(writer->spool);
	MemoryContextSwitchTo(caller);
	return changes;
}

#include "write/bucket/dispatch.h"

#include "base/settings.h"
#include "table/value/binary_row.h"
#include "table/value/value_text.h"
#include "write/bucket/append_bucket.h"
#include "write/bucket/keyed_bucket.h"
#include "write/bucket/overwrite.h"

/* After this many partitions, reading all manifests once is cheaper than asking for each. */
#define MAX_SINGLE_LOOKUPS 8

struct Dispatch
{
	WriteState *state;
	BucketCounter count_buckets;
	KeyedWriter *keyed; /* one of these two is NULL */
	AppendWriter *append;

	Map *by_partition;
	PartitionTargetArray partitions;
	PartitionTarget *last_partition;
	PartitionSet all_partitions; /* by_row is NULL until they are read */
	Value *key;
	StringInfoData partition_row;
};

Dispatch *
dispatch_create(WriteState *state, BucketCounter count_buckets)
{
	Dispatch *dispatch = palloc(sizeof(Dispatch));

	*dispatch = (Dispatch){state, count_buckets, .by_partition = map_create(),
						   .key = palloc(state->schema->partition_keys.count * sizeof(Value))};
	if (schema_has_primary_key(state->schema))
		dispatch->keyed = keyed_writer_create(state);
	else
		dispatch->append = append_writer_create(state);
	initStringInfo(&dispatch->partition_row);
	return dispatch;
}

static const PartitionState *
look_up_partition(Dispatch *dispatch, Bytes row)
{
	const TableView *view = dispatch->state->view;
	const TableSchema *schema = view->schema;
	PartitionState *empty = partition_create(schema, row, schema->origin);
	PartitionQuery query = {0};
	PartitionSet found;

	/* Without buckets, nothing in a partition bears on a new file there. */
	if (schema->bucket_mode == BUCKETS_UNAWARE && !view->is_overwrite)
		return empty;
	if (dispatch->partitions.count < MAX_SINGLE_LOOKUPS)
	{
		query = partition_query_for(schema, (PartitionArray){&empty, 1, 1});
		found = partitions_read(view->table, schema, view->snapshot, &query);
		return partitions_provide(&found, schema, row, schema->origin);
	}
	if (dispatch->all_partitions.by_row == NULL)
		dispatch->all_partitions = partitions_read(view->table, schema, view->snapshot, &query);
	return partitions_provide(&dispatch->all_partitions, schema, row, schema->origin);
}

static const PartitionState *
add_own_files(const TableView *view, const PartitionState *stored)
{
	return view->schema->bucket_mode != BUCKETS_UNAWARE ? own_changes_outline(view->own, stored)
														: stored;
}

/*
 * Java looks for a partition's files in the folder that it would name itself, and its releases
 * print some reals differently.
 */
static void
require_certain_folder(const TableView *view, const Value *fields)
{
	array_each(key, view->schema->partition_keys)
		if (!value_text_is_certain(&fields[key->position], &key->type))
			fail_unsupported(
				"write", view->table->name,
				"the value %g of partition column \"%s\", which Java versions spell differently,",
				fields[key->position].real, key->name);
}

static PartitionTarget *
add_partition(Dispatch *dispatch, Bytes row)
{
	const TableView *view = dispatch->state->view;
	PartitionTarget *target = palloc0(sizeof(PartitionTarget));
	TableOperation operation = dispatch->state->operation;

	target->stored = look_up_partition(dispatch, row);
	target->state = add_own_files(view, target->stored);
	target->bucket_count = dispatch->count_buckets(view, target->state);
	target->change = change_create_write(target->stored->row);
	if (view->is_overwrite && operation != OP_COMPACT)
	{
		require_overwritable(view, target->stored, &target->change->premise);
		operation = OP_TRUNCATE;
	}
	target->change->premise.guarded =
		guard_require(view->guard, operation, target->state, settings.jobs_are_stopped);
	target->by_bucket = map_create();
	map_put(dispatch->by_partition, target->stored->row, target);
	array_push(dispatch->partitions, target);
	return target;
}

PartitionTarget *
dispatch_partition(Dispatch *dispatch, const Value *fields)
{
	FieldArray keys = dispatch->state->schema->partition_keys;
	PartitionTarget *target = dispatch->last_partition;
	Bytes row;

	if (target != NULL && keys.count == 0)
		return target;
	binary_row_encode(&dispatch->partition_row, keys, pick_values(keys, fields, dispatch->key));
	row = bytes_of_buffer(&dispatch->partition_row);
	if (target == NULL || !bytes_equal(row, target->stored->row))
		target = map_get(dispatch->by_partition, row);
	if (target == NULL)
	{
		require_certain_folder(dispatch->state->view, fields);
		target = add_partition(dispatch, row);
	}
	return dispatch->last_partition = target;
}

PartitionTargetArray
dispatch_partitions(const Dispatch *dispatch)
{
	return dispatch->partitions;
}

void
dispatch_record(Dispatch *dispatch, PartitionTarget *target, int bucket, const Value *fields,
				RowKind kind)
{
	Destination *destination = destination_provide(dispatch->state, target, bucket);

	if (dispatch->keyed != NULL)
		keyed_bucket_add(dispatch->keyed, destination, fields, kind);
	else
		append_bucket_add(dispatch->append, target, destination, fields);
	destination->row_count++;
}

void
dispatch_update_view(Dispatch *dispatch, const TableView *view)
{
	if (view->own.count != dispatch->state->view->own.count)
		array_each(target, dispatch->partitions)
			target->state = add_own_files(view, target->stored);
	dispatch->state->view = view;
}

void
dispatch_write(Dispatch *dispatch, const PartitionTarget *target)
{
	array_each(destination, target->destinations)
	{
		if (dispatch->keyed != NULL)
			keyed_bucket_write(dispatch->keyed, target, destination);
		else
			append_bucket_write(dispatch->append, target, destination);
	}
}

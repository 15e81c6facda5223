#include "write/table_writer.h"

#include "base/progress.h"
#include "base/settings.h"
#include "commit/row_ids.h"
#include "table/schema/options.h"
#include "table/value/bucket.h"
#include "write/router/postponed_router.h"

struct TableWriter
{
	WriteState state;
	Router *router;
	int64 row_count;
};

static Router *
choose_router(WriteState *state)
{
	if (state->schema->bucket_mode == BUCKETS_POSTPONED)
		return postponed_router_create(state);
	if (state->schema->bucket_mode == BUCKETS_DYNAMIC)
		return keys_span_partitions(state->schema) ? spanning_router_create(state)
												   : dynamic_router_create(state);
	if (routes_by_hash(state->schema))
		return fixed_router_create(state, fixed_bucket_count);
	return unaware_router_create(state);
}

TableWriter *
table_writer_create(const TableView *view, FileMaker *maker, TableOperation operation)
{
	TableWriter *writer = palloc0(sizeof(TableWriter));
	size_t memory_limit = maintenance_memory_limit() / 2;

	writer->state =
		(WriteState){.context = CurrentMemoryContext,
					 .scratch = context_create("Paimon bucket writing"),
					 .view = view,
					 .schema = view->schema,
					 .maker = maker,
					 .operation = operation,
					 .memory_limit = memory_limit,
					 .spool = spool_create(written_columns(view->schema, operation), memory_limit)};
	writer->router = choose_router(&writer->state);
	return writer;
}

void
table_writer_add(TableWriter *writer, const Value *fields, RowKind kind, int stored_bucket)
{
	MemoryContext caller = MemoryContextSwitchTo(writer->state.context);

	writer->router->route(writer->router, fields, kind, stored_bucket);
	if (++writer->row_count % BATCH_ROWS == 0)
		progress_advance(BATCH_ROWS);
	MemoryContextSwitchTo(caller);
}

PartitionArray
table_writer_partitions(const TableWriter *writer)
{
	PartitionTargetArray targets = dispatch_partitions(writer->router->dispatch);
	PartitionArray partitions = {0};

	array_each(target, targets)
		array_push(partitions, unconstify(PartitionState *, target->stored));
	return partitions;
}

/* Another engine could come to another row if it met a key's records merged in advance. */
bool
merges_own_writes(const TableSchema *schema)
{
	return schema_has_primary_key(schema) && sequences_are_snapshot_ids(schema) &&
		   schema->engine == ENGINE_DEDUPLICATE && !option_boolean(schema, OPTION_IGNORE_DELETE);
}

/* The commit gives the final numbers. These let the transaction read its own rows until then. */
static void
number_provisionally(const WriteState *state, RowIdCounter *row_ids, const PartitionTarget *target)
{
	const TableView *view = state->view;
	PartitionChange *change = target->change;

	/* A fold of pending files may come first, and have the next snapshot's number. */
	int64 number =
		Max(view_snapshot_id(view), 0) + 1 + (view->schema->bucket_mode == BUCKETS_POSTPONED);

	if (merges_own_writes(view->schema))
		array_each(entry, target->state->files)
			number = Max(number, Min(entry->file.max_sequence, PG_INT64_MAX - 1) + 1);
	array_each(entry, change->added)
	{
		DataFile *file = unconstify(DataFile *, &entry->file);

		file->min_sequence = file->max_sequence = number;
		if (rows_keep_ids(view->schema, state->operation))
		{
			array_push(change->revised, entry);
			continue;
		}
		if (view->schema->row_tracking)
			file->first_row_id = row_ids_take(row_ids, file);
		array_push(change->provisional, entry);
	}
}

/* A fold or another compaction is published earlier, in a snapshot of its own. */
static bool
has_own_write(const TableView *view, Bytes partition)
{
	PartitionChangeArray changes = own_changes_of(view->own, partition);

	array_each(change, changes)
		if (change->provisional.count > 0)
			return true;
	return false;
}

/*
 * Files of one snapshot would all have the same sequence number, so a key's older version could
 * win.
 */
static void
require_first_write_of_snapshot(const TableView *view, PartitionTargetArray targets)
{
	if (!schema_has_primary_key(view->schema) || !sequences_are_snapshot_ids(view->schema) ||
		merges_own_writes(view->schema))
		return;
	array_each(target, targets)
		if (has_own_write(view, target->stored->row))
			ereport(
				ERROR, errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
				errmsg("cannot write to %s of Paimon table \"%s\" twice in one transaction",
					   partition_describe(view->schema, target->stored), view->table->name),
				errdetail(
					"With sequence.snapshot-ordering, the changes of one commit have no order."),
				errhint("Commit first."));
}

PartitionChangeArray
table_writer_finish(TableWriter *writer, const TableView *view, uint32 conditions)
{
	MemoryContext caller = MemoryContextSwitchTo(writer->state.context);
	Router *router = writer->router;
	RowIdCounter row_ids = {view_next_row_id(view)};
	PartitionChangeArray changes = {0};
	PartitionTargetArray targets;

	progress_expect(2 * writer->row_count);
	dispatch_update_view(router->dispatch, view);
	if (router->finish != NULL)
		router->finish(router);
	targets = dispatch_partitions(router->dispatch);
	require_first_write_of_snapshot(view, targets);
	array_each(target, targets)
	{
		PartitionChange *change = target->change;

		dispatch_write(router->dispatch, target);
		change->premise.conditions |= conditions;
		if (sequences_are_snapshot_ids(view->schema))
			number_provisionally(&writer->state, &row_ids, target);
		if (change->added.count + change->changelog.count > 0)
			array_push(changes, change);
	}
	spool_close(writer->state.spool);
	MemoryContextSwitchTo(caller);
	return changes;
}

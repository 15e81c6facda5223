#include "fdw/xact/folding.h"

#include "action/postpone/fold.h"
#include "fdw/xact/transaction.h"
#include "write/router/postponed_router.h"

/* Each statement asks, so this must not look at all that the transaction has written. */
static PartitionArray
still_pending(const TableView *view, PartitionArray stored)
{
	PartitionArray unfolded = {0};

	array_each(partition, stored)
		if (pending_files(view->schema, partition).count > 0 &&
			pending_files(view->schema, own_changes_outline(view->own, partition)).count > 0)
			array_push(unfolded, partition);
	return unfolded;
}

static void
add_folds(const Step *step, const TableView *view, PartitionArray partitions)
{
	PartitionChangeArray changes = fold_for_change(view, partitions, step->staged);
	MemoryContext caller = MemoryContextSwitchTo(step->context);

	array_each(change, changes)
		step_add_change(step, change_copy(change, step->set->base->schema->origin));
	MemoryContextSwitchTo(caller);
}

void
fold_before_scan(const Binding *binding, const Filter *filter, FieldArray columns,
				 CommandId command)
{
	SnapshotRef *ref = transaction_begin_write(binding);
	MemoryContext scratch = context_create("Paimon fold");
	MemoryContext caller = MemoryContextSwitchTo(scratch);
	const TableView *view = write_set_view(ref, binding->table, InvalidCommandId);
	PartitionQuery query = {filter, columns};
	PartitionArray unfolded =
		still_pending(view, partitions_read(view->table, view->schema, view->snapshot, &query).all);

	if (unfolded.count > 0)
		add_folds(step_begin(ref, STEP_PRELUDE, command), view, unfolded);
	MemoryContextSwitchTo(caller);
	MemoryContextDelete(scratch);
}

void
fold_before_write(const Step *step, const TableView *view, PartitionArray partitions)
{
	PartitionArray unfolded;

	/* The write must then see whether another partition has one of its keys. */
	if (keys_span_partitions(view->schema))
		partitions =
			partitions_read(view->table, view->schema, view->snapshot, &(PartitionQuery){0}).all;
	unfolded = still_pending(view, partitions);
	if (unfolded.count > 0)
		add_folds(step, view, unfolded);
}

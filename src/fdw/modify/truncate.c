#include "fdw/modify/truncate.h"

#include "access/xact.h"

#include "action/overwrite.h"
#include "fdw/xact/overwriting.h"
#include "fdw/xact/transaction.h"

/* The changes borrow from the context, so it goes to the step. The reference must not. */
static void
truncate_foreign_table(Oid relation)
{
	MemoryContext ref_context = context_create("Paimon truncation's snapshot");
	MemoryContext context = context_create("Paimon truncation");
	MemoryContext caller = MemoryContextSwitchTo(context);
	const Binding *binding = binding_open(relation);
	PartitionChangeArray changes;
	SnapshotRef *ref;
	Step *step;

	MemoryContextSwitchTo(ref_context);
	ref = transaction_begin_write(binding);
	MemoryContextSwitchTo(context);
	write_set_flush(ref, GetCurrentCommandId(true));
	changes = truncate_table(write_set_view(ref, binding->table, InvalidCommandId));

	step = step_begin(ref, STEP_EMPTY, GetCurrentCommandId(true));
	step->operation = OP_TRUNCATE;
	MemoryContextSetParent(context, step->context);
	array_each(change, changes)
		step_add_change(step, change);
	require_earlier_rows_gone(step);
	MemoryContextSwitchTo(caller);
	MemoryContextDelete(ref_context);
}

void
truncate_foreign_tables(List *relations, DropBehavior behavior, bool restart_sequences)
{
	ListCell *cell;

	foreach(cell, relations)
		truncate_foreign_table(RelationGetRelid((Relation) lfirst(cell)));
	CommandCounterIncrement();
}

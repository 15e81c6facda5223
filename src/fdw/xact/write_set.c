#include "fdw/xact/write_set.h"

#include "access/xact.h"

#include "base/secrecy.h"
#include "base/settings.h"
#include "write/bucket/overwrite.h"

static WriteSet *current;

WriteSet *
write_set_current(void)
{
	return current;
}

static WriteSet *
write_set_of(const SnapshotRef *ref)
{
	return current != NULL && current->base == ref ? current : NULL;
}

StepArray
write_set_steps(const SnapshotRef *ref)
{
	const WriteSet *set = write_set_of(ref);

	return set != NULL ? set->steps : (StepArray){0};
}

const TableSchema *
write_set_schema(const SnapshotRef *ref)
{
	StepArray steps = write_set_steps(ref);

	for (int i = steps.count - 1; i >= 0; i--)
		if (steps.items[i]->schema != NULL)
			return steps.items[i]->schema;
	return ref->schema;
}

/* A copy, so that a DELETE does not see its own work when it scans the table again. */
static const Bitmap *
rows_deleted_before(const WriteSet *set, CommandId command)
{
	Bitmap *deleted = bitmap_create();

	/* Steps delete different rows, so those of the later commands can be taken out again. */
	bitmap_unite(deleted, set->deleted);
	for (int i = set->steps.count - 1; i >= 0 && set->steps.items[i]->last_command >= command; i--)
	{
		const Step *step = set->steps.items[i];

		if (step->command >= command && step->deleted != NULL)
			bitmap_subtract(deleted, step->deleted);
	}
	return deleted;
}

TableView *
write_set_view(const SnapshotRef *ref, Table *table, CommandId command)
{
	const WriteSet *set = write_set_of(ref);
	TableView *view = palloc(sizeof(TableView));

	*view = (TableView){.table = table,
						.schema = ref->schema,
						.snapshot = ref->snapshot,
						.guard = ref->guard,
						.addresses = ref->addresses};
	view_add_second_branch(view, ref->second_branch);
	if (set != NULL)
	{
		view->own = overlay_before(set->overlay, command);
		view->is_overwrite = set->step_counts[STEP_EMPTY] > 0;
	}
	if (set != NULL && set->deleted != NULL)
		view->deleted = rows_deleted_before(set, command);
	return view;
}

void
step_buffer_rows(BufferedRows rows)
{
	WriteSet *set = rows.step->set;
	MemoryContext caller = MemoryContextSwitchTo(set->context);

	array_push(set->buffers, rows);
	MemoryContextSwitchTo(caller);
}

/* A buffer stays if its flush fails, so that its own statement comes to hear of that. */
static void
flush_buffers(WriteSet *set, CmdType operation, CommandId command)
{
	for (int i = 0; i < set->buffers.count;)
	{
		BufferedRows *rows = &set->buffers.items[i];

		if (rows->operation != operation || rows->step->command >= command)
		{
			i++;
			continue;
		}
		run_keeping_secrets(set->base->table->name, rows->flush, rows->argument);
		memmove(rows, rows + 1, (--set->buffers.count - i) * sizeof(BufferedRows));
	}
}

/*
 * A statement with several writes deletes and updates the rows from before it. Later records win
 * the merge, so what it inserts must come last.
 */
void
write_set_flush(const SnapshotRef *ref, CommandId command)
{
	WriteSet *set = write_set_of(ref);

	if (set == NULL)
		return;
	flush_buffers(set, CMD_DELETE, command);
	flush_buffers(set, CMD_UPDATE, command);
	flush_buffers(set, CMD_INSERT, command);
}

static WriteSet *
write_set_create(SnapshotRef *base)
{
	MemoryContext context = context_create("Paimon write set");
	MemoryContext caller = MemoryContextSwitchTo(context);
	WriteSet *set = palloc(sizeof(WriteSet));

	*set = (WriteSet){context, base, .overlay = overlay_create(base->schema)};
	snapshot_ref_retain(base, USE_WRITE_SET);
	MemoryContextSwitchTo(caller);
	MemoryContextSetParent(context, TopTransactionContext);
	return set;
}

Step *
step_begin(SnapshotRef *ref, StepKind kind, CommandId command)
{
	MemoryContext caller;
	MemoryContext context;
	Step *step;

	if (current != NULL)
		require_compatible_step(current, ref, kind);
	else
		current = write_set_create(ref);

	context = AllocSetContextCreate(current->context, "Paimon step", ALLOCSET_START_SMALL_SIZES);
	caller = MemoryContextSwitchTo(context);
	step = palloc(sizeof(Step));
	*step = (Step){.set = current,
				   .context = context,
				   .kind = kind,
				   .command = command,
				   .last_command = current->steps.count > 0
									   ? Max(array_last(current->steps)->last_command, command)
									   : command,
				   .subtransaction = GetCurrentSubTransactionId(),
				   .staged = staged_files_create(ref->table->catalog.storage)};
	MemoryContextSwitchTo(current->context);
	array_push(current->steps, step);
	current->step_counts[kind]++;
	MemoryContextSwitchTo(caller);
	return step;
}

void
step_add_change(const Step *step, const PartitionChange *change)
{
	WriteSet *set = step->set;
	MemoryContext caller = MemoryContextSwitchTo(set->context);

	array_push(set->changes, (StepChange){step, change});
	overlay_push(set->overlay, change, step->command);
	MemoryContextSwitchTo(caller);

	/* A table writer has asked before it wrote, but replaced rows do not come from one. */
	if (step->kind == STEP_APPEND && set->step_counts[STEP_EMPTY] > 0)
		require_overwritten(write_set_view(set->base, set->base->table, InvalidCommandId),
							change->partition);
}

static Bitmap *
bitmap_create_in(MemoryContext context)
{
	MemoryContext caller = MemoryContextSwitchTo(context);
	Bitmap *bitmap = bitmap_create();

	MemoryContextSwitchTo(caller);
	return bitmap;
}

static void
provide_bitmaps(Step *step)
{
	if (step->set->deleted == NULL)
		step->set->deleted = bitmap_create_in(step->set->context);
	if (step->deleted == NULL)
		step->deleted = bitmap_create_in(step->context);
}

static Step *
begin_with_deleted_rows(SnapshotRef *ref, CommandId command)
{
	Step *step = step_begin(ref, STEP_OVERWRITE, command);

	provide_bitmaps(step);
	step->operation = OP_DELETE;
	return step;
}

Step *
step_begin_deletion(SnapshotRef *ref, CommandId command)
{
	OperationSet guarded =
		guard_require(ref->guard, OP_DELETE_WHERE, NULL, settings.jobs_are_stopped);
	Step *step = begin_with_deleted_rows(ref, command);

	step->guarded = guarded;
	return step;
}

Step *
step_begin_rewriting(SnapshotRef *ref, CommandId command)
{
	Step *step = begin_with_deleted_rows(ref, command);

	step->is_rewriting = true;
	return step;
}

bool
write_set_has_deleted(const SnapshotRef *ref, int64 address)
{
	const WriteSet *set = write_set_of(ref);

	return set != NULL && set->deleted != NULL && bitmap_count_range(set->deleted, address, 1) > 0;
}

bool
step_delete_row(Step *step, int64 address)
{
	return bitmap_add(step->set->deleted, address) && bitmap_add(step->deleted, address);
}

void
step_delete_rows(Step *step, const Bitmap *addresses)
{
	provide_bitmaps(step);
	bitmap_unite(step->deleted, addresses);
	bitmap_unite(step->set->deleted, addresses);
}

/* Subtransactions are numbered as they begin, so this one's children have higher numbers. */
void
write_set_roll_back(SubTransactionId subtransaction)
{
	WriteSet *set = current;

	if (set == NULL)
		return;
	while (set->buffers.count > 0 &&
		   array_last(set->buffers).step->subtransaction >= subtransaction)
		set->buffers.count--;
	while (set->changes.count > 0 &&
		   array_last(set->changes).step->subtransaction >= subtransaction)
		set->changes.count--;
	overlay_truncate(set->overlay, set->changes.count);
	while (set->steps.count > 0 && array_last(set->steps)->subtransaction >= subtransaction)
	{
		Step *step = set->steps.items[--set->steps.count];

		set->step_counts[step->kind]--;
		if (step->kind != STEP_PRELUDE || !set->prelude_may_be_visible)
			staged_files_discard(step->staged);
		if (step->deleted != NULL)
			bitmap_subtract(set->deleted, step->deleted);
		MemoryContextDelete(step->context);
	}
	if (set->steps.count == 0)
		write_set_forget();
}

void
write_set_forget(void)
{
	WriteSet *set = current;

	current = NULL;
	if (set != NULL)
		MemoryContextDelete(set->context);
}

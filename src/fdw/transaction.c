#include "fdw/transaction.h"

#include "access/xact.h"
#include "tcop/utility.h"

#include "action/delete.h"
#include "base/settings.h"
#include "fdw/module.h"
#include "table/conflict.h"
#include "table/rest/access.h"
#include "table/schema_builder.h"
#include "table/schema_file.h"
#include "table/tag.h"

/* PostgreSQL can still abort after we have published. The files must then stay. */
static bool may_have_published;
static bool tag_is_in_doubt;
static bool hides_statement;

static MemoryContext published_context;
static PublishedSnapshotArray published;

Pin *
transaction_begin_write(const Binding *binding)
{
	static const char action[] = "a change to a Paimon table";

	PreventCommandIfReadOnly(action);
	PreventCommandIfParallelMode(action);
	PreventCommandDuringRecovery(action);
	require_updatable(binding->relation);
	if (binding->table->rest != NULL)
		rest_require_safe_commits(binding->table);
	if (IsolationIsSerializable())
		ereport(
			ERROR, errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
			errmsg("cannot change Paimon table \"%s\" in a SERIALIZABLE transaction",
				   binding->table->name),
			errdetail(
				"PostgreSQL could still fail the transaction after the change has been published."),
			errhint("Use READ COMMITTED or REPEATABLE READ."));
	return pin_for_writing(binding);
}

TableView *
transaction_view(const Pin *pin, Table *table, CommandId command)
{
	TableView *view = palloc(sizeof(TableView));

	*view = (TableView){.table = table,
						.schema = pin->schema,
						.snapshot = pin->snapshot,
						.addresses = pin->addresses};
	view_add_second_branch(view, pin->second_branch);
	array_each(pending, pin->changes)
		if (pending.command < command)
			array_push(view->changes, pending.change);
	if (pin->deleted != NULL)
	{
		Bitmap *deleted = bitmap_create();

		/* Steps delete different rows, so the later ones can be taken out again. */
		bitmap_unite(deleted, pin->deleted);
		array_each(step, pin->steps)
			if (step->command >= command && step->deleted != NULL)
				bitmap_subtract(deleted, step->deleted);
		view->deleted = deleted;
	}
	return view;
}

static void
require_compatible_step(const Pin *pin, StepKind kind)
{
	const Pin *changed = pin_with_steps();

	if (changed != NULL && changed != pin)
		ereport(ERROR, errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
				errmsg("cannot change Paimon table \"%s\" in a transaction that has changed \"%s\"",
					   pin->table->name, changed->table->name),
				errdetail("Paimon cannot commit to two tables at once."),
				errhint("Use one transaction for each table."));

	for (int i = pin->steps.count - 1; i >= 0 && kind != STEP_TAG; i--)
	{
		StepKind earlier = pin->steps.items[i]->kind;

		if (earlier == kind)
			return;
		if (earlier == STEP_SCHEMA || (kind == STEP_SCHEMA && earlier != STEP_TAG))
			ereport(
				ERROR, errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
				errmsg(
					"cannot change both the options and the rows of Paimon table \"%s\" in one transaction",
					pin->table->name),
				errhint("Commit first."));
		if (earlier == STEP_COMPACT || (kind == STEP_COMPACT && earlier != STEP_TAG))
			ereport(
				ERROR, errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
				errmsg(
					"cannot both compact Paimon table \"%s\" and change its rows in one transaction",
					pin->table->name),
				errdetail("Readers take a compaction's snapshot to change no row."),
				errhint("Commit first."));
		if (earlier != STEP_TAG)
			ereport(
				ERROR, errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
				errmsg(
					"cannot add rows to Paimon table \"%s\" and delete, rescale or drop in one transaction",
					pin->table->name),
				errdetail("Streaming readers would skip the snapshot, and so miss the new rows."),
				errhint("Commit first."));
	}
}

Step *
step_begin(Pin *pin, StepKind kind, CommandId command)
{
	MemoryContext caller;
	MemoryContext context;
	Step *step;

	require_compatible_step(pin, kind);
	context = AllocSetContextCreate(pin->context, "Paimon step", ALLOCSET_START_SMALL_SIZES);
	caller = MemoryContextSwitchTo(context);
	step = palloc(sizeof(Step));
	*step = (Step){.context = context,
				   .kind = kind,
				   .command = command,
				   .subtransaction = GetCurrentSubTransactionId(),
				   .staged = staged_files_create(pin->table->catalog.storage)};
	MemoryContextSwitchTo(pin->context);
	array_push(pin->steps, step);
	MemoryContextSwitchTo(caller);
	pin->held_by_transaction = true;
	return step;
}

void
step_add_change(Pin *pin, const Step *step, const PartitionChange *change)
{
	MemoryContext caller = MemoryContextSwitchTo(pin->context);

	array_push(pin->changes, (PendingChange){change, step->command, step->subtransaction});
	MemoryContextSwitchTo(caller);
}

static void
provide_bitmap(Bitmap **bitmap, MemoryContext context)
{
	if (*bitmap == NULL)
	{
		MemoryContext caller = MemoryContextSwitchTo(context);

		*bitmap = bitmap_create();
		MemoryContextSwitchTo(caller);
	}
}

bool
step_delete_row(Pin *pin, Step *step, int64 address)
{
	provide_bitmap(&pin->deleted, pin->context);
	provide_bitmap(&step->deleted, step->context);
	return bitmap_add(pin->deleted, address) && bitmap_add(step->deleted, address);
}

void
step_delete_rows(Pin *pin, Step *step, const Bitmap *addresses)
{
	provide_bitmap(&pin->deleted, pin->context);
	provide_bitmap(&step->deleted, step->context);
	bitmap_unite(step->deleted, addresses);
	bitmap_unite(pin->deleted, addresses);
}

void
transaction_hide_statement(void)
{
	hides_statement = true;
}

PublishedSnapshotArray
last_published_snapshots(void)
{
	return published;
}

static void
remember_snapshot(const Table *table, const TableSnapshot *snapshot, bool is_first)
{
	MemoryContext caller = MemoryContextSwitchTo(published_context);

	if (is_first)
	{
		MemoryContextReset(published_context);
		published = (PublishedSnapshotArray){0};
	}
	array_push(published,
			   (PublishedSnapshot){pstrdup(table->name), snapshot->id, snapshot->commit_kind});
	MemoryContextSwitchTo(caller);
}

/* An expiration may go in batches, but only if it is all that the transaction does. */
static int64
batch_size(const Pin *pin, int change_count)
{
	int64 size = 0;

	array_each(step, pin->steps)
	{
		if (step->kind != STEP_TAG && step->batch_size == 0)
			return change_count;
		size = Max(size, step->batch_size);
	}
	return size;
}

static bool
has_compacted(const Pin *pin)
{
	array_each(step, pin->steps)
		if (step->kind == STEP_COMPACT)
			return true;
	return false;
}

/* It takes a snapshot of its own: the one that removes a file has to describe it. */
static void
publish_purge(ChangeSet set, bool is_first)
{
	const TableSnapshot *snapshot;

	set.changes.count = 0;
	set.purges = true;
	snapshot = commit_changes(&set);
	if (snapshot != NULL)
		remember_snapshot(set.table, snapshot, is_first);
}

static void
publish_changes(const Pin *pin, PartitionChangeArray changes)
{
	ChangeSet set = {pin->table, pin->schema, pin->snapshot,
					 .tolerate_inserts = settings.delete_tolerates_inserts,
					 .may_be_published = &may_have_published};
	int64 size = batch_size(pin, changes.count);
	bool is_first = true;

	for (int start = 0; start < changes.count; start += set.changes.count)
	{
		const TableSnapshot *snapshot;

		set.changes =
			(PartitionChangeArray){changes.items + start, (int) Min(size, changes.count - start)};
		snapshot = commit_changes(&set);
		if (snapshot == NULL)
			continue;
		remember_snapshot(pin->table, snapshot, is_first);
		is_first = false;

		/* If nobody came in between, the remaining partitions are still as they were seen. */
		if (set.base != NULL && snapshot->id == set.base->id + 1)
			set.base = snapshot;
	}
	if (has_compacted(pin))
		publish_purge(set, is_first);
}

static void
publish_metadata_step(const Pin *pin, const Step *step)
{
	if (step->kind == STEP_SCHEMA && step->schema != NULL)
		schema_publish(pin->table, step->schema, &may_have_published);
	else if (step->kind == STEP_TAG && step->tagged != NULL)
		tag_create(pin->table, pin->schema, step->tag, step->tagged, step->staged,
				   &tag_is_in_doubt);
}

/* New tags come first, so that they protect their snapshots. An abort takes them back. */
static void
publish(Pin *pin)
{
	TableView *view = transaction_view(pin, pin->table, InvalidCommandId);

	if (view->deleted != NULL && bitmap_count(view->deleted) > 0)
	{
		PartitionChangeArray deletions;

		require_base_snapshot(pin->table, pin->snapshot);
		deletions = write_deletions(
			view, file_maker_create(pin->table, pin->schema, array_last(pin->steps)->staged));

		array_each(change, deletions)
			array_push(view->changes, change);
	}
	array_each(step, pin->steps)
	{
		if (step->kind == STEP_SCHEMA && pin->snapshot == NULL)
			require_still_empty(pin->table);
		staged_files_verify(step->staged, pin->table->name);
		publish_metadata_step(pin, step);
	}
	publish_changes(pin, changes_fold(view->changes));
	array_each(step, pin->steps)
		if (step->kind == STEP_TAG && step->tagged == NULL)
		{
			may_have_published = true;
			tag_delete(pin->table, step->tag);
		}
}

static void
hide_statement(void *unused)
{
	if (hides_statement)
	{
		errhidestmt(true);
		errhidecontext(true);
	}
}

static void
commit_steps(Pin *pin)
{
	ErrorContextCallback callback = {error_context_stack, hide_statement, NULL};
	MemoryContext caller = MemoryContextSwitchTo(
		AllocSetContextCreate(pin->context, "Paimon commit", ALLOCSET_DEFAULT_SIZES));

	error_context_stack = &callback;
	publish(pin);
	error_context_stack = callback.previous;
	MemoryContextSwitchTo(caller);
}

/* Subtransactions are numbered as they begin, so this one's children have higher numbers. */
static void
undo_steps(Pin *pin, SubTransactionId from)
{
	while (pin->changes.count > 0 && array_last(pin->changes).subtransaction >= from)
		pin->changes.count--;
	while (pin->steps.count > 0 && array_last(pin->steps)->subtransaction >= from)
	{
		Step *step = pin->steps.items[--pin->steps.count];

		staged_files_discard(step->staged);
		if (step->deleted != NULL)
			bitmap_subtract(pin->deleted, step->deleted);
		MemoryContextDelete(step->context);
	}
}

static void
abort_steps(Pin *pin)
{
	if (!may_have_published)
		undo_steps(pin, InvalidSubTransactionId);
	if (may_have_published || tag_is_in_doubt)
		ereport(
			WARNING,
			errmsg(
				"the transaction failed after it had begun to publish its changes to Paimon table \"%s\"",
				pin->table->name),
			errdetail("What was published is not rolled back."),
			errhint(
				"Look at the table, and at paimon.last_commits(), before you repeat the transaction."),
			errhidestmt(hides_statement));
}

static void
on_transaction_event(XactEvent event, void *unused)
{
	Pin *pin = pin_with_steps();

	if (event == XACT_EVENT_PRE_PREPARE && pin != NULL)
		ereport(ERROR, errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
				errmsg("cannot PREPARE a transaction that has changed Paimon table \"%s\"",
					   pin->table->name));
	if (event == XACT_EVENT_PRE_COMMIT && pin != NULL)
		commit_steps(pin);
	if (event == XACT_EVENT_ABORT && pin != NULL)
		abort_steps(pin);
	if (event != XACT_EVENT_PRE_COMMIT && event != XACT_EVENT_PARALLEL_PRE_COMMIT &&
		event != XACT_EVENT_PRE_PREPARE)
	{
		pins_end_transaction();
		may_have_published = tag_is_in_doubt = hides_statement = false;
	}
}

static void
on_subtransaction_event(SubXactEvent event, SubTransactionId own, SubTransactionId parent,
						void *unused)
{
	Pin *pin = event == SUBXACT_EVENT_ABORT_SUB ? pin_with_steps() : NULL;

	if (pin != NULL)
		undo_steps(pin, own);
}

void
install_transaction_callbacks(void)
{
	published_context =
		AllocSetContextCreate(TopMemoryContext, "Paimon commits", ALLOCSET_SMALL_SIZES);

	/* Callbacks run in reverse order, and a new table's folders can go only after its files. */
	install_creation_callbacks();
	RegisterXactCallback(on_transaction_event, NULL);
	RegisterSubXactCallback(on_subtransaction_event, NULL);
}

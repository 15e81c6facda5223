#include "fdw/xact/transaction.h"

#include "access/xact.h"
#include "tcop/utility.h"

#include "base/settings.h"
#include "fdw/common/compat.h"
#include "fdw/common/error_callbacks.h"
#include "fdw/xact/new_tables.h"
#include "fdw/xact/publishing.h"

static Publishing publishing;
static bool hides_statement;

#define ANY_CHANGE "a change to a Paimon table"

void
require_changeable(const Binding *binding)
{
	PreventCommandDuringRecovery(ANY_CHANGE);
	require_updatable(binding->relation);
	table_require_safe_commits(binding->table);
}

Pin *
transaction_begin_write(const Binding *binding)
{
	PreventCommandIfReadOnly(ANY_CHANGE);
	PreventCommandIfParallelMode(ANY_CHANGE);
	require_changeable(binding);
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
						.guard = pin->guard,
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

const TableSchema *
transaction_schema(const Pin *pin)
{
	const TableSchema *schema = pin->schema;

	array_each(step, pin->steps)
		if (step->schema != NULL)
			schema = step->schema;
	return schema;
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
		if (earlier == STEP_CONFIRM || (kind == STEP_CONFIRM && earlier != STEP_TAG))
			ereport(
				ERROR, errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
				errmsg(
					"cannot both confirm a checkpoint and change Paimon table \"%s\" in one transaction",
					pin->table->name),
				errhint("Commit first."));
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

Step *
step_begin_deletion(Pin *pin, CommandId command)
{
	OperationSet guarded = guard_require(pin->guard, OP_DELETE, NULL, settings.jobs_are_stopped);
	Step *step = step_begin(pin, STEP_OVERWRITE, command);

	step->guarded = guarded;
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

static void
commit_steps(Pin *pin)
{
	ErrorContextCallback callback = {error_context_stack, hide_statement, NULL};
	MemoryContext caller = MemoryContextSwitchTo(
		AllocSetContextCreate(pin->context, "Paimon commit", ALLOCSET_DEFAULT_SIZES));

	if (hides_statement)
		error_context_stack = &callback;
	publish_steps(pin, &publishing);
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
	if (!publishing.may_be_visible)
		undo_steps(pin, InvalidSubTransactionId);
	if (publishing.may_be_visible || publishing.tag_is_in_doubt)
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
		publishing = (Publishing){0};
		hides_statement = false;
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
	/* Callbacks run in reverse order, and a new table's folders can go only after its files. */
	install_creation_callbacks();
	RegisterXactCallback(on_transaction_event, NULL);
	RegisterSubXactCallback(on_subtransaction_event, NULL);
}

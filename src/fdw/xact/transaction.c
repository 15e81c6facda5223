#include "fdw/xact/transaction.h"

#include "access/xact.h"
#include "tcop/utility.h"

#include "base/secrecy.h"
#include "fdw/common/error_callbacks.h"
#include "fdw/foreign/privileges.h"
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

SnapshotRef *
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
	partitions_are_secret |= !may_read_every_row(binding->relation);
	return snapshot_ref_for_writing(binding);
}

void
transaction_hide_statement(void)
{
	hides_statement = true;
}

static void
require_nothing_to_prepare(void)
{
	const WriteSet *set = write_set_current();

	if (set != NULL)
		ereport(ERROR, errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
				errmsg("cannot PREPARE a transaction that has changed Paimon table \"%s\"",
					   set->base->table->name));
	if (last_new_table() != NULL)
		ereport(ERROR, errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
				errmsg("cannot PREPARE a transaction that has created Paimon table \"%s\"",
					   last_new_table()));
}

/* The context goes with the write set, and takes along the manifests of a commit that failed. */
static void
publish(void *argument)
{
	WriteSet *set = argument;
	ErrorContextCallback callback = {error_context_stack, hide_statement, NULL};
	MemoryContext caller = MemoryContextSwitchTo(
		AllocSetContextCreate(set->context, "Paimon commit", ALLOCSET_DEFAULT_SIZES));

	if (hides_statement)
		error_context_stack = &callback;
	publish_write_set(set, &publishing);
	error_context_stack = callback.previous;
	MemoryContextSwitchTo(caller);
}

/* In this order: a new table's folders can go only after the files that were written into them. */
static void
roll_back(SubTransactionId subtransaction)
{
	write_set_roll_back(subtransaction);
	new_tables_roll_back(subtransaction);
}

static void
abort_transaction(void)
{
	const WriteSet *set = write_set_current();

	if (set != NULL && (publishing.may_be_visible || publishing.tag_is_in_doubt))
		ereport(
			WARNING,
			errmsg(
				"the transaction failed after it had begun to publish its changes to Paimon table \"%s\"",
				set->base->table->name),
			errdetail("What was published is not rolled back."),
			errhint(
				"Look at the table, and at paimon.last_commits(), before you repeat the transaction."),
			errhidestmt(hides_statement));
	if (publishing.may_be_visible)
		write_set_forget();
	roll_back(InvalidSubTransactionId);
}

static void
end_transaction(void)
{
	publishing = (Publishing){0};
	hides_statement = false;
	partitions_are_secret = false;
	write_set_forget();
	new_tables_forget();
	snapshot_refs_end_transaction();
}

static void
on_transaction_event(XactEvent event, void *unused)
{
	switch (event)
	{
		case XACT_EVENT_PRE_PREPARE:
			require_nothing_to_prepare();
			break;
		case XACT_EVENT_PRE_COMMIT:
			/* The last moment at which an error still aborts PostgreSQL's own transaction. */
			if (write_set_current() != NULL)
				run_keeping_secrets(write_set_current()->base->table->name, publish,
									write_set_current());
			break;
		case XACT_EVENT_PARALLEL_PRE_COMMIT:
			break;
		case XACT_EVENT_ABORT:
			abort_transaction();
			end_transaction();
			break;
		case XACT_EVENT_COMMIT:
		case XACT_EVENT_PREPARE:
		case XACT_EVENT_PARALLEL_COMMIT:
		case XACT_EVENT_PARALLEL_ABORT:
			end_transaction();
			break;
	}
}

static void
on_subtransaction_event(SubXactEvent event, SubTransactionId own, SubTransactionId parent,
						void *unused)
{
	if (event == SUBXACT_EVENT_ABORT_SUB)
		roll_back(own);
}

void
install_transaction_callbacks(void)
{
	RegisterXactCallback(on_transaction_event, NULL);
	RegisterSubXactCallback(on_subtransaction_event, NULL);
}

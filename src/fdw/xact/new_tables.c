#include "fdw/xact/new_tables.h"

#include "access/xact.h"

#include "fdw/common/compat.h"
#include "table/catalog/creation.h"

typedef struct NewTable
{
	const Creation *creation;
	SubTransactionId subtransaction;
} NewTable;

/* In TopTransactionContext. */
static ArrayOf(NewTable) new_tables;

void
publish_new_table(const Table *table, const TableSchema *schema)
{
	MemoryContext caller = MemoryContextSwitchTo(TopTransactionContext);
	Creation *creation = creation_prepare(table, schema);

	array_push(new_tables, (NewTable){creation, GetCurrentSubTransactionId()});
	MemoryContextSwitchTo(caller);
	creation_publish(creation, table, schema);
}

/* The newest first, so that a database's folder is empty when its maker's turn comes. */
static void
undo_new_tables(SubTransactionId from)
{
	while (new_tables.count > 0 && array_last(new_tables).subtransaction >= from)
		creation_undo(new_tables.items[--new_tables.count].creation);
}

static void
on_transaction_event(XactEvent event, void *unused)
{
	if (event == XACT_EVENT_PRE_PREPARE && new_tables.count > 0)
		ereport(ERROR, errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
				errmsg("cannot PREPARE a transaction that has created Paimon table \"%s\"",
					   creation_table_name(array_last(new_tables).creation)));
	if (event == XACT_EVENT_ABORT)
		undo_new_tables(InvalidSubTransactionId);
	if (event == XACT_EVENT_ABORT || event == XACT_EVENT_COMMIT || event == XACT_EVENT_PREPARE)
		memset(&new_tables, 0, sizeof(new_tables));
}

static void
on_subtransaction_event(SubXactEvent event, SubTransactionId own, SubTransactionId parent,
						void *unused)
{
	if (event == SUBXACT_EVENT_ABORT_SUB)
		undo_new_tables(own);
}

void
install_creation_callbacks(void)
{
	RegisterXactCallback(on_transaction_event, NULL);
	RegisterSubXactCallback(on_subtransaction_event, NULL);
}

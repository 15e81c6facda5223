#include "fdw/xact/new_tables.h"

#include "access/xact.h"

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

const char *
last_new_table(void)
{
	return new_tables.count > 0 ? creation_table_name(array_last(new_tables).creation) : NULL;
}

/* The newest first, so that a database's folder is empty when the table that made it goes. */
void
new_tables_roll_back(SubTransactionId subtransaction)
{
	while (new_tables.count > 0 && array_last(new_tables).subtransaction >= subtransaction)
		creation_undo(new_tables.items[--new_tables.count].creation);
}

void
new_tables_forget(void)
{
	memset(&new_tables, 0, sizeof(new_tables));
}

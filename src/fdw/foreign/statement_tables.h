/*
 * Finds each Paimon table once in a statement. The planner, every scan and the ModifyTable node all
 * open the table, and asking its catalog costs a round trip.
 *
 * What was found is kept from the start of planning to the end of ExecutorStart(), by which time
 * all of those have opened it. So each execution of a cached plan asks anew, as does each statement
 * of a function, and an open cursor keeps nothing here. Outside that span every call asks, unless
 * an SQL function holds the table.
 *
 * Only the finding is shared: that the table exists for this user, where it lies, and what the
 * catalog said of it then. The snapshot is read later, and fdw/xact/ decides who shares that.
 */
#ifndef PAIMON_FDW_FOREIGN_STATEMENT_TABLES_H
#define PAIMON_FDW_FOREIGN_STATEMENT_TABLES_H

#include "table/catalog/table.h"

/* The names are as a foreign table spells them. */
typedef struct SoughtTable
{
	Oid server;
	Oid user; /* whose mapping is used; not InvalidOid */
	const char *database;
	const char *name;
	const char *branch; /* or NULL */
} SoughtTable;

/* The caller's own Table, in the current context. Fails if there is no such table or branch. */
extern Table *statement_find_table(const SoughtTable *sought);

/* Until the current context is reset, every statement that seeks the same gets this table. */
extern void statement_hold_table(const SoughtTable *sought, const Table *table);

/* For after a wait, in which any table may have changed. It leaves those that are held. */
extern void statement_forget_tables(void);

#endif

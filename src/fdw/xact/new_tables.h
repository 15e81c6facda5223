/*
 * The Paimon tables that the current transaction has created. Unlike its changes, they are
 * published at once, so that it can write to them. A rollback removes them again.
 */
#ifndef PAIMON_FDW_XACT_NEW_TABLES_H
#define PAIMON_FDW_XACT_NEW_TABLES_H

#include "table/catalog/table.h"

extern void publish_new_table(const Table *table, const TableSchema *schema);

/* The name of one; NULL if there is none. */
extern const char *last_new_table(void);

/* Removes those of this subtransaction and its children. It raises no error. */
extern void new_tables_roll_back(SubTransactionId subtransaction);

/* Leaves them in place. */
extern void new_tables_forget(void);

#endif

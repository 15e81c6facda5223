/* The Paimon tables that the current transaction has created, which a rollback removes. */
#ifndef PAIMON_FDW_XACT_NEW_TABLES_H
#define PAIMON_FDW_XACT_NEW_TABLES_H

#include "table/catalog/table.h"

extern void publish_new_table(const Table *table, const TableSchema *schema);

extern void install_creation_callbacks(void);

#endif

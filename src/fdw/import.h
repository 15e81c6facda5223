#ifndef PAIMON_FDW_IMPORT_H
#define PAIMON_FDW_IMPORT_H

#include "table/schema.h"

typedef struct ImportedTable
{
	const char *local_name; /* quoted, and qualified if need be */
	const char *server;
	const char *database;
	const char *name;
	bool row_tracking;
} ImportedTable;

/* The CREATE FOREIGN TABLE statement. */
extern char *foreign_table_definition(const ImportedTable *table, const TableSchema *schema);

#endif

/* IMPORT FOREIGN SCHEMA, and the definitions that it gives foreign tables and their columns. */
#ifndef PAIMON_FDW_FOREIGN_IMPORT_H
#define PAIMON_FDW_FOREIGN_IMPORT_H

#include "system/system_table.h"

#include "foreign/fdwapi.h"

typedef struct ImportedTable
{
	const char *local_name; /* quoted, and qualified if need be */
	const char *server;
	const char *database;
	const char *name;
	const char *branch; /* or NULL */
	const SystemTable *system_table;
} ImportedTable;

/* The CREATE FOREIGN TABLE statement. */
extern char *foreign_table_definition(const ImportedTable *table, const TableSchema *schema);

/* What that statement says of one column: all of it, and two of its parts. */
extern char *column_definition(const Field *field, const TableSchema *schema);
extern const char *imported_name(const Field *field, const TableSchema *schema);
extern bool imported_not_null(const Field *field);

extern void add_import_callbacks(FdwRoutine *routine);

#endif

/* Puts a new table into a catalog, and takes it out again. */
#ifndef PAIMON_TABLE_CATALOG_CREATION_H
#define PAIMON_TABLE_CATALOG_CREATION_H

#include "table/catalog/table.h"

typedef struct Creation Creation;

/* Where the table would be. Fails for a name that is taken, or that Paimon cannot use. */
extern Table *table_locate_new(const Catalog *catalog, const char *database, const char *name);

/* Writes nothing. The result lies wholly in the current context. */
extern Creation *creation_prepare(const Table *table, const TableSchema *schema);

/* The table appears whole, or not at all. */
extern void creation_publish(Creation *creation, const Table *table, const TableSchema *schema);

/*
 * For a rollback, so it raises no error. It warns and leaves the table if someone has changed that
 * meanwhile, or if the catalog cannot undo a creation.
 */
extern void creation_undo(const Creation *creation);

extern const char *creation_table_name(const Creation *creation);

#endif

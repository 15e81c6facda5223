/*
 * Finds databases and tables by name. PostgreSQL folds names to lower case and Paimon does not, so
 * a name that no entry has exactly may match one in another letter case.
 */
#ifndef PAIMON_TABLE_CATALOG_LOOKUP_H
#define PAIMON_TABLE_CATALOG_LOOKUP_H

#include "table/catalog/table.h"

/* The database's name as the catalog spells it, or NULL. */
extern const char *catalog_find_database(const Catalog *catalog, const char *database);

/* Fails if the table or branch does not exist. branch may be NULL. */
extern Table *table_find(const Catalog *catalog, const char *database, const char *name,
						 const char *branch);

#endif

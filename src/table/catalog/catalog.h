/* Catalogs: they know the names of tables, and say which schema and snapshot are the latest. */
#ifndef PAIMON_TABLE_CATALOG_CATALOG_H
#define PAIMON_TABLE_CATALOG_CATALOG_H

#include "table/catalog/snapshot.h"

/*
 * Names are exact here. The two that publish return false if another writer came first, and keep
 * *may_be_visible as storage_publish() does.
 */
struct CatalogMethods
{
	StringArray (*list_databases)(const Catalog *catalog);
	bool (*has_database)(const Catalog *catalog, const char *database);

	/* It may also list what is no table. */
	StringArray (*list_tables)(const Catalog *catalog, const char *database);

	/* NULL if there is no such table. */
	Table *(*load_table)(const Catalog *catalog, const char *database, const char *name);

	/* A sentence that says where a missing table was looked for. */
	const char *(*explain_absence)(const Catalog *catalog, const char *database, const char *name);

	int64 (*latest_schema_id)(const Table *table);
	TableSnapshot *(*latest_snapshot)(const Table *table);

	/* Schema 0 creates the table. A later one may differ from the one before only in options. */
	bool (*publish_schema)(const Table *table, const TableSchema *schema, bool *may_be_visible);

	/* The parent is NULL for the first snapshot. */
	bool (*publish_snapshot)(const Table *table, const TableSchema *schema,
							 const TableSnapshot *parent, const TableSnapshot *snapshot,
							 bool *may_be_visible);
};

extern const CatalogMethods folder_catalog;
extern const CatalogMethods rest_catalog;

/* Where a warehouse has the table, or would have it. It reads nothing. */
extern Table *table_in_folder(const Catalog *catalog, const char *database, const char *name);

/* The database's name as the catalog spells it, or NULL. */
extern const char *catalog_find_database(const Catalog *catalog, const char *database);

/* Fails if the table or branch does not exist. branch may be NULL. */
extern Table *table_find(const Catalog *catalog, const char *database, const char *name,
						 const char *branch);

#endif

/*
 * The interface of Paimon's catalogs. A catalog lists databases and tables, says where a table's
 * files lie and which schema and snapshot are the latest, and decides which of two racing commits
 * wins. Everything else is read from the table's files, whatever the catalog.
 *
 * To add a catalog:
 *
 * 1. Make a folder in metastore/ that fills in a CatalogMethods. A catalog that keeps snapshots in
 *    files can call metastore/filesystem/publish.h.
 * 2. Add it to the table in metastore/metastore.c. Its name is then a value of the server option
 *    "metastore", and the validator knows its options.
 * 3. Give the folder its place in test/harness/check_layers.py.
 *
 * No code outside metastore/ asks which catalog it has. If it needs to, a method is missing.
 */
#ifndef PAIMON_TABLE_CATALOG_CATALOG_H
#define PAIMON_TABLE_CATALOG_CATALOG_H

#include "base/clock.h"
#include "base/fdw_options.h"
#include "storage/storage.h"
#include "table/schema/schema.h"

typedef struct CatalogMethods CatalogMethods;
typedef struct Table Table;
typedef struct TableSnapshot TableSnapshot;

/* A catalog as one user has opened it. Each Table holds a copy. */
typedef struct Catalog
{
	const CatalogMethods *methods;
	const void *state;	   /* private to the methods */
	Storage *storage;	   /* without a warehouse, only a table's copy has one */
	TimeZone *writer_zone; /* of the JVMs that write here; their wall clock is in the metadata */
} Catalog;

/* What a catalog is opened from. */
typedef struct CatalogOptions
{
	const char *server_name;
	List *server;
	List *user_mapping; /* NIL unless the catalog has an option ON_USER_MAPPING */
	StorageOptions storage;
} CatalogOptions;

/* The names of databases and tables are exact here. Only what is marked "optional" may be NULL. */
struct CatalogMethods
{
	const char *name;  /* the value of the server option "metastore" */
	const char *title; /* for messages: "in a <title>" */

	/*
	 * The server option "warehouse" is a location, and every table lies in its folder
	 * <database>.db/<table>. Otherwise the option is the catalog's to interpret, and so is the
	 * place of each table.
	 */
	bool tables_lie_in_warehouse;

	/*
	 * Servers
	 */

	/* Optional: its own options of servers and user mappings. */
	const FdwOption *options;

	/* Optional: checks a server's options together, and who may set them. It does no I/O. */
	void (*check_server)(List *options);

	/* Optional: why a server with these options must not commit, as a hint; or NULL. */
	const char *(*read_only_reason)(const char *server_name, List *options);

	/* Sets the catalog's state and storage. It sends no request. */
	void (*open)(Catalog *catalog, const CatalogOptions *options);

	/*
	 * Names
	 */

	StringArray (*list_databases)(const Catalog *catalog);
	bool (*has_database)(const Catalog *catalog, const char *database);
	const char *no_database_hint; /* for when it lists none at all */

	/* It may also list what is no table. */
	StringArray (*list_tables)(const Catalog *catalog, const char *database);

	/* On the main branch. NULL if there is no such table. */
	Table *(*load_table)(const Catalog *catalog, const char *database, const char *name);

	/* A sentence that says where a missing table was looked for. */
	const char *(*explain_absence)(const Catalog *catalog, const char *database, const char *name);

	/* Copies of a table. All optional, for a catalog that has private state. */

	/* Table.state for another branch, which is NULL for the main one. */
	void *(*state_on_branch)(const Table *table, const char *branch);

	/* Both states. The copy's Catalog need not be able to find other tables. */
	void (*serialize)(const Table *table, StringInfo out);
	void (*deserialize)(Table *table, Cursor *cursor);

	/*
	 * Reading a table
	 */

	/* These ask each time. NO_ID if the branch does not exist, and NULL if it has no snapshot. */
	int64 (*latest_schema_id)(const Table *table);
	TableSnapshot *(*latest_snapshot)(const Table *table);

	/* The two above only read the table's files, so table/catalog/head.c may fetch those early. */
	bool head_is_in_files;

	/*
	 * Optional: the id that load_table() or latest_schema_id() last learned. It sends a request
	 * only if that was before the given time.
	 */
	int64 (*known_schema_id)(const Table *table, int64 as_of_millis);

	/* Optional: edits a schema that was read from its file, where the catalog says otherwise. */
	void (*amend_schema)(const Table *table, int64 id, json_t *document);

	/*
	 * Changing a table
	 */

	/* Optional. See table_require_safe_commits() and require_gc_roots_in_files(). */
	void (*require_safe_commits)(const Table *table);
	void (*require_gc_roots_in_files)(const Table *table);

	/*
	 * Both return false if another writer came first. They set *may_be_visible as soon as others
	 * may see the change, even if an error follows: an abort must then keep the files that it
	 * names.
	 *
	 * Schema 0 creates the table, and a later one differs from the one before only in its options.
	 * The parent is NULL for the first snapshot.
	 */
	bool (*publish_schema)(const Table *table, const TableSchema *schema, bool *may_be_visible);
	bool (*publish_snapshot)(const Table *table, const TableSchema *schema,
							 const TableSnapshot *parent, const TableSnapshot *snapshot,
							 bool *may_be_visible);

	/*
	 * Creating a table
	 */

	/* A table that need not exist, fit for publishing schema 0. It sends no request. */
	Table *(*locate_table)(const Catalog *catalog, const char *database, const char *name);

	/* Optional: is a name that list_tables() gave really taken? Without this, each one is. */
	bool (*is_in_use)(const Table *table);

	/*
	 * Optional, as a pair: without them a rollback leaves a new table. The first runs before schema
	 * 0 is published, and returns what the second needs, wholly in the current context. The second
	 * runs during an abort, so it must raise no error.
	 */
	const void *(*prepare_undo)(const Table *table, const TableSchema *schema);
	void (*undo_creation)(const void *undo, bool may_be_visible);
};

#endif

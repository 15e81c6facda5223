/*
 * What a REST catalog says of a table: its location, and the id and options of its latest schema.
 * Columns and older schemas are read from the table's files.
 */
#ifndef PAIMON_METASTORE_REST_TABLE_H
#define PAIMON_METASTORE_REST_TABLE_H

#include "metastore/rest/client.h"
#include "table/catalog/table.h"

/* Catalog.state. */
typedef struct RestCatalog
{
	RestClient client;
	bool is_sole_writer;

	/* Only for finding tables, so a table's copy lacks these. */
	StorageOptions storage; /* without a warehouse */
} RestCatalog;

/* Table.state. */
typedef struct RestTable
{
	const char *database;
	const char *name;
	const char *object; /* what requests call it: the name, and the branch unless it is main */

	/* The catalog only lists an external table: it neither takes its commits nor grants keys. */
	bool is_external;
	bool has_catalog_keys; /* its files are reached with the keys that the catalog grants */

	/* As the catalog last described it. The texts are empty until it has. */
	int64 described_millis;
	const char *id;
	int64 schema_id;
	const char *options; /* JSON */
} RestTable;

static inline const RestCatalog *
rest_catalog_state(const Catalog *catalog)
{
	return catalog->state;
}

static inline RestTable *
rest_table_state(const Table *table)
{
	return table->state;
}

static inline const RestClient *
rest_client(const Table *table)
{
	return &rest_catalog_state(&table->catalog)->client;
}

extern const char *rest_database_path(const char *database);

/* <the table's path><suffix> */
extern const char *rest_table_path(const Table *table, const char *suffix);

/*
 * Asks the catalog about the table, and notes the answer in its state. NULL if there is no such
 * table or branch. It fails if the table has been dropped or replaced since an earlier call.
 */
extern const RestReply *rest_table_describe(const Table *table);

/* These are methods of table/catalog/catalog.h. */
extern Table *rest_table_locate(const Catalog *catalog, const char *database, const char *name);
extern void *rest_table_state_on_branch(const Table *table, const char *branch);
extern int64 rest_table_latest_schema_id(const Table *table);
extern int64 rest_table_known_schema_id(const Table *table, int64 as_of_millis);
extern void rest_table_amend_schema(const Table *table, int64 id, json_t *document);

#endif

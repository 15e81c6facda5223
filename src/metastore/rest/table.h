/* What a REST catalog says of a table. Everything else is read from the table's files, as Java
 * does. */
#ifndef PAIMON_METASTORE_REST_TABLE_H
#define PAIMON_METASTORE_REST_TABLE_H

#include "metastore/rest/client.h"
#include "table/catalog/table.h"

struct RestCatalog
{
	RestClient client;

	/* Only for finding tables and starting changes, so a table's copy lacks these. */
	StorageOptions storage; /* without a warehouse */
	bool path_style_is_given;
	bool is_sole_writer;
};

struct RestTable
{
	const char *database;
	const char *name;
	const char *object; /* the name, with that of a branch */

	/* The catalog only names an external table. Its commits and keys are those of a folder. */
	bool is_external;
	bool has_catalog_keys;

	/* As the catalog last described it. The texts are empty until it has. */
	const char *id;
	int64 schema_id;
	const char *options; /* JSON */
};

extern const char *rest_database_path(const char *database);

/* <the table's path><suffix> */
extern const char *rest_table_path(const RestTable *table, const char *suffix);

/* One that the catalog has yet to create. */
extern Table *rest_table_unborn(const Catalog *catalog, const char *database, const char *name);

/* These are methods of table/catalog/catalog.h. */
extern Table *rest_table_load(const Catalog *catalog, const char *database, const char *name);
extern int64 rest_table_latest_schema_id(const Table *table);

/* branch is NULL for the main one. */
extern RestTable *rest_table_on_branch(const RestTable *table, const char *branch);

/* A catalog can give the latest schema other options than its file has. */
extern void rest_table_amend_schema(const RestTable *table, int64 id, json_t *document);

extern void rest_table_serialize(const Table *table, StringInfo out);
extern void rest_table_deserialize(Table *table, Cursor *cursor);

#endif

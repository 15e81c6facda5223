/* A table in a file system catalog: where its files are, and its schemas. */
#ifndef PAIMON_TABLE_TABLE_H
#define PAIMON_TABLE_TABLE_H

#include "base/clock.h"
#include "storage/storage.h"
#include "table/schema.h"

#define NO_ID (-1)

typedef struct Catalog
{
	Storage *storage;
	TimeZone *writer_zone; /* of the JVMs that write here; their wall clock is in the metadata */
} Catalog;

typedef struct Table
{
	MemoryContext context;
	Catalog catalog;
	const char *name; /* database.table */
	const char *root;
	const char *branch_root; /* holds schema/, snapshot/ and tag/; the root, on the main branch */
	ArrayOf(const TableSchema *) schemas; /* those read so far */
} Table;

extern StringArray catalog_list_databases(const Catalog *catalog);

/* What the database's folder holds. Those that have a schema are tables. */
extern StringArray catalog_list_entries(const Catalog *catalog, const char *database);

/* The name in the list that equals the given one: exactly, else alone in any letter case. Or NULL.
 */
extern const char *match_name(StringArray names, const char *name);

/* The database's name as the catalog spells it, or NULL. */
extern const char *catalog_find_database(const Catalog *catalog, const char *database);

/* Where the table is or would be. It reads nothing. */
extern Table *table_locate(const Catalog *catalog, const char *database, const char *name);

/* Fails if the table or branch does not exist. branch may be NULL. */
extern Table *table_find(const Catalog *catalog, const char *database, const char *name,
						 const char *branch);

/* Where another branch of the table is or would be. It reads nothing. */
extern Table *table_on_branch(const Table *table, const char *branch);

/* A copy in the current context. */
extern Table *table_copy(const Table *table);

/* For passing to a parallel worker. */
extern void table_serialize(const Table *table, StringInfo out);
extern Table *table_deserialize(Cursor *cursor);

/* <base>/<folder>/<name>, where name comes from metadata and is checked. */
extern const Origin *table_file(const Table *table, const char *base, const char *folder,
								const char *name);

/* The ids in the file names <prefix><id> of a metadata folder, in no order. */
extern IntegerArray table_list_ids(const Table *table, const char *folder, const char *prefix);

/* The greatest such id, or NO_ID. */
extern int64 table_last_id(const Table *table, const char *folder, const char *prefix);

extern const Origin *table_schema_file(const Table *table, int64 id);
extern int64 table_latest_schema_id(const Table *table);
extern const TableSchema *table_schema(Table *table, int64 id);

/* The writers' wall clock now. */
extern int64 table_wall_clock_millis(const Table *table);

#endif

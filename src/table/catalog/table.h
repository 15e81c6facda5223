/* A table that a catalog has found: where its files are, and its schemas. */
#ifndef PAIMON_TABLE_CATALOG_TABLE_H
#define PAIMON_TABLE_CATALOG_TABLE_H

#include "table/catalog/catalog.h"

#define NO_ID (-1)
#define MAIN_BRANCH "main"

struct Table
{
	MemoryContext context;
	Catalog catalog;
	const char *name; /* database.table */
	const char *own_name;
	const char *root;
	const char *branch_root; /* holds schema/, snapshot/ and tag/; the root, on the main branch */
	void *state;			 /* private to the catalog's methods */
	ArrayOf(const TableSchema *) schemas; /* those read so far */
	Map *lineage; /* what table/manifest/lineage.c has found out about them, or NULL */
};

/* Fails unless the name of a database, table or branch can be one component of a path. */
extern void require_plain_name(const char *kind, const char *name);

/*
 * The name in the list that equals the given one: exactly, else alone in any letter case. Or NULL.
 */
extern const char *match_name(StringArray names, const char *name);

/* On the main branch. It reads nothing. */
extern Table *table_create(const Catalog *catalog, const char *database, const char *name,
						   const char *root);

/* Where another branch of the table is or would be. It reads nothing. */
extern Table *table_on_branch(const Table *table, const char *branch);

/* A copy in the current context, with its own storage and none of the schemas read so far. */
extern Table *table_copy(const Table *table);

/* For passing to a parallel worker, which calls table_deserialize() of metastore/metastore.h. */
extern void table_serialize(const Table *table, StringInfo out);

/* The rest of table_deserialize(), once the catalog's name has been read. */
extern Table *table_deserialize_with(const CatalogMethods *methods, Cursor *cursor);

/* <base>/<folder>/<name>, where name comes from metadata and is checked. */
extern const Origin *table_file(const Table *table, const char *base, const char *folder,
								const char *name);

/*
 * Reads a file, and waits briefly if it is empty. Java overwrites tags and consumers in place
 * (TagManager, ConsumerManager), so a reader can meet one midway. data is NULL if it is absent.
 */
extern Bytes table_read_settled(const Table *table, const Origin *origin);

/* The rest of each name in <base>/<folder> that has the prefix. Sorted. */
extern StringArray table_list_names(const Table *table, const char *base, const char *folder,
									const char *prefix);

/* The ids in the file names <prefix><id> of a metadata folder. Ascending. */
extern IntegerArray table_list_ids(const Table *table, const char *folder, const char *prefix);

/* The greatest such id, or NO_ID. */
extern int64 table_last_id(const Table *table, const char *folder, const char *prefix);

extern const Origin *table_schema_file(const Table *table, int64 id);

/* Asks the catalog each time. NO_ID if the table or branch does not exist. */
extern int64 table_latest_schema_id(const Table *table);

/* The same, unless the catalog has said at that time or later, as some do in finding a table. */
extern int64 table_known_schema_id(const Table *table, int64 as_of_millis);

extern const TableSchema *table_schema(Table *table, int64 id);

/* Lets table_schema() return one that another Table has read. It must outlast this table. */
extern void table_borrow_schema(Table *table, const TableSchema *schema);

/* The writers' wall clock now. */
extern int64 table_wall_clock_millis(const Table *table);

/* The schema's file as it is stored. A catalog may add options of its own to what it hands out. */
extern const json_t *table_stored_document(const Table *table, const TableSchema *schema);

/* Renews what the catalog said in finding the table, which a wait for a lock can make stale. */
extern void table_refresh(const Table *table);

/* Fails if the table's catalog or store could lose a commit, or refuse its files. */
extern void table_require_safe_commits(const Table *table);

/* Does every table of its catalog lie in <warehouse>/<database>.db/<table>? */
extern bool table_lies_in_warehouse(const Table *table);

#endif

#include "table/catalog/creation.h"

#include "metastore/rest/table.h"
#include "storage/undo.h"
#include "table/catalog/catalog.h"

#define SYSTEM_DATABASE "sys"

struct Creation
{
	const char *name;
	bool may_be_visible;

	/* The rest is for taking the table out again, which a REST catalog cannot do safely. */
	const Table *table; /* NULL there */
	const Origin *schema_file;
	Bytes content;

	/* Each is NULL if it was there before. */
	const char *new_schema_folder;
	const char *new_root;
	const char *new_database_folder;

	StringArray signs_of_use;
};

static void fail_taken(const Table *table) pg_attribute_noreturn();

static void
fail_taken(const Table *table)
{
	ereport(ERROR, errcode(ERRCODE_DUPLICATE_TABLE),
			errmsg("Paimon table \"%s\" already exists", table->name),
			table->rest == NULL ? errdetail("Its folder is \"%s\".", table->root) : 0,
			errhint("Use IMPORT FOREIGN SCHEMA to get a foreign table for it."));
}

/* "$" starts the name of a system table, and Java's paths take what precedes ":" for a scheme. */
static void
require_usable_name(const char *kind, const char *name, const char *forbidden)
{
	if (strpbrk(name, forbidden) != NULL || strcmp(name, string_trim(name)) != 0)
		ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
				errmsg("invalid Paimon %s name \"%s\"", kind, name),
				errdetail("It must not start or end with a space, or contain any of \"%s\".",
						  forbidden));
}

static char *
database_folder(const Table *table)
{
	char *folder = pstrdup(table->root);

	get_parent_directory(folder);
	return folder;
}

/* Snapshots that have lost their schemas would be read under the new one. */
static bool
is_in_use(const Table *table)
{
	return table->rest != NULL || table_latest_schema_id(table) != NO_ID ||
		   table_last_id(table, "snapshot", SNAPSHOT_PREFIX) != NO_ID;
}

static Table *
locate(const Catalog *catalog, const char *database, const char *name)
{
	require_plain_name("table", name);
	return catalog->rest != NULL ? rest_table_unborn(catalog, database, name)
								 : table_in_folder(catalog, database, name);
}

Table *
table_locate_new(const Catalog *catalog, const char *database, const char *name)
{
	Table *table = locate(catalog, database, name);
	StringArray neighbours;

	require_usable_name("database", database, ":");
	require_usable_name("table", name, "$:");
	if (strcmp(database, SYSTEM_DATABASE) == 0)
		ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
				errmsg("cannot create a table in Paimon's system database \"%s\"", database));

	/* Foreign tables find names in any letter case, so a twin would capture them. */
	neighbours = catalog->methods->list_tables(catalog, database);
	array_each(neighbour, neighbours)
	{
		const Table *twin =
			pg_strcasecmp(neighbour, name) == 0 ? locate(catalog, database, neighbour) : NULL;

		if (twin != NULL && is_in_use(twin))
			fail_taken(twin);
	}
	return table;
}

static const char *
if_absent(const Table *table, const char *path)
{
	return storage_has_folder(table->catalog.storage, origin_create(table->name, path)) ? NULL
																						: path;
}

Creation *
creation_prepare(const Table *table, const TableSchema *schema)
{
	Creation *creation = palloc0(sizeof(Creation));

	creation->name = pstrdup(table->name);
	if (table->rest != NULL)
		return creation;
	table = creation->table = table_copy(table);
	creation->schema_file = table_schema_file(table, schema->id);
	creation->content = document_text(schema->document, true);
	creation->new_schema_folder = if_absent(table, psprintf("%s/schema", table->root));
	creation->new_root = if_absent(table, table->root);
	creation->new_database_folder = if_absent(table, database_folder(table));
	array_push(creation->signs_of_use, table_schema_file(table, schema->id + 1)->path);
	array_push(creation->signs_of_use, psprintf("%s/snapshot/snapshot-1", table->root));
	array_push(creation->signs_of_use, psprintf("%s/snapshot/LATEST", table->root));
	return creation;
}

void
creation_publish(Creation *creation, const Table *table, const TableSchema *schema)
{
	if (!table->catalog.methods->publish_schema(table, schema, &creation->may_be_visible))
		fail_taken(table);
}

static void
undo_in_folder(const Creation *creation)
{
	const Storage *storage = creation->table->catalog.storage;

	array_each(path, creation->signs_of_use)
	{
		if (!path_may_exist(storage, path))
			continue;
		if (creation->may_be_visible)
			ereport(WARNING,
					errmsg("new Paimon table \"%s\" is kept, because it has been changed",
						   creation->table->name),
					errhint("Use IMPORT FOREIGN SCHEMA to get a foreign table for it."));
		return;
	}
	if (creation->may_be_visible)
		undo_file(storage, creation->schema_file->path, creation->content);

	/* Then the table is another creator's. */
	if (path_may_exist(storage, creation->schema_file->path))
		return;
	if (creation->new_root != NULL)
		undo_folder_tree(creation->new_root);
	else if (creation->new_schema_folder != NULL)
		undo_folder(creation->new_schema_folder);
	if (creation->new_database_folder != NULL)
		undo_folder(creation->new_database_folder);
}

void
creation_undo(const Creation *creation)
{
	if (creation->table != NULL)
		undo_in_folder(creation);
	else if (creation->may_be_visible)
		ereport(WARNING,
				errmsg("the creation of Paimon table \"%s\" in a REST catalog is not rolled back",
					   creation->name),
				errhint("Use IMPORT FOREIGN SCHEMA to get a foreign table for it."));
}

const char *
creation_table_name(const Creation *creation)
{
	return creation->name;
}

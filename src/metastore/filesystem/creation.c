#include "metastore/filesystem/creation.h"

#include "storage/undo.h"
#include "table/catalog/snapshot.h"

/* The paths are made beforehand, because an abort must not fail. */
typedef struct CreationUndo
{
	const Table *table;
	const Origin *schema_file;
	Bytes content;

	/* Each is NULL if it was there before. */
	const char *new_schema_folder;
	const char *new_root;
	const char *new_database_folder;

	/* If one of these files exists, someone has altered the table or committed to it. */
	StringArray signs_of_use;
} CreationUndo;

/* Snapshots count even without a schema file: they would be read under the new table's schema. */
bool
filesystem_is_in_use(const Table *table)
{
	return table_latest_schema_id(table) != NO_ID ||
		   table_last_id(table, "snapshot", SNAPSHOT_PREFIX) != NO_ID;
}

static char *
database_folder(const Table *table)
{
	char *folder = pstrdup(table->root);

	get_parent_directory(folder);
	return folder;
}

static const char *
if_absent(const Table *table, const char *path)
{
	return storage_has_folder(table->catalog.storage, origin_create(table->name, path)) ? NULL
																						: path;
}

const void *
filesystem_prepare_undo(const Table *table, const TableSchema *schema)
{
	CreationUndo *undo = palloc0(sizeof(CreationUndo));

	table = undo->table = table_copy(table);
	undo->schema_file = table_schema_file(table, schema->id);
	undo->content = document_text(schema->document, true);
	undo->new_schema_folder = if_absent(table, psprintf("%s/schema", table->root));
	undo->new_root = if_absent(table, table->root);
	undo->new_database_folder = if_absent(table, database_folder(table));
	array_push(undo->signs_of_use, table_schema_file(table, schema->id + 1)->path);
	array_push(undo->signs_of_use, psprintf("%s/snapshot/snapshot-1", table->root));
	array_push(undo->signs_of_use, psprintf("%s/snapshot/LATEST", table->root));
	return undo;
}

void
filesystem_undo_creation(const void *argument, bool may_be_visible)
{
	const CreationUndo *undo = argument;
	const Storage *storage = undo->table->catalog.storage;

	array_each(path, undo->signs_of_use)
	{
		if (!path_may_exist(storage, path))
			continue;
		if (may_be_visible)
			ereport(WARNING,
					errmsg("new Paimon table \"%s\" is kept, because it has been changed",
						   undo->table->name),
					errhint("Use IMPORT FOREIGN SCHEMA to get a foreign table for it."));
		return;
	}
	if (may_be_visible)
		undo_file(storage, undo->schema_file->path, undo->content);

	/* A schema file that is still there is that of another creator, who came first. */
	if (path_may_exist(storage, undo->schema_file->path))
		return;
	if (undo->new_root != NULL)
		undo_folder_tree(undo->new_root);
	else if (undo->new_schema_folder != NULL)
		undo_folder(undo->new_schema_folder);
	if (undo->new_database_folder != NULL)
		undo_folder(undo->new_database_folder);
}

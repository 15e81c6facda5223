#include "metastore/filesystem/catalog.h"

#include "metastore/filesystem/creation.h"
#include "metastore/filesystem/publish.h"

#define DATABASE_SUFFIX ".db"

/* Java commits by renaming a file, which an object store does by a copy that overwrites. */
static const char *
read_only_reason(const char *server_name, List *options)
{
	const char *location = fdw_option_trimmed(options, "warehouse");
	const char *warehouse = location != NULL ? location_path(location) : NULL;

	if (warehouse == NULL || store_traits(warehouse)->creates_atomically ||
		fdw_option_boolean(options, "sole_writer", false))
		return NULL;
	return psprintf(
		"On an object store, Flink and Spark can overwrite a snapshot that another writer has just committed. Use their REST catalog or, if none of them commits at the same time, set the option \"sole_writer\" of server \"%s\" to true.",
		server_name);
}

static void
open_catalog(Catalog *catalog, const CatalogOptions *options)
{
	catalog->storage = storage_open(&options->storage);
}

static const Origin *
database_folder(const Catalog *catalog, const char *database)
{
	require_plain_name("database", database);
	return origin_create(
		psprintf("%s.*", database),
		psprintf("%s/%s" DATABASE_SUFFIX, storage_warehouse(catalog->storage), database));
}

static Table *
locate_table(const Catalog *catalog, const char *database, const char *name)
{
	require_plain_name("table", name);
	return table_create(catalog, database, name,
						psprintf("%s/%s", database_folder(catalog, database)->path, name));
}

static StringArray
list_databases(const Catalog *catalog)
{
	StringArray entries =
		storage_list(catalog->storage, origin_create("*", storage_warehouse(catalog->storage)));
	StringArray databases = {0};

	array_each(entry, entries)
		if (string_ends_with(entry, DATABASE_SUFFIX) && bytes_are_text(bytes_of_string(entry)))
			array_push(databases, pnstrdup(entry, strlen(entry) - strlen(DATABASE_SUFFIX)));
	return databases;
}

static bool
has_database(const Catalog *catalog, const char *database)
{
	return storage_has_folder(catalog->storage, database_folder(catalog, database));
}

static StringArray
list_tables(const Catalog *catalog, const char *database)
{
	StringArray entries = storage_list(catalog->storage, database_folder(catalog, database));
	StringArray names = {0};

	array_each(entry, entries)
		if (bytes_are_text(bytes_of_string(entry)))
			array_push(names, entry);
	return names;
}

static const Origin *
schema_folder(const Table *table)
{
	return origin_create(table->name, psprintf("%s/schema", table->root));
}

static Table *
load_table(const Catalog *catalog, const char *database, const char *name)
{
	Table *table = locate_table(catalog, database, name);

	return storage_has_folder(catalog->storage, schema_folder(table)) ? table : NULL;
}

static const char *
explain_absence(const Catalog *catalog, const char *database, const char *name)
{
	return psprintf("There is no folder \"%s\".",
					schema_folder(locate_table(catalog, database, name))->path);
}

static int64
latest_schema_id(const Table *table)
{
	return table_last_id(table, "schema", "schema-");
}

const CatalogMethods filesystem_catalog = {
	.name = "filesystem",
	.title = "file system catalog",
	.tables_lie_in_warehouse = true,
	.read_only_reason = read_only_reason,
	.open = open_catalog,

	.list_databases = list_databases,
	.has_database = has_database,
	.no_database_hint =
		"The server's option \"warehouse\" must name the folder that holds the <database>.db folders.",
	.list_tables = list_tables,
	.load_table = load_table,
	.explain_absence = explain_absence,

	.latest_schema_id = latest_schema_id,
	.latest_snapshot = snapshot_latest_file,
	.head_is_in_files = true,

	.publish_schema = filesystem_publish_schema,
	.publish_snapshot = filesystem_publish_snapshot,

	.locate_table = locate_table,
	.is_in_use = filesystem_is_in_use,
	.prepare_undo = filesystem_prepare_undo,
	.undo_creation = filesystem_undo_creation,
};

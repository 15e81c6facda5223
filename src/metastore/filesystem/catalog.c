/* Paimon's file system catalog: a folder for each database, and in it one for each table. */
#include "table/catalog/catalog.h"

#include "base/hash.h"
#include "base/network.h"

#define DATABASE_SUFFIX ".db"
#define SIGHTING_COUNT 64
#define SIGHTING_SIZE 65

static const Origin *
database_folder(const Catalog *catalog, const char *database)
{
	require_plain_name("database", database);
	return origin_create(
		psprintf("%s.*", database),
		psprintf("%s/%s" DATABASE_SUFFIX, storage_warehouse(catalog->storage), database));
}

Table *
table_in_folder(const Catalog *catalog, const char *database, const char *name)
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

/*
 * A statement looks for a table several times, and on an object store each look is a round trip. It
 * also proves the keys, so what was seen counts only for the same ones.
 */
static bool
remote_table_exists(const Table *table)
{
	static char sightings[SIGHTING_COUNT][SIGHTING_SIZE];
	char *last = sightings[hash_of_bytes(bytes_of_string(table->root)) % SIGHTING_COUNT];
	StringInfo look = makeStringInfo();
	const char *digest;

	table_serialize(table, look);
	append_zigzag(look, clock_statement_start());
	digest = sha256_text(bytes_of_buffer(look));
	if (strcmp(last, digest) != 0 &&
		!storage_has_folder(table->catalog.storage, schema_folder(table)))
		return false;
	strlcpy(last, digest, SIGHTING_SIZE);
	return true;
}

static Table *
load_table(const Catalog *catalog, const char *database, const char *name)
{
	Table *table = table_in_folder(catalog, database, name);

	if (!store_traits(table->root)->has_folders)
		return remote_table_exists(table) ? table : NULL;
	return storage_has_folder(catalog->storage, schema_folder(table)) ? table : NULL;
}

static const char *
explain_absence(const Catalog *catalog, const char *database, const char *name)
{
	return psprintf("There is no folder \"%s\".",
					schema_folder(table_in_folder(catalog, database, name))->path);
}

static int64
latest_schema_id(const Table *table)
{
	return table_last_id(table, "schema", "schema-");
}

static bool
publish_schema(const Table *table, const TableSchema *schema, bool *may_be_visible)
{
	return storage_publish(table->catalog.storage, table_schema_file(table, schema->id),
						   document_text(schema->document, true), may_be_visible);
}

/* The snapshot stands by now, so a failure here must not make the commit look failed. */
static void
try_to_write_hint(const Table *table, int64 id)
{
	MemoryContext context = CurrentMemoryContext;
	uint32 holdoff = InterruptHoldoffCount;

	PG_TRY();
	{
		HOLD_INTERRUPTS();
		snapshot_write_hint(table, id);
	}
	PG_CATCH();
	{
		const ErrorData *error;

		MemoryContextSwitchTo(context);
		error = CopyErrorData();
		FlushErrorState();
		ereport(WARNING, errmsg_internal("%s", error->message),
				errdetail("Snapshot " INT64_FORMAT
						  " is committed. Only the hint that points to it is behind.",
						  id));
	}
	PG_END_TRY();
	InterruptHoldoffCount = holdoff;
}

static bool
publish_snapshot(const Table *table, const TableSchema *schema, const TableSnapshot *parent,
				 const TableSnapshot *snapshot, bool *may_be_visible)
{
	if (!storage_publish(table->catalog.storage, snapshot_file(table, snapshot->id),
						 snapshot_text(snapshot), may_be_visible))
		return false;
	try_to_write_hint(table, snapshot->id);
	return true;
}

const CatalogMethods folder_catalog = {
	.list_databases = list_databases,
	.has_database = has_database,
	.list_tables = list_tables,
	.load_table = load_table,
	.explain_absence = explain_absence,
	.latest_schema_id = latest_schema_id,
	.latest_snapshot = snapshot_latest_file,
	.publish_schema = publish_schema,
	.publish_snapshot = publish_snapshot,
};

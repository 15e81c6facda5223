#include "table/table.h"

#define DATABASE_SUFFIX ".db"
#define MAIN_BRANCH "main"

static void
require_plain_name(const char *kind, const char *name)
{
	if (!is_plain_file_name(name))
		ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
				errmsg("invalid Paimon %s name \"%s\"", kind, name),
				errdetail("A name must not be empty, \".\" or \"..\", or contain \"/\"."));
}

static const char *
database_path(const Catalog *catalog, const char *database)
{
	require_plain_name("database", database);
	return psprintf("%s/%s" DATABASE_SUFFIX, storage_warehouse(catalog->storage), database);
}

StringArray
catalog_list_databases(const Catalog *catalog)
{
	StringArray entries =
		storage_list(catalog->storage, origin_create("*", storage_warehouse(catalog->storage)));
	StringArray databases = {0};

	array_each(entry, entries)
		if (string_ends_with(entry, DATABASE_SUFFIX) && bytes_are_text(bytes_of_string(entry)))
			array_push(databases, pnstrdup(entry, strlen(entry) - strlen(DATABASE_SUFFIX)));
	return databases;
}

static StringArray
list_database(const Catalog *catalog, const char *database)
{
	return storage_list(catalog->storage, origin_create(psprintf("%s.*", database),
														database_path(catalog, database)));
}

StringArray
catalog_list_entries(const Catalog *catalog, const char *database)
{
	StringArray entries = list_database(catalog, database);
	StringArray names = {0};

	array_each(entry, entries)
		if (bytes_are_text(bytes_of_string(entry)))
			array_push(names, entry);
	return names;
}

const char *
match_name(StringArray names, const char *name)
{
	const char *match = NULL;

	if (string_array_find(names, name) >= 0)
		return name;
	array_each(candidate, names)
	{
		if (pg_strcasecmp(candidate, name) != 0)
			continue;
		if (match != NULL)
			ereport(ERROR, errcode(ERRCODE_AMBIGUOUS_COLUMN),
					errmsg("name \"%s\" is ambiguous: Paimon has both \"%s\" and \"%s\"", name,
						   match, candidate),
					errhint("Spell it in the letter case of the one that you mean."));
		match = candidate;
	}
	return match;
}

const char *
catalog_find_database(const Catalog *catalog, const char *database)
{
	const char *match = database;

	if (!storage_exists(catalog->storage, origin_create(psprintf("%s.*", database),
														database_path(catalog, database))))
		match = match_name(catalog_list_databases(catalog), database);
	return match;
}

Table *
table_locate(const Catalog *catalog, const char *database, const char *name)
{
	Table *table = palloc0(sizeof(Table));

	require_plain_name("table", name);
	table->context = CurrentMemoryContext;
	table->catalog = *catalog;
	table->name = psprintf("%s.%s", database, name);
	table->root = table->branch_root = psprintf("%s/%s", database_path(catalog, database), name);
	return table;
}

static bool
has_schema_folder(const Table *table)
{
	return storage_exists(table->catalog.storage,
						  origin_create(table->name, psprintf("%s/schema", table->branch_root)));
}

static Table *
locate_in_any_case(const Catalog *catalog, const char *database, const char *name)
{
	const char *found_database = catalog_find_database(catalog, database);
	const char *found =
		found_database != NULL ? match_name(list_database(catalog, found_database), name) : NULL;
	Table *table = found != NULL ? table_locate(catalog, found_database, found) : NULL;

	if (table == NULL || !has_schema_folder(table))
		ereport(
			ERROR, errcode(ERRCODE_UNDEFINED_TABLE),
			errmsg("Paimon table \"%s.%s\" does not exist", database, name),
			errdetail("There is no folder \"%s/%s/schema\".", database_path(catalog, database),
					  name),
			errhint(
				"Check the foreign table's options \"database\" and \"table\", and the server's \"warehouse\"."));
	return table;
}

Table *
table_on_branch(const Table *table, const char *branch)
{
	Table *other = palloc(sizeof(Table));

	require_plain_name("branch", branch);
	*other = (Table){CurrentMemoryContext, table->catalog, table->name, table->root, table->root};
	if (strcmp(branch, MAIN_BRANCH) != 0)
		other->branch_root = psprintf("%s/branch/branch-%s", table->root, branch);
	return other;
}

Table *
table_find(const Catalog *catalog, const char *database, const char *name, const char *branch)
{
	Table *table = table_locate(catalog, database, name);

	if (!has_schema_folder(table))
		table = locate_in_any_case(catalog, database, name);
	if (branch == NULL)
		return table;

	table = table_on_branch(table, branch);
	if (!has_schema_folder(table))
		ereport(ERROR, errcode(ERRCODE_UNDEFINED_OBJECT),
				errmsg("Paimon table \"%s\" has no branch \"%s\"", table->name, branch),
				errhint("Check the foreign table's option \"branch\"."));
	return table;
}

void
table_serialize(const Table *table, StringInfo out)
{
	storage_serialize(table->catalog.storage, out);
	append_string(out, zone_name(table->catalog.writer_zone));
	append_string(out, table->name);
	append_string(out, table->root);
	append_string(out, table->branch_root);
}

Table *
table_deserialize(Cursor *cursor)
{
	Table *table = palloc0(sizeof(Table));

	table->context = CurrentMemoryContext;
	table->catalog.storage = storage_deserialize(cursor);
	table->catalog.writer_zone = zone_of_setting(cursor_string(cursor));
	table->name = cursor_string(cursor);
	table->root = cursor_string(cursor);
	table->branch_root = cursor_string(cursor);
	return table;
}

Table *
table_copy(const Table *table)
{
	StringInfo text = makeStringInfo();
	Cursor cursor;

	table_serialize(table, text);
	cursor = cursor_over(bytes_of_buffer(text), NULL);
	return table_deserialize(&cursor);
}

const Origin *
table_file(const Table *table, const char *base, const char *folder, const char *name)
{
	const Origin *origin = origin_create(table->name, psprintf("%s/%s/%s", base, folder, name));

	if (!is_plain_file_name(name))
		ereport(
			ERROR, errcode(ERRCODE_DATA_CORRUPTED),
			errmsg("metadata of Paimon table \"%s\" has the path \"%s\" where a file name belongs",
				   table->name, name));
	return origin;
}

IntegerArray
table_list_ids(const Table *table, const char *folder, const char *prefix)
{
	StringArray names =
		storage_list(table->catalog.storage,
					 origin_create(table->name, psprintf("%s/%s", table->branch_root, folder)));
	IntegerArray ids = {0};
	int64 id;

	array_each(name, names)
		if (string_starts_with(name, prefix) && parse_integer(name + strlen(prefix), &id) &&
			id >= 0 && id < PG_INT64_MAX)
			array_push(ids, id);
	return ids;
}

int64
table_last_id(const Table *table, const char *folder, const char *prefix)
{
	IntegerArray ids = table_list_ids(table, folder, prefix);
	int64 last = NO_ID;

	array_each(id, ids)
		last = Max(last, id);
	return last;
}

const Origin *
table_schema_file(const Table *table, int64 id)
{
	return table_file(table, table->branch_root, "schema", psprintf("schema-" INT64_FORMAT, id));
}

int64
table_latest_schema_id(const Table *table)
{
	return table_last_id(table, "schema", "schema-");
}

const TableSchema *
table_schema(Table *table, int64 id)
{
	MemoryContext caller;
	const Origin *origin;
	const TableSchema *schema;

	array_each(known, table->schemas)
		if (known->id == id)
			return known;

	caller = MemoryContextSwitchTo(table->context);
	origin = table_schema_file(table, Max(id, 0));
	schema = schema_from_json(
		document_parse(storage_read(table->catalog.storage, origin, false), origin), origin);
	if (schema->id != id)
		fail_damaged(origin, "it holds schema " INT64_FORMAT, schema->id);
	array_push(table->schemas, schema);
	MemoryContextSwitchTo(caller);
	return schema;
}

int64
table_wall_clock_millis(const Table *table)
{
	int64 now = clock_now_millis();

	return now + zone_offset_millis(table->catalog.writer_zone, now);
}

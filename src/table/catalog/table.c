#include "table/catalog/table.h"

#include "vector/value.h"

#define EMPTY_FILE_RETRIES 25
#define EMPTY_FILE_RETRY_MILLIS 20

void
require_plain_name(const char *kind, const char *name)
{
	if (!is_plain_file_name(name))
		ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
				errmsg("invalid Paimon %s name \"%s\"", kind, name),
				errdetail("A name must not be empty, \".\" or \"..\", or contain \"/\"."));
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

Table *
table_create(const Catalog *catalog, const char *database, const char *name, const char *root)
{
	Table *table = palloc0(sizeof(Table));

	table->context = CurrentMemoryContext;
	table->catalog = *catalog;
	table->name = psprintf("%s.%s", database, name);
	table->own_name = name;
	table->root = table->branch_root = root;
	return table;
}

Table *
table_on_branch(const Table *table, const char *branch)
{
	Table *other = palloc(sizeof(Table));
	bool is_main = strcmp(branch, MAIN_BRANCH) == 0;

	require_plain_name("branch", branch);
	*other =
		(Table){CurrentMemoryContext, table->catalog, table->name, table->own_name, table->root};
	other->branch_root =
		is_main ? table->root : psprintf("%s/branch/branch-%s", table->root, branch);
	if (table->catalog.methods->state_on_branch != NULL)
		other->state = table->catalog.methods->state_on_branch(table, is_main ? NULL : branch);
	return other;
}

void
table_serialize(const Table *table, StringInfo out)
{
	append_string(out, table->catalog.methods->name);
	storage_serialize(table->catalog.storage, out);
	append_string(out, zone_name(table->catalog.writer_zone));
	append_string(out, table->name);
	append_string(out, table->own_name);
	append_string(out, table->root);
	append_string(out, table->branch_root);
	if (table->catalog.methods->serialize != NULL)
		table->catalog.methods->serialize(table, out);
}

Table *
table_deserialize_with(const CatalogMethods *methods, Cursor *cursor)
{
	Table *table = palloc0(sizeof(Table));

	table->context = CurrentMemoryContext;
	table->catalog.storage = storage_deserialize(cursor);
	table->catalog.writer_zone = zone_of_setting(cursor_string(cursor));
	table->name = cursor_string(cursor);
	table->own_name = cursor_string(cursor);
	table->root = cursor_string(cursor);
	table->branch_root = cursor_string(cursor);
	table->catalog.methods = methods;
	if (methods->deserialize != NULL)
		methods->deserialize(table, cursor);
	return table;
}

Table *
table_copy(const Table *table)
{
	StringInfo text = makeStringInfo();
	Cursor cursor;

	table_serialize(table, text);
	cursor = cursor_over(bytes_of_buffer(text), NULL);
	(void) cursor_string(&cursor); /* the catalog's name */
	return table_deserialize_with(table->catalog.methods, &cursor);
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

Bytes
table_read_settled(const Table *table, const Origin *origin)
{
	Bytes text = storage_read(table->catalog.storage, origin, true);

	for (int i = 0; i < EMPTY_FILE_RETRIES && text.data != NULL && text.size == 0; i++)
	{
		clock_sleep(EMPTY_FILE_RETRY_MILLIS);
		text = storage_read(table->catalog.storage, origin, true);
	}
	return text;
}

StringArray
table_list_names(const Table *table, const char *base, const char *folder, const char *prefix)
{
	StringArray entries = storage_list(table->catalog.storage,
									   origin_create(table->name, psprintf("%s/%s", base, folder)));
	StringArray names = {0};

	array_each(entry, entries)
		if (string_starts_with(entry, prefix))
			array_push(names, entry + strlen(prefix));
	return names;
}

static int
ascending(const void *a, const void *b, void *unused)
{
	return THREE_WAY(*(const int64 *) a, *(const int64 *) b);
}

IntegerArray
table_list_ids(const Table *table, const char *folder, const char *prefix)
{
	StringArray names = table_list_names(table, table->branch_root, folder, prefix);
	IntegerArray ids = {0};
	int64 id;

	array_each(name, names)
		if (parse_integer(name, &id) && id >= 0 && id < PG_INT64_MAX)
			array_push(ids, id);
	array_sort(ids, ascending, NULL);
	return ids;
}

int64
table_last_id(const Table *table, const char *folder, const char *prefix)
{
	IntegerArray ids = table_list_ids(table, folder, prefix);

	return ids.count > 0 ? array_last(ids) : NO_ID;
}

const Origin *
table_schema_file(const Table *table, int64 id)
{
	return table_file(table, table->branch_root, "schema", psprintf("schema-" INT64_FORMAT, id));
}

int64
table_latest_schema_id(const Table *table)
{
	return table->catalog.methods->latest_schema_id(table);
}

int64
table_known_schema_id(const Table *table, int64 as_of_millis)
{
	const CatalogMethods *methods = table->catalog.methods;

	return methods->known_schema_id != NULL ? methods->known_schema_id(table, as_of_millis)
											: methods->latest_schema_id(table);
}

/* The schema's file as it is, whatever a catalog says. */
static json_t *
table_schema_document(const Table *table, int64 id)
{
	const Origin *origin = table_schema_file(table, id);

	return document_parse(storage_read(table->catalog.storage, origin, false), origin);
}

const TableSchema *
table_schema(Table *table, int64 id)
{
	MemoryContext caller;
	const Origin *origin;
	json_t *document;
	const TableSchema *schema;

	array_each(known, table->schemas)
		if (known->id == id)
			return known;

	caller = MemoryContextSwitchTo(table->context);
	origin = table_schema_file(table, Max(id, 0));
	document = table_schema_document(table, Max(id, 0));
	if (table->catalog.methods->amend_schema != NULL)
		table->catalog.methods->amend_schema(table, id, document);
	schema = schema_from_json(document, origin);
	if (schema->id != id)
		fail_damaged(origin, "it holds schema " INT64_FORMAT, schema->id);
	array_push(table->schemas, schema);
	MemoryContextSwitchTo(caller);
	return schema;
}

void
table_borrow_schema(Table *table, const TableSchema *schema)
{
	MemoryContext caller = MemoryContextSwitchTo(table->context);

	array_push(table->schemas, schema);
	MemoryContextSwitchTo(caller);
}

int64
table_wall_clock_millis(const Table *table)
{
	int64 now = clock_now_millis();

	return now + zone_offset_millis(table->catalog.writer_zone, now);
}

const json_t *
table_stored_document(const Table *table, const TableSchema *schema)
{
	return table->catalog.methods->amend_schema != NULL ? table_schema_document(table, schema->id)
														: schema->document;
}

void
table_refresh(const Table *table)
{
	if (table->catalog.methods->known_schema_id != NULL)
		(void) table_latest_schema_id(table);
}

void
table_require_safe_commits(const Table *table)
{
	if (table->catalog.methods->require_safe_commits != NULL)
		table->catalog.methods->require_safe_commits(table);
}

bool
table_lies_in_warehouse(const Table *table)
{
	return table->catalog.methods->tables_lie_in_warehouse;
}

/* Creates and alters tables through a REST catalog, which writes their schema files itself. */
#include "metastore/rest/change.h"
#include "metastore/rest/publish.h"
#include "table/options/option_registry.h"

typedef struct Request
{
	const Table *table;
	const json_t *wanted; /* a schema, or an array of changes */
} Request;

static Finding
find_database(const void *argument, bool in_doubt)
{
	const Table *table = argument;
	const Catalog *catalog = &table->catalog;

	/* It makes no difference who has created it. */
	return catalog->methods->has_database(catalog, rest_table_state(table)->database)
			   ? FOUND_OURS
			   : FOUND_NOTHING;
}

static void
provide_database(const Table *table)
{
	RestChange change = {
		rest_client(table),
		table->name,
		"databases",
		document_build("{ss s{}}", "name", rest_table_state(table)->database, "options"),
		.read_back = find_database,
		.argument = table};
	bool may_be_visible = false;

	if (find_database(table, false) != FOUND_OURS)
		rest_change(&change, &may_be_visible);
}

/* The catalog's present schema, or NULL. */
static const json_t *
ask_for_schema(const Table *table)
{
	const RestReply *reply = rest_get(rest_client(table), rest_table_path(table, ""));

	return reply->status != 404 ? rest_member(reply, reply->document, "schema", JSON_OBJECT) : NULL;
}

static bool
has_options(const json_t *schema, json_t *options)
{
	const char *key;
	json_t *value;

	json_object_foreach(options, key, value)
	{
		if (!json_equal(json_object_get(json_object_get(schema, "options"), key), value))
			return false;
	}
	return true;
}

/*
 * A catalog does not say who created a table. So after a lost reply, one that is just as we asked
 * for it counts as ours.
 */
static Finding
find_table(const void *argument, bool in_doubt)
{
	static const char *const parts[] = {"fields", "partitionKeys", "primaryKeys"};
	const Request *request = argument;
	const json_t *found = in_doubt ? ask_for_schema(request->table) : NULL;

	if (found == NULL)
		return FOUND_NOTHING;
	for (size_t i = 0; i < lengthof(parts); i++)
		if (!json_equal(json_object_get(found, parts[i]),
						json_object_get(request->wanted, parts[i])))
			return FOUND_RIVAL;
	return has_options(found, json_object_get(request->wanted, "options")) ? FOUND_OURS
																		   : FOUND_RIVAL;
}

static bool
create_table(const Table *table, const TableSchema *schema, bool *may_be_visible)
{
	const RestClient *client = rest_client(table);
	const RestTable *known = rest_table_state(table);
	const json_t *document = schema->document;
	json_t *options = rest_config_section(client, "table-default.");
	Request request = {
		table,
		document_build("{sO sO sO sO}", "fields", json_object_get(document, "fields"),
					   "partitionKeys", json_object_get(document, "partitionKeys"), "primaryKeys",
					   json_object_get(document, "primaryKeys"), "options", options)};
	RestChange change = {client,
						 table->name,
						 psprintf("%s/tables", rest_database_path(known->database)),
						 document_build("{s{ss ss} sO}", "identifier", "database", known->database,
										"object", known->name, "schema", request.wanted),
						 .read_back = find_table,
						 .argument = &request};

	if (json_object_update(options, json_object_get(document, "options")) != 0)
		require_memory(NULL);
	provide_database(table);
	return rest_change(&change, may_be_visible);
}

static json_t *
option_changes(json_t *before, json_t *after)
{
	json_t *changes = document_build("[]");
	const char *key;
	json_t *value;

	json_object_foreach(before, key, value)
	{
		if (json_object_get(after, key) == NULL)
			document_append(changes,
							document_build("{ss ss}", "action", "removeOption", "key", key));
	}
	json_object_foreach(after, key, value)
	{
		if (!json_equal(json_object_get(before, key), value))
			document_append(changes, document_build("{ss ss sO}", "action", "setOption", "key", key,
													"value", value));
	}
	return changes;
}

static Finding
find_options(const void *argument, bool in_doubt)
{
	const Request *request = argument;
	const json_t *options = json_object_get(ask_for_schema(request->table), "options");

	for (size_t i = 0; i < json_array_size(request->wanted); i++)
	{
		const json_t *change = json_array_get(request->wanted, i);
		const json_t *wanted = json_object_get(change, "value");
		const json_t *found =
			json_object_get(options, json_string_value(json_object_get(change, "key")));

		if (options == NULL || (wanted != NULL ? !json_equal(found, wanted) : found != NULL))
			return FOUND_NOTHING;
	}
	return FOUND_OURS;
}

/*
 * The request cannot name the schema that it builds on. It holds only the keys that change, so that
 * it does not undo another alteration that slips in after our check of the schema's id.
 */
static bool
change_options(const Table *table, json_t *before, json_t *after, bool *may_be_visible)
{
	Request request = {table, option_changes(before, after)};
	RestChange change = {
		rest_client(table),			table->name,
		rest_table_path(table, ""), document_build("{sO}", "changes", request.wanted),
		.read_back = find_options,	.argument = &request};

	return rest_change(&change, may_be_visible);
}

static bool
says_true(const json_t *options, TableOptionId id)
{
	const char *value = json_string_value(json_object_get(options, table_options[id].key));

	return value != NULL && pg_strcasecmp(value, "true") == 0;
}

/*
 * Java's SchemaManager switches deletion vectors on only if the table's old options permit it. So
 * one request gives the permission, and the next takes it back as it makes the change.
 */
static bool
alter_table(const Table *table, const TableSchema *schema, bool *may_be_visible)
{
	json_t *after = json_object_get(schema->document, "options");
	json_t *before;

	if (table_latest_schema_id(table) != schema->id - 1)
		return false;
	before = document_parse_or_null(bytes_of_string(rest_table_state(table)->options));
	if (schema->deletion_vectors && !says_true(before, OPTION_DELETION_VECTORS_ENABLED) &&
		!says_true(before, OPTION_DELETION_VECTORS_MODIFIABLE))
	{
		json_t *permitting =
			document_build("{ss}", table_options[OPTION_DELETION_VECTORS_MODIFIABLE].key, "true");

		if (before != NULL && json_object_update_missing(permitting, before) != 0)
			require_memory(NULL);
		if (!change_options(table, before, permitting, may_be_visible))
			return false;
		before = permitting;
	}
	return change_options(table, before, after, may_be_visible);
}

bool
rest_publish_schema(const Table *table, const TableSchema *schema, bool *may_be_visible)
{
	return schema->id == 0 ? create_table(table, schema, may_be_visible)
						   : alter_table(table, schema, may_be_visible);
}

#include "metastore/rest/table.h"

#include "metastore/rest/access.h"
#include "table/catalog/catalog.h"
#include "table/schema/option_checks.h"

const char *
rest_database_path(const char *database)
{
	return psprintf("databases/%s", url_escape(database));
}

const char *
rest_table_path(const RestTable *table, const char *suffix)
{
	return psprintf("%s/tables/%s%s", rest_database_path(table->database),
					url_escape(table->object), suffix);
}

RestTable *
rest_table_on_branch(const RestTable *table, const char *branch)
{
	RestTable *other = palloc(sizeof(RestTable));

	if (branch != NULL && strchr(branch, '$') != NULL)
		fail_unsupported("use", psprintf("%s.%s", table->database, table->name),
						 "a \"$\" in the name of a branch in a REST catalog");
	*other =
		(RestTable){table->database,
					table->name,
					branch != NULL ? psprintf("%s$branch_%s", table->name, branch) : table->name,
					table->is_external,
					table->has_catalog_keys,
					.id = "",
					.schema_id = NO_ID,
					.options = ""};
	return other;
}

Table *
rest_table_unborn(const Catalog *catalog, const char *database, const char *name)
{
	Table *table = table_create(catalog, database, name, catalog->rest->client.uri);

	table->rest = rest_table_on_branch(&(RestTable){database, name}, NULL);
	return table;
}

/* A catalog also holds tables that are not in Paimon's layout, and may name no files for them. */
static void
require_paimon_layout(const Table *table, const json_t *options)
{
	const char *type = json_string_value(json_object_get(options, "type"));

	if (type != NULL && !value_is_among(type, "table materialized-table"))
		fail_unsupported("read", table->name, "the table type \"%s\"", type);
}

static void
note_description(const Table *table, const RestReply *reply)
{
	RestTable *known = table->rest;
	const json_t *schema = rest_member(reply, reply->document, "schema", JSON_OBJECT);
	json_t *options = rest_member(reply, schema, "options", JSON_OBJECT);
	const char *id = json_string_value(json_object_get(reply->document, "id"));
	int64 schema_id =
		json_integer_value(rest_member(reply, reply->document, "schemaId", JSON_INTEGER));
	Bytes text;

	if (schema_id < 0)
		rest_fail_malformed(reply, "schemaId");
	if (*known->id != '\0' && (id == NULL || strcmp(known->id, id) != 0))
		ereport(
			ERROR, errcode(ERRCODE_T_R_SERIALIZATION_FAILURE),
			errmsg("Paimon table \"%s\" was replaced after this transaction read it", table->name),
			errhint("Run the transaction again."));
	require_paimon_layout(table, options);

	/* Java keeps in these two where it has found the table. */
	json_object_del(options, "path");
	if (strcmp(known->object, known->name) != 0)
		json_object_del(options, "branch");
	text = bytes_copy(document_text(options, false));

	if (*known->id == '\0' && id != NULL)
		known->id = MemoryContextStrdup(table->context, id);
	if (!bytes_equal(text, bytes_of_string(known->options)))
		known->options = MemoryContextStrdup(table->context, (const char *) text.data);
	known->schema_id = schema_id;
}

/* NULL if there is no such table or branch. It is an error if one has gone since the last call. */
static const RestReply *
describe(const Table *table)
{
	const RestReply *reply =
		rest_get(&table->catalog.rest->client, rest_table_path(table->rest, ""));

	if (reply->status == 404 && table->rest->schema_id != NO_ID)
		rest_fail(reply);
	if (reply->status == 404)
		return NULL;
	note_description(table, reply);
	return reply;
}

Table *
rest_table_load(const Catalog *catalog, const char *database, const char *name)
{
	Table *table = rest_table_unborn(catalog, database, name);
	const RestReply *reply = describe(table);

	if (reply == NULL)
		return NULL;
	table->rest->is_external = json_is_true(json_object_get(reply->document, "isExternal"));
	rest_open_storage(table,
					  json_string_value(rest_member(reply, reply->document, "path", JSON_STRING)));
	return table;
}

int64
rest_table_latest_schema_id(const Table *table)
{
	return describe(table) != NULL ? table->rest->schema_id : NO_ID;
}

void
rest_table_amend_schema(const RestTable *table, int64 id, json_t *document)
{
	if (id == table->schema_id && json_is_object(document))
		document_set(document, "options", document_parse_or_null(bytes_of_string(table->options)));
}

void
rest_table_serialize(const Table *table, StringInfo out)
{
	const RestClient *client = &table->catalog.rest->client;
	const RestTable *known = table->rest;

	append_string(out, client->uri);
	append_string(out, client->warehouse);
	append_string(out, client->token);
	append_string(out, client->ca_file);
	append_string(out, known->database);
	append_string(out, known->object);
	append_byte(out, known->is_external);
	append_byte(out, known->has_catalog_keys);
	append_string(out, known->id);
	append_zigzag(out, known->schema_id);
	append_string(out, known->options);
}

void
rest_table_deserialize(Table *table, Cursor *cursor)
{
	RestCatalog *catalog = palloc0(sizeof(RestCatalog));
	RestTable *known = palloc(sizeof(RestTable));

	catalog->client.uri = cursor_string(cursor);
	catalog->client.warehouse = cursor_string(cursor);
	catalog->client.token = cursor_string(cursor);
	catalog->client.ca_file = cursor_string(cursor);
	known->database = cursor_string(cursor);
	known->name = table->own_name;
	known->object = cursor_string(cursor);
	known->is_external = cursor_byte(cursor);
	known->has_catalog_keys = cursor_byte(cursor);
	known->id = cursor_string(cursor);
	known->schema_id = cursor_zigzag(cursor);
	known->options = cursor_string(cursor);

	table->catalog.methods = &rest_catalog;
	table->catalog.rest = catalog;
	table->rest = known;
	rest_attach_keys(table);
}

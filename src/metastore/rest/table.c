#include "metastore/rest/table.h"

#include "table/schema/option_checks.h"

const char *
rest_database_path(const char *database)
{
	return psprintf("databases/%s", url_escape(database));
}

const char *
rest_table_path(const Table *table, const char *suffix)
{
	const RestTable *known = rest_table_state(table);

	return psprintf("%s/tables/%s%s", rest_database_path(known->database),
					url_escape(known->object), suffix);
}

static RestTable *
undescribed_table(const char *database, const char *name)
{
	RestTable *known = palloc(sizeof(RestTable));

	*known = (RestTable){database, name, name, .id = "", .schema_id = NO_ID, .options = ""};
	return known;
}

/* The root is a placeholder for messages, until rest_open_storage() sets the real one. */
Table *
rest_table_locate(const Catalog *catalog, const char *database, const char *name)
{
	Table *table = table_create(catalog, database, name, rest_catalog_state(catalog)->client.uri);

	table->state = undescribed_table(database, name);
	return table;
}

/* The catalog takes a branch for a table named <table>$branch_<branch> (Java: Identifier). */
void *
rest_table_state_on_branch(const Table *table, const char *branch)
{
	const RestTable *known = rest_table_state(table);
	RestTable *other = undescribed_table(known->database, known->name);

	if (branch != NULL && strchr(branch, '$') != NULL)
		fail_unsupported("use", table->name, "a \"$\" in the name of a branch in a REST catalog");
	if (branch != NULL)
		other->object = psprintf("%s$branch_%s", known->name, branch);
	other->is_external = known->is_external;
	other->has_catalog_keys = known->has_catalog_keys;
	return other;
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
	RestTable *known = rest_table_state(table);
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

	/*
	 * Java's RESTCatalog sets these two to say where it found the table. They are not stored
	 * options.
	 */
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

const RestReply *
rest_table_describe(const Table *table)
{
	int64 asked_millis = clock_now_millis();
	const RestReply *reply = rest_get(rest_client(table), rest_table_path(table, ""));

	if (reply->status == 404 && rest_table_state(table)->schema_id != NO_ID)
		rest_fail(reply);
	if (reply->status == 404)
		return NULL;
	note_description(table, reply);
	rest_table_state(table)->described_millis = asked_millis;
	return reply;
}

int64
rest_table_latest_schema_id(const Table *table)
{
	return rest_table_describe(table) != NULL ? rest_table_state(table)->schema_id : NO_ID;
}

int64
rest_table_known_schema_id(const Table *table, int64 as_of_millis)
{
	const RestTable *known = rest_table_state(table);

	return known->described_millis >= as_of_millis ? known->schema_id
												   : rest_table_latest_schema_id(table);
}

/* A catalog can give the latest schema other options than its file has. */
void
rest_table_amend_schema(const Table *table, int64 id, json_t *document)
{
	const RestTable *known = rest_table_state(table);

	if (id == known->schema_id && json_is_object(document))
		document_set(document, "options", document_parse_or_null(bytes_of_string(known->options)));
}

#include "metastore/rest/catalog.h"

#include "metastore/rest/access.h"
#include "metastore/rest/gc_roots.h"
#include "metastore/rest/publish.h"

static void
check_uri(List *options, const char *name)
{
	if (endpoint_url(fdw_option_trimmed(options, name)) == NULL)
		fail_hidden_value(name, "an http or https URL with no user, password or query");
}

static const FdwOption own_options[] = {
	{"uri", ON_SERVER, check_uri},
	{"token", ON_USER_MAPPING, check_secret_option},
	{0},
};

static void
check_server(List *options)
{
	if (fdw_option(options, "uri") == NULL)
		ereport(ERROR, errcode(ERRCODE_FDW_DYNAMIC_PARAMETER_VALUE_NEEDED),
				errmsg("a server for a REST catalog needs the option \"uri\""));
	if (!superuser())
		ereport(ERROR, errcode(ERRCODE_INSUFFICIENT_PRIVILEGE),
				errmsg("permission denied to use a REST catalog"),
				errdetail("Only superusers may do this."));
}

static const char *
option_or_empty(List *options, const char *name)
{
	const char *value = fdw_option_trimmed(options, name);

	return value != NULL ? value : "";
}

/* Each table gets a storage of its own when it is loaded, confined to that table. */
static void
open_catalog(Catalog *catalog, const CatalogOptions *options)
{
	RestCatalog *state = palloc(sizeof(RestCatalog));

	*state = (RestCatalog){
		.client = {.uri = endpoint_url(option_or_empty(options->server, "uri")),
				   .warehouse = option_or_empty(options->server, "warehouse"),
				   .token = option_or_empty(options->user_mapping, "token"),
				   .ca_file = option_or_empty(options->server, "ca_file")},
		.is_sole_writer = fdw_option_boolean(options->server, "sole_writer", false),
		.storage = options->storage,
	};
	if (state->client.uri == NULL)
		ereport(ERROR, errcode(ERRCODE_FDW_DYNAMIC_PARAMETER_VALUE_NEEDED),
				errmsg("server \"%s\" needs the option \"uri\"", options->server_name));
	catalog->state = state;
}

static StringArray
list_databases(const Catalog *catalog)
{
	return rest_list(&rest_catalog_state(catalog)->client, (RestListing){"databases", "databases"});
}

static bool
has_database(const Catalog *catalog, const char *database)
{
	return rest_get(&rest_catalog_state(catalog)->client, rest_database_path(database))->status !=
		   404;
}

static StringArray
list_tables(const Catalog *catalog, const char *database)
{
	return rest_list(&rest_catalog_state(catalog)->client,
					 (RestListing){psprintf("%s/tables", rest_database_path(database)), "tables"});
}

static Table *
load_table(const Catalog *catalog, const char *database, const char *name)
{
	Table *table = rest_table_locate(catalog, database, name);
	const RestReply *reply = rest_table_describe(table);

	if (reply == NULL)
		return NULL;
	rest_table_state(table)->is_external =
		json_is_true(json_object_get(reply->document, "isExternal"));
	rest_open_storage(table,
					  json_string_value(rest_member(reply, reply->document, "path", JSON_STRING)));
	return table;
}

static const char *
explain_absence(const Catalog *catalog, const char *database, const char *name)
{
	return psprintf("REST catalog \"%s\" does not know it.",
					rest_catalog_state(catalog)->client.uri);
}

static void
serialize(const Table *table, StringInfo out)
{
	const RestClient *client = rest_client(table);
	const RestTable *known = rest_table_state(table);

	append_string(out, client->uri);
	append_string(out, client->warehouse);
	append_string(out, client->token);
	append_string(out, client->ca_file);
	append_byte(out, rest_catalog_state(&table->catalog)->is_sole_writer);
	append_string(out, known->database);
	append_string(out, known->object);
	append_byte(out, known->is_external);
	append_byte(out, known->has_catalog_keys);
	append_zigzag(out, known->described_millis);
	append_string(out, known->id);
	append_zigzag(out, known->schema_id);
	append_string(out, known->options);
}

static void
deserialize(Table *table, Cursor *cursor)
{
	RestCatalog *catalog = palloc0(sizeof(RestCatalog));
	RestTable *known = palloc(sizeof(RestTable));

	catalog->client.uri = cursor_string(cursor);
	catalog->client.warehouse = cursor_string(cursor);
	catalog->client.token = cursor_string(cursor);
	catalog->client.ca_file = cursor_string(cursor);
	catalog->is_sole_writer = cursor_byte(cursor);
	known->database = cursor_string(cursor);
	known->name = table->own_name;
	known->object = cursor_string(cursor);
	known->is_external = cursor_byte(cursor);
	known->has_catalog_keys = cursor_byte(cursor);
	known->described_millis = cursor_zigzag(cursor);
	known->id = cursor_string(cursor);
	known->schema_id = cursor_zigzag(cursor);
	known->options = cursor_string(cursor);

	table->catalog.state = catalog;
	table->state = known;
	rest_attach_keys(table);
}

static TableSnapshot *
latest_snapshot(const Table *table)
{
	const RestClient *client = rest_client(table);
	const RestReply *reply;
	const json_t *summary;
	const char *missing;

	if (rest_table_state(table)->is_external)
		return snapshot_latest_file(table);
	reply = rest_get(client, rest_table_path(table, "/snapshot"));
	summary = json_object_get(reply->document, "snapshot");
	missing = json_string_value(json_object_get(reply->document, "resourceType"));

	/* Any other 404 must not pass for an empty table. */
	if (reply->status == 404 && (missing == NULL || strcmp(missing, "SNAPSHOT") != 0))
		rest_fail(reply);
	if (reply->status == 404 || json_is_null(summary))
		return NULL;
	return snapshot_parse(
		document_text(rest_member(reply, summary, "snapshot", JSON_OBJECT), false),
		origin_create(table->name, psprintf("%s%s", client->uri, strchr(reply->request, '/'))));
}

const CatalogMethods rest_catalog = {
	.name = "rest",
	.title = "REST catalog",
	.options = own_options,
	.check_server = check_server,
	.open = open_catalog,

	.list_databases = list_databases,
	.has_database = has_database,
	.no_database_hint = "The catalog lists no database for this user.",
	.list_tables = list_tables,
	.load_table = load_table,
	.explain_absence = explain_absence,

	.state_on_branch = rest_table_state_on_branch,
	.serialize = serialize,
	.deserialize = deserialize,

	.latest_schema_id = rest_table_latest_schema_id,
	.latest_snapshot = latest_snapshot,
	.known_schema_id = rest_table_known_schema_id,
	.amend_schema = rest_table_amend_schema,

	.require_safe_commits = rest_require_safe_commits,
	.require_gc_roots_in_files = rest_require_gc_roots_in_files,
	.publish_schema = rest_publish_schema,
	.publish_snapshot = rest_publish_snapshot,

	/* No undo_creation: the catalog would drop the table even if someone had just written to it. */
	.locate_table = rest_table_locate,
};

/* The methods of a REST catalog. */
#include "metastore/rest/publish.h"
#include "table/catalog/catalog.h"

static StringArray
list_databases(const Catalog *catalog)
{
	return rest_list(&catalog->rest->client, (RestListing){"databases", "databases"});
}

static bool
has_database(const Catalog *catalog, const char *database)
{
	return rest_get(&catalog->rest->client, rest_database_path(database))->status != 404;
}

static StringArray
list_tables(const Catalog *catalog, const char *database)
{
	return rest_list(&catalog->rest->client,
					 (RestListing){psprintf("%s/tables", rest_database_path(database)), "tables"});
}

static const char *
explain_absence(const Catalog *catalog, const char *database, const char *name)
{
	return psprintf("REST catalog \"%s\" does not know it.", catalog->rest->client.uri);
}

static TableSnapshot *
latest_snapshot(const Table *table)
{
	const RestClient *client = &table->catalog.rest->client;
	const RestReply *reply;
	const json_t *summary;
	const char *missing;

	if (table->rest->is_external)
		return snapshot_latest_file(table);
	reply = rest_get(client, rest_table_path(table->rest, "/snapshot"));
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
	.list_databases = list_databases,
	.has_database = has_database,
	.list_tables = list_tables,
	.load_table = rest_table_load,
	.explain_absence = explain_absence,
	.latest_schema_id = rest_table_latest_schema_id,
	.latest_snapshot = latest_snapshot,
	.publish_schema = rest_publish_schema,
	.publish_snapshot = rest_publish_snapshot,
};

#include "metastore/rest/access.h"

#include "metastore/rest/memo.h"
#include "storage/configuration.h"

/* Statements share a grant for the first half of its life. */
static const json_t *
current_grant(const Table *table)
{
	const RestClient *client = rest_client(table);
	const char *path = rest_table_path(table_on_branch(table, MAIN_BRANCH), "/token");
	Bytes key = rest_memo_key(client, psprintf("%s %s", path, table->root));
	const json_t *grant = memo_recall(key);
	const RestReply *reply;
	int64 expiry;

	if (grant != NULL)
		return grant;
	reply = rest_get(client, path);
	if (!rest_succeeded(reply))
		rest_fail(reply);
	grant = reply->document;
	stores_require_usable_grant(table->name, rest_member(reply, grant, "token", JSON_OBJECT));
	expiry = json_integer_value(rest_member(reply, grant, "expiresAtMillis", JSON_INTEGER));
	memo_keep(key, grant, clock_now_millis() / 2 + expiry / 2);
	return grant;
}

static CatalogStoreOptions
supply_keys(void *argument)
{
	const Table *table = argument;
	const json_t *grant = current_grant(table);

	return (CatalogStoreOptions){
		table->name, rest_config(rest_client(table)), json_object_get(grant, "token"),
		Max(json_integer_value(json_object_get(grant, "expiresAtMillis")), 1)};
}

void
rest_attach_keys(Table *table)
{
	if (rest_table_state(table)->has_catalog_keys)
		storage_set_key_source(table->catalog.storage, supply_keys, table);
}

static bool
hands_out_keys(const RestClient *client)
{
	const char *value =
		json_string_value(json_object_get(rest_config(client), "data-token.enabled"));

	return value != NULL && pg_strcasecmp(value, "true") == 0;
}

/* A path on this machine is not the catalog's to give away. */
static const char *
allowed_local_path(const Table *table, const char *path)
{
	const char *resolved =
		location_within(path, rest_catalog_state(&table->catalog)->storage.allowed_locations);

	if (resolved == NULL)
		ereport(
			ERROR, errcode(ERRCODE_INSUFFICIENT_PRIVILEGE),
			errmsg(
				"the catalog has Paimon table \"%s\" at \"%s\", which is no folder within the allowed locations",
				table->name, path),
			errhint(
				"If the table belongs there, add the place to the server's option \"allowed_locations\"."));
	return resolved;
}

void
rest_open_storage(Table *table, const char *location)
{
	const RestCatalog *catalog = rest_catalog_state(&table->catalog);
	RestTable *state = rest_table_state(table);
	StorageOptions options = catalog->storage;
	const char *path = location_path(location);

	/* The rest of a URI may hold credentials. */
	if (path == NULL)
		fail_unsupported("use", table->name, "this form of location, with the scheme \"%.*s\",",
						 (int) strcspn(location, ":/"), location);
	options.warehouse =
		store_traits(path)->uses_credentials ? location : allowed_local_path(table, path);
	options.table = table->name;

	state->has_catalog_keys = !state->is_external && hands_out_keys(&catalog->client);
	if (state->has_catalog_keys)
	{
		options.user_mapping = NIL;
		options.may_use_environment = false;
	}
	table->catalog.storage = storage_open(&options);
	table->root = table->branch_root = storage_warehouse(table->catalog.storage);
	if (!state->has_catalog_keys)
		storage_follow_catalog(table->catalog.storage,
							   &(CatalogStoreOptions){table->name, rest_config(&catalog->client)});
	rest_attach_keys(table);
}

void
rest_require_safe_commits(const Table *table)
{
	storage_require_writable(table->catalog.storage, table->name);
	if (rest_table_state(table)->is_external && !store_traits(table->root)->creates_atomically &&
		!rest_catalog_state(&table->catalog)->is_sole_writer)
		ereport(
			ERROR, errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
			errmsg("cannot change Paimon table \"%s\": it is external to its REST catalog",
				   table->name),
			errdetail(
				"Its commits bypass the catalog, and on an object store Flink and Spark can overwrite a snapshot that another writer has just committed."),
			errhint(
				"If none of them commits at the same time, set the server's option \"sole_writer\" to true."));
}

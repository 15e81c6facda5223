#include "metastore/rest/access.h"

#include "metastore/rest/memo.h"
#include "metastore/rest/store_options.h"

/* The options by which Java's file systems take their keys. */
#define MAX_SPELLINGS 6
typedef const char *const Spellings[MAX_SPELLINGS];

static Spellings id_names = {"s3.access-key",	  "s3.access.key",	   "s3a.access.key",
							 "fs.s3a.access-key", "fs.s3a.access.key", "fs.oss.accessKeyId"};
static Spellings secret_names = {"s3.secret-key",	  "s3.secret.key",
								 "s3a.secret.key",	  "fs.s3a.secret-key",
								 "fs.s3a.secret.key", "fs.oss.accessKeySecret"};
static Spellings session_names = {"s3.session.token", "s3.session-token", "s3a.session.token",
								  "fs.s3a.session.token", "fs.oss.securityToken"};

static const char *
find_key(const json_t *options, Spellings names)
{
	for (int i = 0; i < MAX_SPELLINGS && names[i] != NULL; i++)
	{
		const char *value = json_string_value(json_object_get(options, names[i]));

		if (value != NULL && *value != '\0')
			return pstrdup(value);
	}
	return NULL;
}

static void
require_known_keys(const Table *table, json_t *options)
{
	StringInfo names = makeStringInfo();
	const char *name;
	const json_t *value;

	if (find_key(options, id_names) != NULL && find_key(options, secret_names) != NULL)
	{
		/* libcurl would not check the id, and an abort must not be the first to check the other. */
		(void) http_header_line("Authorization", find_key(options, id_names));
		if (find_key(options, session_names) != NULL)
			(void) http_header_line("x-amz-security-token", find_key(options, session_names));
		return;
	}
	json_object_foreach(options, name, value)
	{
		appendStringInfo(names, "%s%s", names->len > 0 ? ", " : "", name);
	}
	ereport(
		ERROR, errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
		errmsg(
			"cannot use the storage credentials that the catalog hands out for Paimon table \"%s\"",
			table->name),
		errdetail("They hold no pair of keys for S3 or OSS. Their names are: %s.", names->data));
}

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
	require_known_keys(table, rest_member(reply, grant, "token", JSON_OBJECT));
	expiry = json_integer_value(rest_member(reply, grant, "expiresAtMillis", JSON_INTEGER));
	memo_keep(key, grant, clock_now_millis() / 2 + expiry / 2);
	return grant;
}

static void
supply_keys(ObjectStore *store, void *argument)
{
	MemoryContext context = context_create("Paimon catalog keys");
	MemoryContext caller = MemoryContextSwitchTo(context);
	const Table *table = argument;
	const json_t *grant = current_grant(table);
	const json_t *options = json_object_get(grant, "token");

	MemoryContextSwitchTo(caller);
	apply_store_options(table, table->root, options, store);
	store->keys =
		(AccessKeys){find_key(options, id_names), find_key(options, secret_names),
					 find_key(options, session_names),
					 Max(json_integer_value(json_object_get(grant, "expiresAtMillis")), 1)};
	MemoryContextDelete(context);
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

static void
adapt_to_oss(const Table *table, ObjectStore *store)
{
	if (store->endpoint == NULL)
		ereport(
			ERROR, errcode(ERRCODE_FDW_DYNAMIC_PARAMETER_VALUE_NEEDED),
			errmsg(
				"Paimon table \"%s\" is on OSS, for which the server needs the option \"endpoint\"",
				table->name));
	store->is_oss = true;
	store->path_style &= rest_catalog_state(&table->catalog)->path_style_is_given;
}

static bool
reaches_a_store(const StorageOptions *options)
{
	array_each(location, options->allowed_locations)
		if (path_is_remote(location_path(location)))
			return true;
	return path_is_remote(options->warehouse);
}

void
rest_open_storage(Table *table, const char *location)
{
	const RestCatalog *catalog = rest_catalog_state(&table->catalog);
	StorageOptions options = catalog->storage;
	const char *path = location_path(location);

	/* The rest of a URI may hold credentials. */
	if (path == NULL)
		fail_unsupported("use", table->name, "this form of location, with the scheme \"%.*s\",",
						 (int) strcspn(location, ":/"), location);
	options.warehouse = path_is_remote(path) ? path : allowed_local_path(table, path);
	if (pg_strncasecmp(location, "oss:", 4) == 0)
		adapt_to_oss(table, &options.store);

	rest_table_state(table)->has_catalog_keys =
		!rest_table_state(table)->is_external && hands_out_keys(&catalog->client);
	if (rest_table_state(table)->has_catalog_keys)
		options.store.keys = (AccessKeys){0};
	else if (reaches_a_store(&options))
		apply_store_options(table, options.warehouse, NULL, &options.store);
	table->catalog.storage = storage_open(&options);
	table->root = table->branch_root = storage_warehouse(table->catalog.storage);
	rest_attach_keys(table);
}

void
rest_require_safe_commits(const Table *table)
{
	if (path_is_remote(table->root))
		storage_require_encryption_met(table->catalog.storage, table->name);
	if (rest_table_state(table)->is_external && path_is_remote(table->root) &&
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

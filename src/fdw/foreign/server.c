#include "fdw/foreign/server.h"

#include "mb/pg_wchar.h"
#include "utils/formatting.h"
#include "utils/syscache.h"

#include "fdw/common/sql_function.h"
#include "fdw/foreign/configured_zone.h"
#include "fdw/foreign/options.h"
#include "fdw/foreign/privileges.h"
#include "metastore/rest/table.h"

bool
server_is_paimon(const ForeignServer *server)
{
	Oid handler = GetForeignDataWrapper(server->fdwid)->fdwhandler;
	FmgrInfo function;

	if (!OidIsValid(handler))
		return false;
	fmgr_info(handler, &function);
	return function.fn_addr == paimon_fdw_handler;
}

/* Empty for a REST catalog. */
static const char *
warehouse_location(const ForeignServer *server)
{
	const char *warehouse = fdw_option_trimmed(server->options, "warehouse");

	return warehouse != NULL && !fdw_options_are_rest(server->options) ? warehouse : "";
}

const char *
server_read_only_reason(const ForeignServer *server)
{
	const char *warehouse = location_path(warehouse_location(server));

	if (!fdw_option_boolean(server->options, "updatable", false))
		return psprintf("Set the option \"updatable\" of server \"%s\" to true.",
						server->servername);
	if (warehouse != NULL && !store_traits(warehouse)->creates_atomically &&
		!fdw_option_boolean(server->options, "sole_writer", false))
		return psprintf(
			"On an object store, Flink and Spark can overwrite a snapshot that another writer has just committed. Use their REST catalog or, if none of them commits at the same time, set the option \"sole_writer\" of server \"%s\" to true.",
			server->servername);
	return NULL;
}

static bool
has_user_mapping(const ForeignServer *server, Oid user)
{
	return SearchSysCacheExists2(USERMAPPINGUSERSERVER, ObjectIdGetDatum(user),
								 ObjectIdGetDatum(server->serverid)) ||
		   SearchSysCacheExists2(USERMAPPINGUSERSERVER, ObjectIdGetDatum(InvalidOid),
								 ObjectIdGetDatum(server->serverid));
}

static const char *
variable_if_set(const char *name)
{
	const char *value = getenv(name);

	return value != NULL && value[0] != '\0' ? value : NULL;
}

static AccessKeys
ambient_keys(const ForeignServer *server)
{
	AccessKeys keys = {variable_if_set("AWS_ACCESS_KEY_ID"),
					   variable_if_set("AWS_SECRET_ACCESS_KEY"),
					   variable_if_set("AWS_SESSION_TOKEN")};

	if (keys.id == NULL || keys.secret == NULL)
		ereport(
			ERROR, errcode(ERRCODE_INVALID_AUTHORIZATION_SPECIFICATION),
			errmsg("server \"%s\" takes its keys from the environment, which has none",
				   server->servername),
			errhint(
				"Start PostgreSQL with AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY set, or create a user mapping with keys."));
	return keys;
}

static List *
mapping_options(const ForeignServer *server, Oid user)
{
	if (fdw_option_boolean(server->options, "ambient_credentials", false) &&
		!has_user_mapping(server, user))
		return NIL;
	return GetUserMapping(user, server->serverid)->options;
}

/* A mapping without keys is anonymous, unless the environment may be used. */
static AccessKeys
keys_of_user(const ForeignServer *server, Oid user)
{
	bool is_ambient = fdw_option_boolean(server->options, "ambient_credentials", false);
	List *options = mapping_options(server, user);
	AccessKeys keys = {fdw_option_trimmed(options, "access_key_id"),
					   fdw_option_trimmed(options, "secret_access_key"),
					   fdw_option_trimmed(options, "session_token")};

	return keys.id == NULL && is_ambient ? ambient_keys(server) : keys;
}

static ObjectStore
object_store(const ForeignServer *server, Oid user)
{
	const char *endpoint = fdw_option_trimmed(server->options, "endpoint");
	const char *region = fdw_option_trimmed(server->options, "region");
	bool is_oss = pg_strncasecmp(warehouse_location(server), "oss:", 4) == 0;

	return (ObjectStore){.endpoint = endpoint != NULL ? endpoint_url(endpoint) : NULL,
						 .region = region != NULL ? asc_tolower(region, strlen(region)) : NULL,
						 .ca_file = fdw_option_trimmed(server->options, "ca_file"),
						 .path_style = fdw_option_boolean(server->options, "path_style",
														  endpoint != NULL && !is_oss),
						 .is_oss = is_oss,
						 .keys = keys_of_user(server, user)};
}

static StorageOptions
storage_options(const ForeignServer *server)
{
	return (StorageOptions){warehouse_location(server),
							string_split(fdw_option(server->options, "allowed_locations"), ',')};
}

static Storage *
open_warehouse(const ForeignServer *server, Oid user)
{
	StorageOptions options = storage_options(server);

	if (location_path(options.warehouse) == NULL)
		ereport(ERROR, errcode(ERRCODE_FDW_DYNAMIC_PARAMETER_VALUE_NEEDED),
				errmsg("server \"%s\" needs the option \"warehouse\"", server->servername));
	if (fdw_options_are_remote(server->options))
		options.store = object_store(server, user);
	return storage_open(&options);
}

static const char *
option_or_empty(List *options, const char *name)
{
	const char *value = fdw_option_trimmed(options, name);

	return value != NULL ? value : "";
}

static const RestCatalog *
describe_rest_catalog(const ForeignServer *server, Oid user)
{
	RestCatalog *catalog = palloc(sizeof(RestCatalog));

	*catalog =
		(RestCatalog){{endpoint_url(option_or_empty(server->options, "uri")),
					   option_or_empty(server->options, "warehouse"),
					   option_or_empty(mapping_options(server, user), "token"),
					   option_or_empty(server->options, "ca_file")},
					  storage_options(server),
					  .path_style_is_given = fdw_option(server->options, "path_style") != NULL,
					  .is_sole_writer = fdw_option_boolean(server->options, "sole_writer", false)};
	if (catalog->client.uri == NULL)
		ereport(ERROR, errcode(ERRCODE_FDW_DYNAMIC_PARAMETER_VALUE_NEEDED),
				errmsg("server \"%s\" needs the option \"uri\"", server->servername));
	catalog->storage.store = object_store(server, user);
	return catalog;
}

Catalog
server_catalog(const ForeignServer *server, Oid user)
{
	const char *zone = fdw_option(server->options, "writer_timezone");
	TimeZone *writer_zone = zone != NULL ? zone_find(zone) : configured_zone();

	require_foreign_tables_unrestricted();
	if (GetDatabaseEncoding() != PG_UTF8)
		ereport(ERROR, errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
				errmsg("paimon_fdw does not support the database encoding %s",
					   GetDatabaseEncodingName()),
				errhint("Use a database whose encoding is UTF8."));
	if (writer_zone == NULL)
		ereport(
			ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
			errmsg("cannot tell the time zone of the writers of server \"%s\"", server->servername),
			errhint("Set the server's option \"writer_timezone\"."));
	if (!OidIsValid(user))
		user = GetUserId();
	if (fdw_options_are_rest(server->options))
		return (Catalog){&rest_catalog, describe_rest_catalog(server, user),
						 .writer_zone = writer_zone};
	return (Catalog){&folder_catalog, .storage = open_warehouse(server, user),
					 .writer_zone = writer_zone};
}

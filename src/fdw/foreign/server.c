#include "fdw/foreign/server.h"

#include "mb/pg_wchar.h"
#include "utils/formatting.h"
#include "utils/syscache.h"

#include "fdw/common/sql_function.h"
#include "fdw/foreign/configured_zone.h"
#include "fdw/foreign/options.h"
#include "fdw/foreign/privileges.h"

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

/* Empty if the catalog says where each table lies. */
static const char *
warehouse_location(const ForeignServer *server)
{
	const char *warehouse = fdw_option_trimmed(server->options, "warehouse");

	return warehouse != NULL && fdw_options_metastore(server->options)->tables_lie_in_warehouse
			   ? warehouse
			   : "";
}

const char *
server_read_only_reason(const ForeignServer *server)
{
	const CatalogMethods *metastore = fdw_options_metastore(server->options);

	if (!fdw_option_boolean(server->options, "updatable", false))
		return psprintf("Set the option \"updatable\" of server \"%s\" to true.",
						server->servername);
	return metastore->read_only_reason != NULL
			   ? metastore->read_only_reason(server->servername, server->options)
			   : NULL;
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

/* A server that stays on this machine needs no keys, and so no user mapping. */
static StorageOptions
storage_options(const ForeignServer *server, Oid user)
{
	bool has_warehouse = fdw_options_metastore(server->options)->tables_lie_in_warehouse;
	StorageOptions options = {warehouse_location(server),
							  string_split(fdw_option(server->options, "allowed_locations"), ',')};

	if (has_warehouse && location_path(options.warehouse) == NULL)
		ereport(ERROR, errcode(ERRCODE_FDW_DYNAMIC_PARAMETER_VALUE_NEEDED),
				errmsg("server \"%s\" needs the option \"warehouse\"", server->servername));
	if (!has_warehouse || fdw_options_are_remote(server->options))
		options.store = object_store(server, user);
	return options;
}

static bool
reads_user_mapping(const CatalogMethods *metastore)
{
	for (const FdwOption *option = metastore->options; option != NULL && option->name != NULL;
		 option++)
		if (option->object == ON_USER_MAPPING)
			return true;
	return false;
}

static Catalog
open_catalog(const ForeignServer *server, Oid user, TimeZone *writer_zone)
{
	Catalog catalog = {fdw_options_metastore(server->options), .writer_zone = writer_zone};
	CatalogOptions options = {server->servername, server->options,
							  reads_user_mapping(catalog.methods) ? mapping_options(server, user)
																  : NIL,
							  storage_options(server, user)};

	catalog.methods->open(&catalog, &options);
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
	return open_catalog(server, OidIsValid(user) ? user : GetUserId(), writer_zone);
}

#include "fdw/foreign/server.h"

#include "mb/pg_wchar.h"
#include "utils/syscache.h"

#include "fdw/common/sql_function.h"
#include "fdw/foreign/configured_zone.h"
#include "fdw/foreign/options.h"
#include "fdw/foreign/privileges.h"
#include "storage/configuration.h"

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

static List *
mapping_options(const ForeignServer *server, Oid user)
{
	if (fdw_option_boolean(server->options, "ambient_credentials", false) &&
		!has_user_mapping(server, user))
		return NIL;
	return GetUserMapping(user, server->serverid)->options;
}

/* A server that stays on this machine needs no keys, and so no user mapping. */
static StorageOptions
storage_options(const ForeignServer *server, Oid user)
{
	bool has_warehouse = fdw_options_metastore(server->options)->tables_lie_in_warehouse;
	StorageOptions options = {warehouse_location(server),
							  string_split(fdw_option(server->options, "allowed_locations"), ','),
							  server->options};

	if (has_warehouse && location_path(options.warehouse) == NULL)
		ereport(ERROR, errcode(ERRCODE_FDW_DYNAMIC_PARAMETER_VALUE_NEEDED),
				errmsg("server \"%s\" needs the option \"warehouse\"", server->servername));
	if (has_warehouse && !fdw_options_use_credentials(server->options))
		return options;
	options.user_mapping = mapping_options(server, user);
	options.may_use_environment = fdw_option_boolean(server->options, "ambient_credentials", false);
	if (options.may_use_environment)
		stores_require_credentials(server->servername, options.user_mapping);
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

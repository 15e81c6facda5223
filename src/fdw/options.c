#include "fdw/options.h"

#include "access/parallel.h"
#include "access/reloptions.h"
#include "catalog/pg_attribute.h"
#include "catalog/pg_authid.h"
#include "catalog/pg_foreign_server.h"
#include "catalog/pg_foreign_table.h"
#include "catalog/pg_user_mapping.h"
#include "commands/defrem.h"
#include "mb/pg_wchar.h"
#include "utils/acl.h"
#include "utils/builtins.h"
#include "utils/timestamp.h"
#include "utils/varlena.h"

#include "fdw/module.h"
#include "table/value_parse.h"

typedef enum OptionKind
{
	OPTION_TEXT,
	OPTION_NAME,
	OPTION_BOOLEAN,
	OPTION_ID,
	OPTION_INSTANT,
	OPTION_ZONE,
	OPTION_LOCATION,
	OPTION_LOCATIONS,
	OPTION_UNSUPPORTED /* reserved for a feature that we lack */
} OptionKind;

typedef struct Option
{
	const char *name;
	Oid object;
	OptionKind kind;
	const char *feature;
} Option;

static const Option known_options[] = {
	{"warehouse", ForeignServerRelationId, OPTION_LOCATION},
	{"updatable", ForeignServerRelationId, OPTION_BOOLEAN},
	{"writer_timezone", ForeignServerRelationId, OPTION_ZONE},
	{"allowed_locations", ForeignServerRelationId, OPTION_LOCATIONS},
	{"endpoint", ForeignServerRelationId, OPTION_UNSUPPORTED, "S3"},
	{"region", ForeignServerRelationId, OPTION_UNSUPPORTED, "S3"},
	{"path_style", ForeignServerRelationId, OPTION_UNSUPPORTED, "S3"},
	{"sole_writer", ForeignServerRelationId, OPTION_UNSUPPORTED, "S3"},
	{"metastore", ForeignServerRelationId, OPTION_UNSUPPORTED, "a metastore or REST catalog"},
	{"uri", ForeignServerRelationId, OPTION_UNSUPPORTED, "a metastore or REST catalog"},
	{"access_key_id", UserMappingRelationId, OPTION_UNSUPPORTED, "S3"},
	{"secret_access_key", UserMappingRelationId, OPTION_UNSUPPORTED, "S3"},
	{"session_token", UserMappingRelationId, OPTION_UNSUPPORTED, "S3"},
	{"token", UserMappingRelationId, OPTION_UNSUPPORTED, "a REST catalog"},
	{"database", ForeignTableRelationId, OPTION_NAME},
	{"table", ForeignTableRelationId, OPTION_NAME},
	{"snapshot_id", ForeignTableRelationId, OPTION_ID},
	{"tag", ForeignTableRelationId, OPTION_NAME},
	{"as_of", ForeignTableRelationId, OPTION_INSTANT},
	{"branch", ForeignTableRelationId, OPTION_NAME},
	{"updatable", ForeignTableRelationId, OPTION_BOOLEAN},
	{"column_name", AttributeRelationId, OPTION_TEXT},
	{"field_id", AttributeRelationId, OPTION_ID},
};

SQL_FUNCTION(paimon_fdw_validator);

const char *
fdw_option(List *options, const char *name)
{
	ListCell *cell;

	foreach(cell, options)
		if (strcmp(lfirst_node(DefElem, cell)->defname, name) == 0)
			return defGetString(lfirst(cell));
	return NULL;
}

static void
fail_value(const char *name, const char *value, const char *expected)
{
	ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
			errmsg("invalid value \"%s\" for option \"%s\"", value, name),
			errhint("It must be %s.", expected));
}

bool
fdw_option_boolean(List *options, const char *name, bool fallback)
{
	const char *value = fdw_option(options, name);

	if (value != NULL && !parse_bool(string_trim(value), &fallback))
		fail_value(name, value, "true or false");
	return fallback;
}

int64
fdw_option_integer(List *options, const char *name, int64 fallback)
{
	const char *value = fdw_option(options, name);

	if (value != NULL && (!parse_integer(string_trim(value), &fallback) || fallback < 0))
		fail_value(name, value, "a whole number");
	return fallback;
}

/* PostgreSQL's own parser would make the instant depend on the reader's settings and clock. */
static int64
instant_option(List *options, const char *name, TimeZone *zone)
{
	const char *value = fdw_option(options, name);
	int64 millis = 0;

	if (!parse_instant(string_trim(value), zone, &millis))
		fail_value(name, value, "an ISO timestamp, such as 2024-01-02 03:04:05+08");
	return millis;
}

const char *
fdw_travel_option(List *options)
{
	static const char *const names[] = {"snapshot_id", "tag", "as_of"};
	const char *found = NULL;

	for (size_t i = 0; i < lengthof(names); i++)
	{
		if (fdw_option(options, names[i]) == NULL)
			continue;
		if (found != NULL)
			ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
					errmsg("options \"%s\" and \"%s\" cannot be used together", found, names[i]));
		found = names[i];
	}
	return found;
}

TimeTravel
fdw_time_travel(List *options, TimeZone *zone)
{
	const char *name = fdw_travel_option(options);

	if (name == NULL)
		return (TimeTravel){TRAVEL_NONE};
	if (strcmp(name, "tag") == 0)
		return (TimeTravel){TRAVEL_TO_TAG, .tag = string_trim(fdw_option(options, name))};
	if (strcmp(name, "as_of") == 0)
		return (TimeTravel){TRAVEL_TO_INSTANT, instant_option(options, name, zone)};
	return (TimeTravel){TRAVEL_TO_SNAPSHOT, fdw_option_integer(options, name, NO_ID)};
}

static const char *
object_name(Oid object)
{
	switch (object)
	{
		case ForeignServerRelationId:
			return "server";
		case UserMappingRelationId:
			return "user mapping";
		case ForeignTableRelationId:
			return "foreign table";
		case AttributeRelationId:
			return "column";
		default:
			return "foreign-data wrapper";
	}
}

static const char *
advice_on_unknown(const char *name, Oid object)
{
	StringInfo valid = makeStringInfo();
	const char *closest = NULL;
	int least = (int) strlen(name) / 2 + 1;

	for (const Option *option = known_options; option < known_options + lengthof(known_options);
		 option++)
	{
		int distance = varstr_levenshtein(name, (int) strlen(name), option->name,
										  (int) strlen(option->name), 1, 1, 1, true);

		if (distance == 0)
			return psprintf("It is an option of a %s, not of a %s.", object_name(option->object),
							object_name(object));
		if (option->object != object || option->kind == OPTION_UNSUPPORTED)
			continue;
		if (pg_strncasecmp(name, option->name, Min(strlen(name), strlen(option->name))) == 0)
			distance = 0;
		if (distance < least)
		{
			least = distance;
			closest = option->name;
		}
		appendStringInfo(valid, "%s%s", valid->len > 0 ? ", " : "", option->name);
	}
	if (closest != NULL)
		return psprintf("Perhaps you meant the option \"%s\".", closest);
	return valid->len > 0
			   ? psprintf("The options of a %s are: %s.", object_name(object), valid->data)
			   : psprintf("A %s has no options.", object_name(object));
}

static void
check_location(const char *name, const char *location)
{
	if (location_local_path(location) != NULL)
		return;

	/* The rest of a URI may hold credentials. */
	if (strstr(location, "://") != NULL && pg_strncasecmp(location, "file:", 5) != 0)
		ereport(ERROR, errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
				errmsg("the scheme \"%.*s\" in option \"%s\" is not supported",
					   (int) strcspn(location, ":"), location, name),
				errhint("Only a local or mounted file system can be used."), errhidestmt(true));
	fail_value(name, location, "an absolute path, or a file: URI without a host");
}

static void
check_value(const Option *option, List *options)
{
	const char *value = fdw_option(options, option->name);
	StringArray locations;

	switch (option->kind)
	{
		case OPTION_TEXT:
			break;
		case OPTION_BOOLEAN:
			fdw_option_boolean(options, option->name, false);
			break;
		case OPTION_ID:
			fdw_option_integer(options, option->name, 0);
			break;
		case OPTION_INSTANT:
			instant_option(options, option->name, zone_find("+00"));
			break;
		case OPTION_LOCATION:
			check_location(option->name, string_trim(value));
			break;
		case OPTION_NAME:
			if (!is_plain_file_name(string_trim(value)))
				fail_value(option->name, value, "a name, not a path");
			break;
		case OPTION_ZONE:
			if (zone_find(value) == NULL)
				fail_value(option->name, value,
						   "a time zone, such as Asia/Shanghai, UTC or +08:00");
			break;
		case OPTION_LOCATIONS:
			locations = string_split(value, ',');
			array_each(location, locations)
				check_location(option->name, location);
			break;
		case OPTION_UNSUPPORTED:
			ereport(ERROR, errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
					errmsg("cannot use option \"%s\": %s is not supported", option->name,
						   option->feature),
					errhidestmt(true));
	}
}

static void
require_role(Oid role, const char *role_name, const char *action)
{
	if (!has_privs_of_role(GetUserId(), role))
		ereport(ERROR, errcode(ERRCODE_INSUFFICIENT_PRIVILEGE),
				errmsg("permission denied to %s", action),
				errdetail("Only roles with the privileges of \"%s\" may do this.", role_name));
}

static void
check_server(List *options)
{
	if (fdw_option(options, "warehouse") == NULL)
		ereport(ERROR, errcode(ERRCODE_FDW_DYNAMIC_PARAMETER_VALUE_NEEDED),
				errmsg("a paimon_fdw server needs the option \"warehouse\""),
				errhint("Name the folder that holds the <database>.db folders."));
	require_role(ROLE_PG_READ_SERVER_FILES, "pg_read_server_files", "use a local warehouse");
	if (fdw_option_boolean(options, "updatable", false))
		require_role(ROLE_PG_WRITE_SERVER_FILES, "pg_write_server_files",
					 "make a local warehouse updatable");
}

Datum
paimon_fdw_validator(PG_FUNCTION_ARGS)
{
	List *options = untransformRelOptions(PG_GETARG_DATUM(0));
	Oid object = PG_GETARG_OID(1);
	ListCell *cell;

	foreach(cell, options)
	{
		const char *name = lfirst_node(DefElem, cell)->defname;
		const Option *option = known_options;

		while (option < known_options + lengthof(known_options) &&
			   (option->object != object || strcmp(option->name, name) != 0))
			option++;

		/* The statement may hold a secret under a misspelled name. */
		if (option == known_options + lengthof(known_options))
			ereport(ERROR, errcode(ERRCODE_FDW_INVALID_OPTION_NAME),
					errmsg("invalid option \"%s\"", name),
					errhint("%s", advice_on_unknown(name, object)), errhidestmt(true));
		check_value(option, options);
	}
	if (object == ForeignServerRelationId)
		check_server(options);
	(void) fdw_travel_option(options);
	PG_RETURN_VOID();
}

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

static const char *
zone_in_configuration_files(void)
{
	const char *zone = "GMT";
	const char *files[] = {ConfigFileName, PG_AUTOCONF_FILENAME};

	for (size_t i = 0; i < lengthof(files); i++)
	{
		ConfigVariable *first = NULL;
		ConfigVariable *last = NULL;

		ParseConfigFile(files[i], false, NULL, 0, 0, DEBUG2, &first, &last);
		for (const ConfigVariable *item = first; item != NULL; item = item->next)
			if (item->name != NULL && pg_strcasecmp(item->name, "timezone") == 0)
				zone = item->value;
	}
	return zone;
}

/* A client's, role's or database's own zone replaces even the value that RESET goes back to. */
static TimeZone *
configured_zone(void)
{
	static TimeZone *from_files;
	static TimestampTz files_loaded_at;

	if (find_setting("TimeZone")->reset_source <= PGC_S_ARGV && !IsParallelWorker())
		return zone_of_setting(GetConfigOptionResetString("TimeZone"));
	if (from_files == NULL || files_loaded_at != PgReloadTime)
	{
		from_files = zone_of_setting(zone_in_configuration_files());
		files_loaded_at = PgReloadTime;
	}
	return from_files;
}

Catalog
server_catalog(const ForeignServer *server)
{
	const char *warehouse = fdw_option(server->options, "warehouse");
	const char *zone = fdw_option(server->options, "writer_timezone");
	Catalog catalog = {&folder_catalog,
					   .writer_zone = zone != NULL ? zone_find(zone) : configured_zone()};

	if (GetDatabaseEncoding() != PG_UTF8)
		ereport(ERROR, errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
				errmsg("paimon_fdw does not support the database encoding %s",
					   GetDatabaseEncodingName()),
				errhint("Use a database whose encoding is UTF8."));
	if (warehouse == NULL || location_local_path(string_trim(warehouse)) == NULL)
		ereport(ERROR, errcode(ERRCODE_FDW_DYNAMIC_PARAMETER_VALUE_NEEDED),
				errmsg("server \"%s\" needs the option \"warehouse\"", server->servername));
	if (catalog.writer_zone == NULL)
		ereport(
			ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
			errmsg("cannot tell the time zone of the writers of server \"%s\"", server->servername),
			errhint("Set the server's option \"writer_timezone\"."));
	catalog.storage =
		storage_open(string_trim(warehouse),
					 string_split(fdw_option(server->options, "allowed_locations"), ','));
	return catalog;
}

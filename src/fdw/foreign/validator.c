/* Checks options as they are set, and who may set them. It does no I/O. */
#include "fdw/common/sql_function.h"

#include "access/reloptions.h"
#include "catalog/pg_attribute.h"
#include "catalog/pg_authid.h"
#include "catalog/pg_foreign_server.h"
#include "catalog/pg_foreign_table.h"
#include "catalog/pg_user_mapping.h"
#include "utils/acl.h"
#include "utils/varlena.h"

#include "fdw/common/error_callbacks.h"
#include "fdw/foreign/job_guard.h"
#include "fdw/foreign/options.h"
#include "table/schema/option_checks.h"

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
	OPTION_URL,
	OPTION_REGION,
	OPTION_FILE,
	OPTION_SECRET,
	OPTION_METASTORE,
	OPTION_JAVA_WRITERS
} OptionKind;

typedef struct Option
{
	const char *name;
	Oid object;
	OptionKind kind;
} Option;

static const Option known_options[] = {
	{"warehouse", ForeignServerRelationId, OPTION_LOCATION},
	{"updatable", ForeignServerRelationId, OPTION_BOOLEAN},
	{"writer_timezone", ForeignServerRelationId, OPTION_ZONE},
	{"allowed_locations", ForeignServerRelationId, OPTION_LOCATIONS},
	{"endpoint", ForeignServerRelationId, OPTION_URL},
	{"region", ForeignServerRelationId, OPTION_REGION},
	{"path_style", ForeignServerRelationId, OPTION_BOOLEAN},
	{"ca_file", ForeignServerRelationId, OPTION_FILE},
	{"ambient_credentials", ForeignServerRelationId, OPTION_BOOLEAN},
	{"sole_writer", ForeignServerRelationId, OPTION_BOOLEAN},
	{"metastore", ForeignServerRelationId, OPTION_METASTORE},
	{"uri", ForeignServerRelationId, OPTION_URL},
	{"access_key_id", UserMappingRelationId, OPTION_SECRET},
	{"secret_access_key", UserMappingRelationId, OPTION_SECRET},
	{"session_token", UserMappingRelationId, OPTION_SECRET},
	{"token", UserMappingRelationId, OPTION_SECRET},
	{"database", ForeignTableRelationId, OPTION_NAME},
	{"table", ForeignTableRelationId, OPTION_NAME},
	{"snapshot_id", ForeignTableRelationId, OPTION_ID},
	{"tag", ForeignTableRelationId, OPTION_NAME},
	{"as_of", ForeignTableRelationId, OPTION_INSTANT},
	{"branch", ForeignTableRelationId, OPTION_NAME},
	{"updatable", ForeignTableRelationId, OPTION_BOOLEAN},
	{"java_writers", ForeignTableRelationId, OPTION_JAVA_WRITERS},
	{"imported_before", ForeignTableRelationId, OPTION_INSTANT},
	{"column_name", AttributeRelationId, OPTION_TEXT},
	{"field_id", AttributeRelationId, OPTION_ID},
	{"field_name", AttributeRelationId, OPTION_TEXT},
};

SQL_FUNCTION(paimon_fdw_validator);

/* For a value that may hold a secret. */
static void
fail_hidden_value(const char *name, const char *expected)
{
	ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
			errmsg("invalid value for option \"%s\"", name), errhint("It must be %s.", expected));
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
		if (option->object != object)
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
	int scheme_size = (int) strcspn(location, ":");

	if (location_path(location) != NULL)
		return;
	if (pg_strncasecmp(location, "file://", strlen("file://")) == 0)
		fail_option_because(name, location, "what follows two slashes is the name of a host",
							"a folder on this machine, as in file:///data/warehouse");
	if (strstr(location, "://") == NULL || pg_strncasecmp(location, "file:", 5) == 0)
		fail_option_value(name, location,
						  "an absolute path, a file: URI without a host, or s3://bucket/prefix");

	/* The rest of a URI may hold credentials. */
	if (location_path(psprintf("%.*s://bucket", scheme_size, location)) != NULL)
		fail_hidden_value(
			name, "a bucket's name and a prefix, with no keys or port, as in s3://bucket/prefix");
	ereport(ERROR, errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
			errmsg("the scheme \"%.*s\" in option \"%s\" is not supported", scheme_size, location,
				   name),
			errhint("The schemes are file, s3, s3a and oss."));
}

static bool
is_made_of(const char *text, int (*allowed)(int), char also)
{
	for (const char *next = text; *next != '\0'; next++)
		if (IS_HIGHBIT_SET(*next) || (!allowed(*next) && *next != also))
			return false;
	return text[0] != '\0';
}

static void
check_zone(const char *name, const char *value)
{
	static const char expected[] = "a time zone, such as Asia/Shanghai, UTC or +08:00";
	TimeZone *zone = zone_find(value);
	const char *found;

	if (zone == NULL)
		fail_option_value(name, value, expected);

	/* What is neither a zone's name nor an offset is read by POSIX's rules: CST+8, UTC8, 08:00. */
	found = zone_name(zone);
	if (found[0] != '<' && !string_starts_with(found, "Etc/") && zone_has_one_offset(zone) &&
		zone_offset_millis(zone, 0) != 0 && strpbrk(found, "0123456789") != NULL)
		fail_option_because(name, value, "its offset could count east or west", expected);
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
		case OPTION_JAVA_WRITERS:
			declared_writers(options);
			break;
		case OPTION_INSTANT:
			fdw_option_instant(options, option->name, zone_find("+00"));
			break;
		case OPTION_LOCATION:
			if (!fdw_options_are_rest(options))
				check_location(option->name, string_trim(value));
			break;
		case OPTION_NAME:
			if (!is_plain_file_name(string_trim(value)))
				fail_option_value(option->name, value, "a name, not a path");
			break;
		case OPTION_ZONE:
			check_zone(option->name, value);
			break;
		case OPTION_LOCATIONS:
			locations = string_split(value, ',');
			array_each(location, locations)
				check_location(option->name, location);
			break;
		case OPTION_URL:
			if (endpoint_url(string_trim(value)) == NULL)
				fail_hidden_value(option->name,
								  "an http or https URL with no user, password or query");
			break;
		case OPTION_REGION:
			if (!is_made_of(string_trim(value), isalnum, '-'))
				fail_option_value(option->name, value, "a region's name, such as eu-west-1");
			break;
		case OPTION_FILE:
			if (!is_absolute_path(string_trim(value)))
				fail_option_value(option->name, value, "an absolute path");
			break;
		case OPTION_SECRET:
			if (!is_made_of(string_trim(value), isgraph, ' '))
				fail_hidden_value(option->name, "one line of ASCII text");
			break;
		case OPTION_METASTORE:
			if (!value_is_among(string_trim(value), "filesystem rest"))
				ereport(ERROR, errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
						errmsg("the metastore \"%s\" is not supported", value),
						errhint("The metastores are filesystem and rest."));
			break;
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
check_rest_server(List *options)
{
	if (fdw_option(options, "uri") == NULL)
		ereport(ERROR, errcode(ERRCODE_FDW_DYNAMIC_PARAMETER_VALUE_NEEDED),
				errmsg("a server for a REST catalog needs the option \"uri\""));
	if (!superuser())
		ereport(ERROR, errcode(ERRCODE_INSUFFICIENT_PRIVILEGE),
				errmsg("permission denied to use a REST catalog"),
				errdetail("Only superusers may do this."));
}

static void
check_server(List *options)
{
	const char *warehouse = fdw_option_trimmed(options, "warehouse");

	if (fdw_options_are_rest(options))
	{
		check_rest_server(options);
		return;
	}
	if (fdw_option(options, "uri") != NULL)
		ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
				errmsg("option \"uri\" needs the option \"metastore\" to be rest"));
	if (warehouse == NULL)
		ereport(ERROR, errcode(ERRCODE_FDW_DYNAMIC_PARAMETER_VALUE_NEEDED),
				errmsg("a paimon_fdw server needs the option \"warehouse\""),
				errhint("Name the folder that holds the <database>.db folders."));
	if (!superuser() &&
		(fdw_options_are_remote(options) || fdw_option(options, "endpoint") != NULL ||
		 fdw_option(options, "ambient_credentials") != NULL))
		ereport(ERROR, errcode(ERRCODE_INSUFFICIENT_PRIVILEGE),
				errmsg("permission denied to use a network address or the server's credentials"),
				errdetail("Only superusers may do this."));
	if (pg_strncasecmp(warehouse, "oss:", 4) == 0 && fdw_option(options, "endpoint") == NULL)
		ereport(ERROR, errcode(ERRCODE_FDW_DYNAMIC_PARAMETER_VALUE_NEEDED),
				errmsg("a warehouse on OSS needs the option \"endpoint\""));
	require_role(ROLE_PG_READ_SERVER_FILES, "pg_read_server_files", "use a local warehouse");
	if (fdw_option_boolean(options, "updatable", false))
		require_role(ROLE_PG_WRITE_SERVER_FILES, "pg_write_server_files",
					 "make a local warehouse updatable");
}

static void
check_user_mapping(List *options)
{
	bool has_id = fdw_option(options, "access_key_id") != NULL;

	if (has_id != (fdw_option(options, "secret_access_key") != NULL) ||
		(!has_id && fdw_option(options, "session_token") != NULL))
		ereport(
			ERROR, errcode(ERRCODE_FDW_DYNAMIC_PARAMETER_VALUE_NEEDED),
			errmsg(
				"a user mapping with keys needs both \"access_key_id\" and \"secret_access_key\""));
}

Datum
paimon_fdw_validator(PG_FUNCTION_ARGS)
{
	List *options = untransformRelOptions(PG_GETARG_DATUM(0));
	Oid object = PG_GETARG_OID(1);
	ErrorContextCallback callback = {error_context_stack, hide_statement, NULL};
	ListCell *cell;

	/* The statement may hold a secret, if only under a misspelled name. */
	error_context_stack = &callback;

	foreach(cell, options)
	{
		const char *name = lfirst_node(DefElem, cell)->defname;
		const Option *option = known_options;

		while (option < known_options + lengthof(known_options) &&
			   (option->object != object || strcmp(option->name, name) != 0))
			option++;

		if (option == known_options + lengthof(known_options))
			ereport(ERROR, errcode(ERRCODE_FDW_INVALID_OPTION_NAME),
					errmsg("invalid option \"%s\"", name),
					errhint("%s", advice_on_unknown(name, object)));
		check_value(option, options);
	}
	if (object == ForeignServerRelationId)
		check_server(options);
	if (object == UserMappingRelationId)
		check_user_mapping(options);
	(void) fdw_travel_option(options);
	error_context_stack = callback.previous;
	PG_RETURN_VOID();
}

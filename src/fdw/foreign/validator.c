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
#include "metastore/metastore.h"
#include "storage/configuration.h"

typedef ArrayOf(FdwOption) FdwOptionArray;

SQL_FUNCTION(paimon_fdw_validator);

/* Such as "a, b and c". */
static const char *
list_in_words(StringArray names, const char *conjunction)
{
	StringInfo text = makeStringInfo();

	for (int i = 0; i < names.count; i++)
	{
		if (i > 0)
			appendStringInfoString(text, i < names.count - 1 ? ", " : conjunction);
		appendStringInfoString(text, names.items[i]);
	}
	return text->data;
}

static void
check_location(const char *name, const char *location)
{
	LocationFault fault;

	if (location_path(location) != NULL)
		return;
	fault = location_fault(location);

	/* The rest of a URI may hold credentials. */
	if (fault.expected == NULL)
		ereport(ERROR, errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
				errmsg("the scheme \"%.*s\" in option \"%s\" is not supported",
					   (int) strcspn(location, ":"), location, name),
				errhint("The schemes are %s.", list_in_words(location_schemes(), " and ")));
	if (fault.may_hold_secret)
		fail_hidden_value(name, fault.expected);
	if (fault.cause != NULL)
		fail_option_because(name, location, fault.cause, fault.expected);
	fail_option_value(name, location, fault.expected);
}

static void
check_zone(List *options, const char *name)
{
	static const char expected[] = "a time zone, such as Asia/Shanghai, UTC or +08:00";
	const char *value = fdw_option(options, name);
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
check_boolean(List *options, const char *name)
{
	fdw_option_boolean(options, name, false);
}

static void
check_id(List *options, const char *name)
{
	fdw_option_integer(options, name, 0);
}

static void
check_java_writers(List *options, const char *name)
{
	declared_writers(options);
}

static void
check_instant(List *options, const char *name)
{
	fdw_option_instant(options, name, zone_find("+00"));
}

static void
check_name(List *options, const char *name)
{
	if (!is_plain_file_name(fdw_option_trimmed(options, name)))
		fail_option_value(name, fdw_option(options, name), "a name, not a path");
}

static void
check_warehouse(List *options, const char *name)
{
	if (fdw_options_metastore(options)->tables_lie_in_warehouse)
		check_location(name, fdw_option_trimmed(options, name));
}

static void
check_locations(List *options, const char *name)
{
	StringArray locations = string_split(fdw_option(options, name), ',');

	array_each(location, locations)
		check_location(name, location);
}

static void
check_file(List *options, const char *name)
{
	if (!is_absolute_path(fdw_option_trimmed(options, name)))
		fail_option_value(name, fdw_option(options, name), "an absolute path");
}

static void
check_metastore(List *options, const char *name)
{
	StringArray names = {0};

	if (metastore_find(fdw_option_trimmed(options, name)) != NULL)
		return;
	for (int i = 0; metastores[i] != NULL; i++)
		array_push(names, metastores[i]->name);
	ereport(ERROR, errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
			errmsg("the metastore \"%s\" is not supported", fdw_option(options, name)),
			errhint("The metastores are %s.", list_in_words(names, " and ")));
}

/*
 * Each store and each catalog has its own besides. The hint that lists options has these first,
 * then those of the stores, the other common ones, and those of the catalogs.
 */
static const FdwOption first_options[] = {
	{"warehouse", ON_SERVER, check_warehouse},
	{"updatable", ON_SERVER, check_boolean},
	{"writer_timezone", ON_SERVER, check_zone},
	{"allowed_locations", ON_SERVER, check_locations},
	{0},
};

static const FdwOption other_options[] = {
	{"ca_file", ON_SERVER, check_file},
	{"ambient_credentials", ON_SERVER, check_boolean},
	{"sole_writer", ON_SERVER, check_boolean},
	{"metastore", ON_SERVER, check_metastore},
	{"database", ON_FOREIGN_TABLE, check_name},
	{"table", ON_FOREIGN_TABLE, check_name},
	{"snapshot_id", ON_FOREIGN_TABLE, check_id},
	{"tag", ON_FOREIGN_TABLE, check_name},
	{"as_of", ON_FOREIGN_TABLE, check_instant},
	{"branch", ON_FOREIGN_TABLE, check_name},
	{"updatable", ON_FOREIGN_TABLE, check_boolean},
	{"java_writers", ON_FOREIGN_TABLE, check_java_writers},
	{"imported_before", ON_FOREIGN_TABLE, check_instant},
	{"column_name", ON_COLUMN},
	{"field_id", ON_COLUMN, check_id},
	{"field_name", ON_COLUMN},
	{0},
};

static const char *const object_names[] = {
	[ON_WRAPPER] = "foreign-data wrapper",
	[ON_SERVER] = "server",
	[ON_USER_MAPPING] = "user mapping",
	[ON_FOREIGN_TABLE] = "foreign table",
	[ON_COLUMN] = "column",
};

static FdwObject
object_stored_in(Oid system_catalog)
{
	switch (system_catalog)
	{
		case ForeignServerRelationId:
			return ON_SERVER;
		case UserMappingRelationId:
			return ON_USER_MAPPING;
		case ForeignTableRelationId:
			return ON_FOREIGN_TABLE;
		case AttributeRelationId:
			return ON_COLUMN;
		default:
			return ON_WRAPPER;
	}
}

static const FdwOption *
find_known_option(FdwOptionArray known, const char *name, FdwObject object)
{
	for (int i = 0; i < known.count; i++)
		if (known.items[i].object == object && strcmp(known.items[i].name, name) == 0)
			return &known.items[i];
	return NULL;
}

/* Adds those that are new. The list may be NULL. */
static FdwOptionArray
with_options(FdwOptionArray known, const FdwOption *list)
{
	for (const FdwOption *option = list; option != NULL && option->name != NULL; option++)
		if (find_known_option(known, option->name, option->object) == NULL)
			array_push(known, *option);
	return known;
}

static FdwOptionArray
options_of_metastore(const CatalogMethods *metastore)
{
	FdwOptionArray known = with_options((FdwOptionArray){0}, first_options);
	FdwOptionLists of_stores = stores_options();

	array_each(list, of_stores)
		known = with_options(known, list);
	return with_options(with_options(known, other_options), metastore->options);
}

/*
 * Those of every catalog, since the validator is not told which server a user mapping is for. Where
 * two catalogs use one name, the check of the chosen one counts.
 */
static FdwOptionArray
all_options(const CatalogMethods *chosen)
{
	FdwOptionArray known = options_of_metastore(chosen);

	for (int i = 0; metastores[i] != NULL; i++)
		known = with_options(known, metastores[i]->options);
	return known;
}

static const char *
advice_on_unknown(FdwOptionArray known, const char *name, FdwObject object)
{
	StringInfo valid = makeStringInfo();
	const char *closest = NULL;
	int least = (int) strlen(name) / 2 + 1;

	array_each(option, known)
	{
		int distance = varstr_levenshtein(name, (int) strlen(name), option.name,
										  (int) strlen(option.name), 1, 1, 1, true);

		if (distance == 0)
			return psprintf("It is an option of a %s, not of a %s.", object_names[option.object],
							object_names[object]);
		if (option.object != object)
			continue;
		if (pg_strncasecmp(name, option.name, Min(strlen(name), strlen(option.name))) == 0)
			distance = 0;
		if (distance < least)
		{
			least = distance;
			closest = option.name;
		}
		appendStringInfo(valid, "%s%s", valid->len > 0 ? ", " : "", option.name);
	}
	if (closest != NULL)
		return psprintf("Perhaps you meant the option \"%s\".", closest);
	return valid->len > 0
			   ? psprintf("The options of a %s are: %s.", object_names[object], valid->data)
			   : psprintf("A %s has no options.", object_names[object]);
}

static void
require_option_of_metastore(const char *name, const CatalogMethods *chosen)
{
	StringArray owners = {0};

	if (find_known_option(options_of_metastore(chosen), name, ON_SERVER) != NULL)
		return;
	for (int i = 0; metastores[i] != NULL; i++)
		if (find_known_option(options_of_metastore(metastores[i]), name, ON_SERVER) != NULL)
			array_push(owners, metastores[i]->name);
	ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
			errmsg("option \"%s\" needs the option \"metastore\" to be %s", name,
				   list_in_words(owners, " or ")));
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
check_server_with_warehouse(List *options)
{
	if (fdw_option(options, "warehouse") == NULL)
		ereport(ERROR, errcode(ERRCODE_FDW_DYNAMIC_PARAMETER_VALUE_NEEDED),
				errmsg("a paimon_fdw server needs the option \"warehouse\""),
				errhint("Name the folder that holds the <database>.db folders."));
	if (!superuser() &&
		(fdw_options_use_credentials(options) || stores_are_given_address(options) ||
		 fdw_option(options, "ambient_credentials") != NULL))
		ereport(ERROR, errcode(ERRCODE_INSUFFICIENT_PRIVILEGE),
				errmsg("permission denied to use a network address or the server's credentials"),
				errdetail("Only superusers may do this."));
	stores_check_server(options);
	require_role(ROLE_PG_READ_SERVER_FILES, "pg_read_server_files", "use a local warehouse");
	if (fdw_option_boolean(options, "updatable", false))
		require_role(ROLE_PG_WRITE_SERVER_FILES, "pg_write_server_files",
					 "make a local warehouse updatable");
}

static void
check_server(List *options)
{
	const CatalogMethods *metastore = fdw_options_metastore(options);
	ListCell *cell;

	foreach(cell, options)
		require_option_of_metastore(lfirst_node(DefElem, cell)->defname, metastore);
	if (metastore->check_server != NULL)
		metastore->check_server(options);
	if (metastore->tables_lie_in_warehouse)
		check_server_with_warehouse(options);
}

Datum
paimon_fdw_validator(PG_FUNCTION_ARGS)
{
	List *options = untransformRelOptions(PG_GETARG_DATUM(0));
	FdwObject object = object_stored_in(PG_GETARG_OID(1));
	FdwOptionArray known = all_options(fdw_options_metastore(options));
	ErrorContextCallback callback = {error_context_stack, hide_statement, NULL};
	ListCell *cell;

	/* Keep the statement out of the log: even a misspelled option's value may be a secret. */
	error_context_stack = &callback;

	foreach(cell, options)
	{
		const char *name = lfirst_node(DefElem, cell)->defname;
		const FdwOption *option = find_known_option(known, name, object);

		if (option == NULL)
			ereport(ERROR, errcode(ERRCODE_FDW_INVALID_OPTION_NAME),
					errmsg("invalid option \"%s\"", name),
					errhint("%s", advice_on_unknown(known, name, object)));
		if (option->check != NULL)
			option->check(options, name);
	}
	if (object == ON_SERVER)
		check_server(options);
	if (object == ON_USER_MAPPING)
		stores_check_user_mapping(options);
	(void) fdw_travel_option(options);
	error_context_stack = callback.previous;
	PG_RETURN_VOID();
}

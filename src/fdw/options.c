#include "fdw/options.h"

#include "commands/defrem.h"
#include "utils/builtins.h"

#include "table/value_parse.h"

const char *
fdw_option(List *options, const char *name)
{
	ListCell *cell;

	foreach(cell, options)
		if (strcmp(lfirst_node(DefElem, cell)->defname, name) == 0)
			return defGetString(lfirst(cell));
	return NULL;
}

const char *
fdw_option_trimmed(List *options, const char *name)
{
	const char *value = fdw_option(options, name);

	return value != NULL ? string_trim(value) : NULL;
}

void
fail_option_value(const char *name, const char *value, const char *expected)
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
		fail_option_value(name, value, "true or false");
	return fallback;
}

int64
fdw_option_integer(List *options, const char *name, int64 fallback)
{
	const char *value = fdw_option(options, name);

	if (value != NULL && (!parse_integer(string_trim(value), &fallback) || fallback < 0))
		fail_option_value(name, value, "a whole number");
	return fallback;
}

/* PostgreSQL's own parser would make the instant depend on the reader's settings and clock. */
int64
fdw_option_instant(List *options, const char *name, TimeZone *zone)
{
	const char *value = fdw_option(options, name);
	int64 millis = 0;

	if (!parse_instant(string_trim(value), zone, &millis))
		fail_option_value(name, value, "an ISO timestamp, such as 2024-01-02 03:04:05+08");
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
		return (TimeTravel){TRAVEL_TO_INSTANT, fdw_option_instant(options, name, zone)};
	return (TimeTravel){TRAVEL_TO_SNAPSHOT, fdw_option_integer(options, name, NO_ID)};
}

char *
endpoint_url(const char *endpoint)
{
	return url_clean_base(strstr(endpoint, "://") != NULL ? endpoint
														  : psprintf("https://%s", endpoint));
}

bool
fdw_options_are_remote(List *options)
{
	StringArray locations = string_split(fdw_option(options, "allowed_locations"), ',');

	array_push(locations, fdw_option_trimmed(options, "warehouse"));
	array_each(location, locations)
		if (location_path(location) != NULL && path_is_remote(location_path(location)))
			return true;
	return false;
}

bool
fdw_options_are_rest(List *options)
{
	const char *metastore = fdw_option_trimmed(options, "metastore");

	return metastore != NULL && pg_strcasecmp(metastore, "rest") == 0;
}

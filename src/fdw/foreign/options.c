#include "fdw/foreign/options.h"

#include "catalog/pg_type.h"
#include "utils/timestamp.h"

#include "fdw/datum/datetime_text.h"
#include "metastore/metastore.h"

/* PostgreSQL would take the offset of "2024-01-02-05:00" for a part of the date. */
static const char *
with_midnight(const char *text)
{
	const char *end = text;

	for (int field = 0; field < 3; field++)
	{
		size_t digits = strspn(end, "0123456789");

		if (digits == 0 || end[digits] != '-')
			return text;
		end += digits + 1;
	}
	return psprintf("%.*s 00:00-%s", (int) (end - 1 - text), text, end);
}

int64
fdw_option_instant(List *options, const char *name, TimeZone *zone)
{
	const char *value = fdw_option(options, name);
	DateTimeReading reading = read_datetime(with_midnight(string_trim(value)), TIMESTAMPTZOID);
	int64 millis;

	if (reading.problem == NULL && TIMESTAMP_NOT_FINITE(DatumGetTimestampTz(reading.datum)))
		reading.problem = "it is not finite";
	if (reading.problem != NULL)
		fail_option_because(name, value, reading.problem,
							"a date or a timestamp, such as 2024-01-02 03:04:05+08");
	millis = (int64) floor_divide((int128) DatumGetTimestampTz(reading.datum) - SetEpochTimestamp(),
								  1000);
	return reading.lacks_zone ? zone_instant_of_wall_clock(zone, millis) : millis;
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

bool
fdw_options_use_credentials(List *options)
{
	StringArray locations = string_split(fdw_option(options, "allowed_locations"), ',');

	array_push(locations, fdw_option_trimmed(options, "warehouse"));
	array_each(location, locations)
		if (location_path(location) != NULL &&
			store_traits(location_path(location))->uses_credentials)
			return true;
	return false;
}

const CatalogMethods *
fdw_options_metastore(List *options)
{
	const char *name = fdw_option_trimmed(options, "metastore");
	const CatalogMethods *methods = name != NULL ? metastore_find(name) : NULL;

	return methods != NULL ? methods : DEFAULT_METASTORE;
}

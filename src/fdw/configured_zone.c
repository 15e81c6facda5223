#include "fdw/configured_zone.h"

#include "access/parallel.h"
#include "utils/timestamp.h"

#include "fdw/compat.h"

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
TimeZone *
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

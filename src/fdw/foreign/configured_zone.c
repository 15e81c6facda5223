/*
 * When a client, role or database sets TimeZone, that also replaces the value that RESET returns
 * to, and the backend no longer knows the server's own. It is then read where the postmaster read
 * it: from the command line or the configuration file. As a last resort a background worker reports
 * it.
 */
#include "fdw/foreign/configured_zone.h"

#include <sys/stat.h>

#include "access/parallel.h"
#include "common/string.h"
#include "pgtime.h"
#include "postmaster/bgworker.h"
#include "storage/dsm.h"
#include "storage/fd.h"
#include "utils/timestamp.h"

#include "fdw/common/compat.h"

PGDLLEXPORT void paimon_zone_worker(Datum handle);

/*
 * The postmaster records its arguments in this file, each in quotes: "-c" "timezone=UTC", or
 * "-ctimezone=UTC", or "--timezone=UTC". Returns false if the file cannot be read.
 */
static bool
read_command_line(const char **zone)
{
	static const char *const forms[] = {"timezone=", "-ctimezone=", "--timezone="};
	FILE *file = AllocateFile("postmaster.opts", "r");
	const char *line;

	if (file == NULL)
		return false;
	line = pg_get_line(file, NULL);
	FreeFile(file);
	for (const char *at = line; at != NULL && (at = strstr(at, " \"")) != NULL;)
	{
		at += 2;
		for (size_t i = 0; i < lengthof(forms); i++)
		{
			size_t length = strlen(forms[i]);

			if (pg_strncasecmp(at, forms[i], length) == 0)
				*zone = pnstrdup(at + length, strcspn(at + length, "\""));
		}
	}
	return line != NULL;
}

static bool
is_loaded_as_it_stands(const char *path)
{
	struct stat status;

	return stat(path, &status) == 0 &&
		   time_t_to_timestamptz(status.st_mtim.tv_sec) + status.st_mtim.tv_nsec / 1000 <
			   PgReloadTime;
}

/* NULL if the file that the zone came from has been edited since. */
static const char *
zone_in_loaded_file(const char *path)
{
	const char *zone = NULL;
	ConfigVariable *first = NULL;
	ConfigVariable *last = NULL;

	ParseConfigFile(path, false, NULL, 0, 0, DEBUG2, &first, &last);
	for (const ConfigVariable *item = first; item != NULL; item = item->next)
		if (item->name != NULL && pg_strcasecmp(item->name, "timezone") == 0 &&
			strcmp(item->filename, path) == 0)
			zone = item->value;
	return is_loaded_as_it_stands(path) ? zone : NULL;
}

void
paimon_zone_worker(Datum handle)
{
	dsm_segment *segment = dsm_attach(DatumGetUInt32(handle));

	if (segment != NULL)
		strlcpy(dsm_segment_address(segment), zone_name(session_timezone), TZ_STRLEN_MAX + 1);
}

/* A process that connects to no database has the postmaster's own settings. NULL if none starts. */
static TimeZone *
zone_of_fresh_process(void)
{
	dsm_segment *segment = dsm_create(TZ_STRLEN_MAX + 1, 0);
	char *name = dsm_segment_address(segment);
	BackgroundWorker worker = {.bgw_name = "paimon_fdw time zone",
							   .bgw_flags = BGWORKER_SHMEM_ACCESS,
							   .bgw_start_time = BgWorkerStart_ConsistentState,
							   .bgw_restart_time = BGW_NEVER_RESTART,
							   .bgw_library_name = "$libdir/paimon_fdw",
							   .bgw_function_name = "paimon_zone_worker",
							   .bgw_main_arg = UInt32GetDatum(dsm_segment_handle(segment)),
							   .bgw_notify_pid = MyProcPid};
	BackgroundWorkerHandle *handle;
	TimeZone *zone = NULL;

	*name = '\0';
	if (RegisterDynamicBackgroundWorker(&worker, &handle) &&
		WaitForBackgroundWorkerShutdown(handle) == BGWH_STOPPED && *name != '\0')
		zone = zone_of_setting(name);
	dsm_detach(segment);
	return zone;
}

/* Worker slots can run out, so a worker is started only if the files do not tell. */
static TimeZone *
find_zone_again(const struct config_generic *setting)
{
	const char *name = NULL;
	TimeZone *zone;

	/* A setting remembers its file even after a reload has found it in none. */
	if (read_command_line(&name) && name == NULL)
	{
		if (setting->sourcefile == NULL)
			name = "GMT";
		else if ((setting->status & GUC_IS_IN_FILE) != 0 || IsParallelWorker())
			name = zone_in_loaded_file(setting->sourcefile);
	}
	zone = name != NULL ? zone_of_setting(name) : NULL;
	return zone != NULL ? zone : zone_of_fresh_process();
}

TimeZone *
configured_zone(void)
{
	static TimeZone *found;
	static TimestampTz found_for_reload;
	const struct config_generic *setting = find_setting("TimeZone");

	if (setting->source <= PGC_S_ARGV)
		return session_timezone;

	/* The setting's check hook leaves the zone itself there. */
	if (setting->reset_source <= PGC_S_ARGV && !IsParallelWorker())
		return *(TimeZone **) ((const struct config_string *) setting)->reset_extra;
	if (found == NULL || found_for_reload != PgReloadTime)
	{
		found = find_zone_again(setting);
		found_for_reload = PgReloadTime;
	}
	return found;
}

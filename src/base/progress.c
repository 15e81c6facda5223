/*
 * Progress is kept where PostgreSQL keeps its own, in the backend's status entry. That needs no
 * preloading, and an abort clears it. The entry names a command that none of PostgreSQL's views
 * asks for. During a COPY it is COPY's, so we use only parameters that COPY leaves free.
 */
#include "base/progress.h"

#include "catalog/namespace.h"
#include "pgstat.h"
#include "port/atomics.h"
#include "utils/builtins.h"
#include "utils/syscache.h"

/* "Paim": far from any number that PostgreSQL will assign. */
#define OUR_COMMAND 0x5061696D

typedef enum ProgressParameter
{
	PARAMETER_OPERATION = 17,
	PARAMETER_DONE,
	PARAMETER_EXPECTED
} ProgressParameter;

static const char *const operation_names[] = {
	[OPERATION_RESCALE] = "rescale",
	[OPERATION_WRITE] = "write",
	[OPERATION_COMPACT] = "compact",
	[OPERATION_MATERIALIZE] = "materialize_deletion_vectors",
	[OPERATION_EXPIRE_SNAPSHOTS] = "expire_snapshots",
	[OPERATION_REMOVE_ORPHANS] = "remove_orphan_files",
};

static pg_atomic_uint64 *shared_steps;

static bool
has_room_for_us(const PgBackendStatus *entry)
{
	return (int) entry->st_progress_command == OUR_COMMAND ||
		   entry->st_progress_command == PROGRESS_COMMAND_COPY;
}

static bool
is_reporting(const PgBackendStatus *entry)
{
	int64 operation = entry->st_progress_param[PARAMETER_OPERATION];

	return has_room_for_us(entry) && operation > 0 && operation < (int64) lengthof(operation_names);
}

static void
add_to_parameter(ProgressParameter parameter, int64 steps)
{
	if (is_reporting(MyBEEntry))
		pgstat_progress_update_param(parameter, MyBEEntry->st_progress_param[parameter] + steps);
}

/* Until the extension is updated from 0.1, its view looks among the COPY commands. */
static ProgressCommandType
command_of_view(void)
{
	return SearchSysCacheExists3(PROCNAMEARGSNSP, CStringGetDatum("running_work"),
								 PointerGetDatum(buildoidvector(NULL, 0)),
								 ObjectIdGetDatum(get_namespace_oid("paimon", true)))
			   ? (ProgressCommandType) OUR_COMMAND
			   : PROGRESS_COMMAND_COPY;
}

bool
progress_begin(ProgressOperation operation, Oid relation)
{
	bool idle = MyBEEntry->st_progress_command == PROGRESS_COMMAND_INVALID;

	if (idle)
		pgstat_progress_start_command(command_of_view(), relation);
	if (has_room_for_us(MyBEEntry))
		pgstat_progress_update_param(PARAMETER_OPERATION, operation);
	return idle;
}

void
progress_end(void)
{
	pgstat_progress_end_command();
}

void
progress_expect(int64 steps)
{
	add_to_parameter(PARAMETER_EXPECTED, steps);
}

void
progress_advance(int64 steps)
{
	if (shared_steps != NULL && !is_reporting(MyBEEntry))
		pg_atomic_fetch_add_u64(shared_steps, steps);
	else
		add_to_parameter(
			PARAMETER_DONE,
			steps + (shared_steps != NULL ? (int64) pg_atomic_exchange_u64(shared_steps, 0) : 0));
}

void
progress_share(void *counter)
{
	shared_steps = counter;
}

ProgressReportArray
progress_reports(void)
{
	ProgressReportArray reports = {0};
	int count = pgstat_fetch_stat_numbackends();

	for (int i = 1; i <= count; i++)
	{
		const PgBackendStatus *entry = &pgstat_get_local_beentry_by_index(i)->backendStatus;
		const int64 *parameters = entry->st_progress_param;

		if (entry->st_databaseid == MyDatabaseId && is_reporting(entry))
			array_push(reports, (ProgressReport){entry->st_procpid, entry->st_userid,
												 entry->st_progress_command_target,
												 operation_names[parameters[PARAMETER_OPERATION]],
												 parameters[PARAMETER_DONE],
												 parameters[PARAMETER_EXPECTED]});
	}
	return reports;
}

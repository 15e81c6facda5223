/*
 * An extension cannot add a kind of command to PostgreSQL's progress reporting, so this borrows
 * COPY's, and uses parameters that COPY leaves free. It can therefore run during a COPY too.
 */
#include "base/progress.h"

#include "pgstat.h"
#include "port/atomics.h"

typedef enum ProgressParameter
{
	PARAMETER_OPERATION = 17,
	PARAMETER_DONE,
	PARAMETER_EXPECTED
} ProgressParameter;

static pg_atomic_uint64 *shared_steps;

static bool
is_reporting(void)
{
	return MyBEEntry->st_progress_command == PROGRESS_COMMAND_COPY &&
		   MyBEEntry->st_progress_param[PARAMETER_OPERATION] != 0;
}

static void
add_to_parameter(ProgressParameter parameter, int64 steps)
{
	if (is_reporting())
		pgstat_progress_update_param(parameter, MyBEEntry->st_progress_param[parameter] + steps);
}

bool
progress_begin(Operation operation, Oid relation)
{
	bool idle = MyBEEntry->st_progress_command == PROGRESS_COMMAND_INVALID;

	if (idle)
		pgstat_progress_start_command(PROGRESS_COMMAND_COPY, relation);
	if (MyBEEntry->st_progress_command == PROGRESS_COMMAND_COPY)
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
	if (shared_steps != NULL && !is_reporting())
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

/*
 * Calls a function after a block, however it ends. PG_FINALLY is not enough for what concerns
 * files: when a session is ended, its transaction is aborted without unwinding the stack.
 */
#ifndef PAIMON_BASE_CLEANUP_H
#define PAIMON_BASE_CLEANUP_H

#include "base/base.h"

#include "storage/ipc.h"

typedef struct Cleanup
{
	void (*function)(void *argument);
	void *argument;
} Cleanup;

static inline void
cleanup_run(int exit_code, Datum pointer)
{
	const Cleanup *cleanup = (const Cleanup *) DatumGetPointer(pointer);

	cleanup->function(cleanup->argument);
}

#define CLEANUP_BEGIN(function, argument)                                                          \
	do                                                                                             \
	{                                                                                              \
		Datum cleanup = PointerGetDatum((&(Cleanup){function, argument}));                         \
	PG_ENSURE_ERROR_CLEANUP(cleanup_run, cleanup)

#define CLEANUP_END()                                                                              \
	PG_END_ENSURE_ERROR_CLEANUP(cleanup_run, cleanup);                                             \
	cleanup_run(0, cleanup);                                                                       \
	}                                                                                              \
	while (0)

#endif

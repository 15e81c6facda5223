/*
 * An extension that exports functions by CRoaring's names, as one with its own copy of CRoaring
 * does. NAMES lists them, each as IMPOSTOR(name).
 */
#include "postgres.h"

#include "fmgr.h"

PG_MODULE_MAGIC;

static bool is_own_call;

static long
answer(const char *name)
{
	if (!is_own_call)
		elog(ERROR, "a stranger has called our %s", name);
	return 42;
}

#define IMPOSTOR(name)                                                                             \
	long name(long argument)                                                                       \
	{                                                                                              \
		return answer(#name);                                                                      \
	}

NAMES

PG_FUNCTION_INFO_V1(calls_its_own);

Datum
calls_its_own(PG_FUNCTION_ARGS)
{
	long result;

	is_own_call = true;
	result = roaring_bitmap_create_with_capacity(0);
	is_own_call = false;
	PG_RETURN_BOOL(result == 42);
}

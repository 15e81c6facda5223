/* Declaring a function that SQL can call. */
#ifndef PAIMON_FDW_COMMON_SQL_FUNCTION_H
#define PAIMON_FDW_COMMON_SQL_FUNCTION_H

#include "fdw/common/compat.h"

#include "fmgr.h"

/* Before PostgreSQL 16, PG_FUNCTION_INFO_V1 does not export the function itself. */
#define SQL_FUNCTION(name)                                                                         \
	PGDLLEXPORT Datum name(PG_FUNCTION_ARGS);                                                      \
	PG_FUNCTION_INFO_V1(name)

/* Its address tells our foreign servers from those of other wrappers. */
extern PGDLLEXPORT Datum paimon_fdw_handler(PG_FUNCTION_ARGS);

#endif

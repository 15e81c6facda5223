/* What the files of fdw/ give to the handler and to the library's start-up. */
#ifndef PAIMON_FDW_MODULE_H
#define PAIMON_FDW_MODULE_H

#include "fdw/common/compat.h"

#include "fmgr.h"
#include "foreign/fdwapi.h"

/* Before PostgreSQL 16, PG_FUNCTION_INFO_V1 does not export the function itself. */
#define SQL_FUNCTION(name)                                                                         \
	PGDLLEXPORT Datum name(PG_FUNCTION_ARGS);                                                      \
	PG_FUNCTION_INFO_V1(name)

extern PGDLLEXPORT Datum paimon_fdw_handler(PG_FUNCTION_ARGS);

/* Each fills in its own callbacks. */
extern void add_planner_callbacks(FdwRoutine *routine);
extern void add_scan_callbacks(FdwRoutine *routine);
extern void add_modify_callbacks(FdwRoutine *routine);
extern void add_analyze_callbacks(FdwRoutine *routine);
extern void add_import_callbacks(FdwRoutine *routine);

extern void install_join_filter(void);
extern void install_not_null_hook(void);
extern void install_creation_callbacks(void);
extern void install_transaction_callbacks(void);

#endif

/*
 * The executor's callbacks. They yield a foreign table's rows, or leave an aggregate to its scan.
 */
#ifndef PAIMON_FDW_EXEC_ROW_SCAN_H
#define PAIMON_FDW_EXEC_ROW_SCAN_H

#include "base/base.h"

#include "foreign/fdwapi.h"

extern void add_scan_callbacks(FdwRoutine *routine);

/* Tells our foreign tables from those of other wrappers, without a catalog lookup. */
extern bool is_paimon_routine(const FdwRoutine *routine);

#endif

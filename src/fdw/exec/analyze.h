/* ANALYZE. A small table is read whole, and a large one in evenly spread pieces. */
#ifndef PAIMON_FDW_EXEC_ANALYZE_H
#define PAIMON_FDW_EXEC_ANALYZE_H

#include "base/base.h"

#include "foreign/fdwapi.h"

extern void add_analyze_callbacks(FdwRoutine *routine);

#endif

/* ANALYZE: a sample of rows, from all of a small table and from evenly spread pieces of a large
 * one. */
#ifndef PAIMON_FDW_EXEC_ANALYZE_H
#define PAIMON_FDW_EXEC_ANALYZE_H

#include "base/base.h"

#include "foreign/fdwapi.h"

extern void add_analyze_callbacks(FdwRoutine *routine);

#endif

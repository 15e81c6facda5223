/* Hands a foreign table's rows to the executor.  */
#ifndef PAIMON_FDW_EXEC_ROW_SCAN_H
#define PAIMON_FDW_EXEC_ROW_SCAN_H

#include "base/base.h"

#include "foreign/fdwapi.h"

extern void add_scan_callbacks(FdwRoutine *routine);

#endif

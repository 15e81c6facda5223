/* INSERT, COPY FROM, UPDATE and DELETE. */
#ifndef PAIMON_FDW_MODIFY_MODIFY_H
#define PAIMON_FDW_MODIFY_MODIFY_H

#include "base/base.h"

#include "foreign/fdwapi.h"

extern void add_modify_callbacks(FdwRoutine *routine);

#endif

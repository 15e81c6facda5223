/* The planner's callbacks: sizes a foreign table, and turns the chosen path into a plan. */
#ifndef PAIMON_FDW_PLAN_SCAN_PLAN_H
#define PAIMON_FDW_PLAN_SCAN_PLAN_H

#include "base/base.h"

#include "foreign/fdwapi.h"

extern void add_planner_callbacks(FdwRoutine *routine);

#endif

/*
 * Keeps the planner from drawing conclusions from NOT NULL on our foreign tables. Paimon can make a
 * column nullable at any moment, also after a plan was cached, and the catalog does not follow.
 */
#ifndef PAIMON_FDW_PLAN_NOT_NULL_H
#define PAIMON_FDW_PLAN_NOT_NULL_H

#include "base/base.h"

extern void install_not_null_hook(void);

#endif

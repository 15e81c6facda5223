/*
 * Offers the planner hash joins in which a scan skips the rows that the join would reject, by the
 * keys of the other side. The join itself stays PostgreSQL's.
 */
#ifndef PAIMON_FDW_PLAN_JOIN_FILTER_H
#define PAIMON_FDW_PLAN_JOIN_FILTER_H

#include "base/base.h"

extern void install_join_filter(void);

#endif

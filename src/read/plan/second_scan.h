/* The part of a scan that reads the table's second branch. See table/second_branch.h. */
#ifndef PAIMON_READ_PLAN_SECOND_SCAN_H
#define PAIMON_READ_PLAN_SECOND_SCAN_H

#include "read/plan/split.h"

/* The same request, in that branch's fields. Fails unless its columns are those of the table. */
extern const ScanSpec *second_branch_spec(const ScanSpec *spec);

#endif

/*
 * Aggregation inside the scan, on vectors.
 *
 * The scan yields partial aggregates, as a parallel worker would, and PostgreSQL's own Finalize
 * Aggregate node combines them. So a group may be yielded any number of times, which solves three
 * problems. When the groups outgrow their memory, the scan yields them all and starts afresh. When
 * a batch's arithmetic might overflow, each of its rows is yielded as a group of its own, computed
 * by PostgreSQL, which raises the error if there is one. And a parallel plan only needs a Gather.
 *
 * Without GROUP BY, a file whose statistics answer every aggregate is not read at all.
 *
 * The plan's fdw_scan_tlist has the columns to group by, then the Aggrefs.
 */
#ifndef PAIMON_FDW_EXEC_AGGREGATE_SCAN_H
#define PAIMON_FDW_EXEC_AGGREGATE_SCAN_H

#include "base/base.h"

#include "nodes/execnodes.h"

/* An aggregate's plan comes from an upper relation, which has no range table entry. */
static inline bool
scan_aggregates(const ForeignScanState *node)
{
	return ((const Scan *) node->ss.ps.plan)->scanrelid == 0;
}

extern void aggregate_scan_begin(ForeignScanState *node);

extern TupleTableSlot *aggregate_scan_next(ForeignScanState *node);

extern void aggregate_scan_restart(ForeignScanState *node);

#endif

/*
 * Parallel scans: the leader plans the splits once, and all processes claim them from one queue.
 *
 * When Gather sets up its shared memory, the leader evaluates the pushed conditions, prunes, and
 * cuts large splits into ranges of rows (splits_balance()). It serializes its view of the table and
 * the splits into the query's DSA area. A process claims a split by incrementing a counter, and
 * copies it out. No split needs anything from another, so there are no locks and nobody waits. The
 * largest come first, so that the processes finish together.
 *
 * What must stay true:
 * - A worker never looks for the latest snapshot. It could find a newer one than the leader did,
 *   and it cannot see the transaction's own changes. The leader's splits and view have both. This
 *   is why only a parallel-aware scan is parallel-safe (create_scan_path()).
 * - Each split is claimed once in each pass. The files of one merge are one split, and are never
 *   cut.
 * - Row addresses are assigned by the leader while it plans, and travel in the splits.
 * - The serialized splits change only while no worker runs: before the launch, and on a rescan of
 *   the Gather, whose parameters may prune other files.
 * - Shared memory goes away after the node is shut down, so the counters for EXPLAIN are gathered
 *   then, and no split is claimed afterwards.
 */
#ifndef PAIMON_FDW_EXEC_PARALLEL_SCAN_H
#define PAIMON_FDW_EXEC_PARALLEL_SCAN_H

#include "base/base.h"

#include "foreign/fdwapi.h"

extern void add_parallel_callbacks(FdwRoutine *routine);

#endif

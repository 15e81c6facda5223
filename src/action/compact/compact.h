/*
 * Rewrites files into fewer, or without their dead rows: those that a deletion vector marks, or
 * that a newer record of their key has replaced. The table's rows stay as they are.
 *
 * Pending files are folded first (action/postpone/fold.h), in the same snapshot.
 *
 * plan.c takes the splits that a scan would read, and packs those worth rewriting into rewrites.
 * task.c runs each rewrite in one process. compact.c makes a change of the results.
 */
#ifndef PAIMON_ACTION_COMPACT_COMPACT_H
#define PAIMON_ACTION_COMPACT_COMPACT_H

#include "action/compact/compaction.h"

/* It reads no data. */
extern Compaction *plan_compaction(const TableView *view, PartitionArray partitions,
								   CompactionGoal goal);

/*
 * Gives the part the fold of its pending files, and plans it for the partition as that leaves it.
 */
extern void plan_after_fold(const Compaction *compaction, PartitionCompaction *part,
							const PartitionChange *fold);

/*
 * Fails, or warns, if the table or Java's jobs could come to harm. Returns the operations that the
 * commit must ask the guard about again.
 */
extern OperationSet check_compaction(const Compaction *compaction, bool force);

/* Writes the new files, and gives each partition its change, which follows any fold. */
extern void run_compaction(const Compaction *compaction, StagedFiles *staged);

/* The row_count afterwards. Before the run it is UNKNOWN_COUNT if only a merge can tell. */
extern int64 count_compacted_rows(const Compaction *compaction, const PartitionCompaction *part);

#endif

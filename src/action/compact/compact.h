/* Rewrites files into fewer, or without their dead rows. The table's rows stay as they are. */
#ifndef PAIMON_ACTION_COMPACT_COMPACT_H
#define PAIMON_ACTION_COMPACT_COMPACT_H

#include "read/plan/split.h"

typedef enum CompactionGoal
{
	GOAL_FEWER_FILES,
	GOAL_NO_DEAD_ROWS
} CompactionGoal;

/* Files of one bucket that one process reads, in this order, and writes anew. */
typedef struct Rewrite
{
	SplitArray splits;
	int64 level;		/* of the new files */
	EntryArray written; /* once it has run */
} Rewrite;

typedef ArrayOf(Rewrite *) RewriteArray;

typedef struct PartitionCompaction
{
	const PartitionState *partition;
	int64 row_count; /* dead rows included, and each row once however many files hold it */
	RewriteArray rewrites;
	EntryArray promoted; /* files that only move to the top level */
	int64 top_level;
	PartitionChange *change; /* once it has run */
} PartitionCompaction;

typedef struct Compaction
{
	const TableView *view;
	CompactionGoal goal;
	ArrayOf(PartitionCompaction *) partitions; /* those in which there is something to do */
} Compaction;

/* It reads no data. */
extern Compaction *plan_compaction(const TableView *view, PartitionArray partitions,
								   CompactionGoal goal);

/* Fails, or warns, if the table or Java's jobs could come to harm. Returns the changes' "guarded".
 */
extern OperationSet check_compaction(const Compaction *compaction, bool force);

/* Writes the new files, and gives each partition its change. */
extern void run_compaction(const Compaction *compaction, StagedFiles *staged);

/* The row_count afterwards. Before the run it is UNKNOWN_COUNT if only a merge can tell. */
extern int64 count_compacted_rows(const Compaction *compaction, const PartitionCompaction *part);

/* Data Evolution finds a row's columns by its position, so removing rows gives the rest new ids. */
static inline bool
renumbers_rows(const TableSchema *schema, CompactionGoal goal)
{
	return schema->data_evolution && goal == GOAL_NO_DEAD_ROWS;
}

static inline bool
keeps_dead_rows(const TableSchema *schema, CompactionGoal goal)
{
	return schema->data_evolution && goal == GOAL_FEWER_FILES;
}

static inline const ManifestEntry *
split_first_anchor(const Split *split)
{
	return split->segments.items[0]->anchor;
}

#endif

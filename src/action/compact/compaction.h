/* A compaction that has been planned: which files each partition rewrites, and what for. */
#ifndef PAIMON_ACTION_COMPACT_COMPACTION_H
#define PAIMON_ACTION_COMPACT_COMPACTION_H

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
	const PartitionState *before;
	int64 rows_before; /* pending ones included */
	bool has_pending_files;
	const PartitionChange *fold; /* of those, once it has run; the rest is then planned anew */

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

/*
 * With Data Evolution, a row's id is its position, by which its columns are found in several files.
 * So removing dead rows gives the others new ids, and only materializing does that. A plain
 * compaction joins the files and leaves the rows marked, as DataEvolutionCompactTask does.
 */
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

static inline bool
drops_expired_records(CompactionGoal goal)
{
	return goal == GOAL_FEWER_FILES;
}

#endif

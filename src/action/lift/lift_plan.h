/* Which of a bucket's files a lift reads, and where their records go. See lift.h. */
#ifndef PAIMON_ACTION_LIFT_LIFT_PLAN_H
#define PAIMON_ACTION_LIFT_LIFT_PLAN_H

#include "read/plan/split.h"

typedef enum LiftGoal
{
	LIFT_LEVEL_ZERO,
	LIFT_ALL_LEVELS,
	LIFT_ONLY_LOGS /* no file changes */
} LiftGoal;

typedef enum PackFate
{
	PACK_REWRITTEN,
	PACK_MOVED, /* it is one file, which goes to the output level as it is */
	PACK_LOGGED
} PackFate;

/* Sections that follow each other in key order. */
typedef struct LiftPack
{
	PackFate fate;
	SplitArray sections;
} LiftPack;

typedef struct LiftPlan
{
	int64 last_input_level;
	int64 output_level;
	bool drops_retractions; /* no older record is left for one to hide */
	ArrayOf(LiftPack) packs;

	/* The files of each level above the input, by key. The lowest level comes first. */
	ArrayOf(SegmentArray) higher_levels;
} LiftPlan;

/* Records below this level are new: they have not been looked up, or not logged. */
extern int64 first_settled_level(const TableSchema *schema);

/*
 * The partition has only the bucket's files. The filter passes the records that have not expired.
 */
extern LiftPlan plan_lift(const ScanSpec *spec, const PartitionState *bucket, LiftGoal goal,
						  int64 sequence_cap, Filter *unexpired);

#endif

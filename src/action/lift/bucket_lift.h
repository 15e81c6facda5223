/* Lifts one bucket, in this process. See lift.h. */
#ifndef PAIMON_ACTION_LIFT_BUCKET_LIFT_H
#define PAIMON_ACTION_LIFT_BUCKET_LIFT_H

#include "action/lift/lift_plan.h"

/* Each kind of new file is numbered by itself. */
typedef enum LiftSeries
{
	SERIES_DATA,
	SERIES_CHANGELOG,
	SERIES_INDEX
} LiftSeries;

#define LIFT_SERIES_COUNT (SERIES_INDEX + 1)

typedef struct BucketLift
{
	const TableView *view;
	const PartitionState *bucket; /* only its data files, and its deletion vectors */
	LiftGoal goal;
	int64 sequence_cap;
	bool drops_expired;
	size_t memory_limit;
	FileMaker *makers[LIFT_SERIES_COUNT];
} BucketLift;

typedef enum FileFate
{
	FILE_STAYS,
	FILE_MOVES,
	FILE_GOES
} FileFate;

typedef struct LiftResult
{
	int64 output_level;
	IntegerArray fates; /* for each of the bucket's files */
	EntryArray written;
	EntryArray changelog;
	bool replaces_vectors;
	IndexEntryArray vectors;
} LiftResult;

extern LiftResult lift_bucket(const BucketLift *lift);

#endif

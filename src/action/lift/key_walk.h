/*
 * Reads a section key by key, and yields all records of each, with their levels. A merge
 * (read/merge/merge.h) would make one record of them, and a lift must see them apart.
 */
#ifndef PAIMON_ACTION_LIFT_KEY_WALK_H
#define PAIMON_ACTION_LIFT_KEY_WALK_H

#include "read/merge/engine.h"
#include "read/plan/split.h"

typedef struct LeveledRecord
{
	const Value *values; /* for the rules' columns */
	int64 level;
} LeveledRecord;

typedef ArrayOf(LeveledRecord) LeveledRecordArray;

typedef struct KeyWalk KeyWalk;

/*
 * The spec has the rules' columns, and keeps retractions. The walk lives in the current context.
 * However many runs the section has, only a few are open at once.
 */
extern KeyWalk *key_walk_open(const ScanSpec *spec, const MergeRules *rules, const Split *section,
							  size_t memory_limit);

/*
 * The next key's records, in no order; or NULL at the end. The caller may change the array. All is
 * valid until the next call.
 */
extern LeveledRecordArray *key_walk_next(KeyWalk *walk);

#endif

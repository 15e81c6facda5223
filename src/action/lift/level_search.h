/*
 * Finds keys in the files of one level, in ascending order.
 *
 * Java copies each file into a local store, and probes that for each key (LookupLevels). We only go
 * forwards, and skip the files, row groups and pages that end before the wanted key. So one key
 * costs one page, and many keys cost one pass. Other columns than the key's are decoded only where
 * a key is found.
 */
#ifndef PAIMON_ACTION_LIFT_LEVEL_SEARCH_H
#define PAIMON_ACTION_LIFT_LEVEL_SEARCH_H

#include "read/plan/split.h"

typedef struct LevelSearch LevelSearch;

typedef struct FoundRecord
{
	const Segment *segment;
	int64 position;
	const Value *values; /* for the spec's columns; NULL if they were not asked for */
} FoundRecord;

/*
 * The spec's columns begin with the table's fields. No wanted key will be greater than last_key,
 * which has the sort keys. The search lives in the current context.
 */
extern LevelSearch *level_search_create(const ScanSpec *spec, SegmentArray files,
										const Value *last_key, bool needs_values);

/*
 * Takes a record with the wanted key. Returns NULL if the level lacks the key, or a deletion vector
 * marks it. The result is valid until the next call.
 */
extern const FoundRecord *level_search_find(LevelSearch *search, const Value *record);

#endif

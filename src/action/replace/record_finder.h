/*
 * Finds all records that some files of one bucket have of a key, for one key after another.
 *
 * Unlike a merge, it yields the records themselves, and says which file each is in. A file is
 * opened only once a wanted key lies in its range, and closed when the keys have passed it.
 */
#ifndef PAIMON_ACTION_REPLACE_RECORD_FINDER_H
#define PAIMON_ACTION_REPLACE_RECORD_FINDER_H

#include "read/plan/split.h"

typedef struct RecordFinder RecordFinder;

typedef struct StoredRecord
{
	const Value *values; /* of the spec's columns */
	const ManifestEntry *file;
} StoredRecord;

typedef ArrayOf(StoredRecord) StoredRecordArray;

/*
 * The spec's columns must include the sort keys, and its filter must pass every wanted key. The
 * finder lives in the current context.
 */
extern RecordFinder *record_finder_open(const ScanSpec *spec, SegmentArray files);

/*
 * The key has a value for each of the schema's sort keys, and is above the one before. The records
 * come in no order, and are valid until the next call.
 */
extern StoredRecordArray record_finder_find(RecordFinder *finder, const Value *key);

#endif

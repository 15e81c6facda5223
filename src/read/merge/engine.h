/*
 * The merge engines: how the records of one key become its row.
 *
 * deduplicate keeps the newest record (Java's DeduplicateMergeFunction), and first-row the oldest
 * (FirstRowMergeFunction). We say that these pick. partial-update overwrites each column with the
 * newest value that is not NULL (PartialUpdateMergeFunction), and aggregation applies a function to
 * each column (AggregateMergeFunction). We say that these fold.
 *
 * A retraction is a record of the kind DELETE or UPDATE_BEFORE.
 */
#ifndef PAIMON_READ_MERGE_ENGINE_H
#define PAIMON_READ_MERGE_ENGINE_H

#include "read/merge/rules.h"

/* Is the result always one of the records, unchanged? */
static inline bool
engine_picks(const MergeRules *rules)
{
	return rules->schema->engine == ENGINE_DEDUPLICATE || rules->schema->engine == ENGINE_FIRST_ROW;
}

extern int compare_record_keys(const MergeRules *rules, const Value *a, const Value *b);

/*
 * Orders the older record first: by the sequence fields (Java's UserDefinedSeqComparator), then by
 * the sequence number, and then a retraction first. It reads no other column.
 */
extern int compare_record_ages(const MergeRules *rules, const Value *a, const Value *b);

/*
 * For an engine that picks. Takes one key's records, the oldest first, and reads only their kinds.
 * Returns the winner's index, or -1 if all are retractions that the table ignores.
 */
extern int engine_pick(const MergeRules *rules, const Value *const *records, int count);

/*
 * For any engine: makes the row of those records. It may be a retraction. False if there is none.
 */
extern bool engine_fold(const MergeRules *rules, const Value *const *records, int count,
						Value *row);

/*
 * For an engine that folds. Unlike engine_fold(), it passes even a lone record through the engine.
 */
extern void engine_apply(const MergeRules *rules, const Value *const *records, int count,
						 Value *row);

/* Can a record that has values only in these columns change the sequence group of that one? */
extern bool engine_reaches_group(const MergeRules *rules, int column, const bool *has_value);

#endif

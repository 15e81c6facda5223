/* The merge engines: how the records of one key become its row. */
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

/* The older first. It reads only the sequence fields, the sequence number and the kind. */
extern int compare_record_ages(const MergeRules *rules, const Value *a, const Value *b);

/* Both take one key's records, the oldest first. The first reads only kinds, and may return -1. */
extern int engine_pick(const MergeRules *rules, const Value *const *records, int count);

/* Returns false if nothing results. The row may be a retraction. */
extern bool engine_fold(const MergeRules *rules, const Value *const *records, int count,
						Value *row);

/* The same for an engine that does not pick, except that even a lone record meets it. */
extern void engine_apply(const MergeRules *rules, const Value *const *records, int count,
						 Value *row);

/* Can a record that has values only in these columns change the sequence group of that one? */
extern bool engine_reaches_group(const MergeRules *rules, int column, const bool *has_value);

#endif

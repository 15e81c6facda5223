/*
 * The merge of a primary-key table: sorted runs of records in, one record for each key out.
 *
 * Paimon never changes a file. An update or a delete is a newer record of the same key, with a
 * sequence number and a kind. The merge walks all runs of a section (read/plan/section.h) in key
 * order. It orders each key's records by age, and the table's merge engine (engine.h) makes one of
 * them. Java does this in SortMergeReaderWithLoserTree and ReducerMergeFunctionWrapper.
 *
 * There are three ways, which must give the same rows:
 * - Folding, for partial-update and aggregation. A heap finds each key's records, all their columns
 *   are decoded, and the engine computes a new row.
 * - Picking, for deduplicate and first-row. The heap needs only the keys and what orders records.
 *   An output batch is a list of references to input rows, and a column is gathered from those only
 *   if someone asks for it.
 * - Picking in bulk, if the key is one integer and the highest sequence number wins. Whole batches
 *   of keys are merged without a heap (ranked_merge.h).
 *
 * What must stay true:
 * - Each run ascends by key and has each key at most once. A damaged file that breaks this may give
 *   wrong rows, but must not crash or hang the merge.
 * - Every record of a key reaches the merge. So only conditions on the key may run before it, and
 *   the rest run on its output.
 * - An output batch borrows from the inputs' current batches. It therefore ends when any of those
 *   ends, and no input advances to its next batch until the caller asks for ours.
 * - Retractions are yielded too. A query drops them by its filter, and a compaction may need them.
 * - When picking, a value that cannot be cast is an error only if its record wins (see Faults).
 */
#ifndef PAIMON_READ_MERGE_MERGE_H
#define PAIMON_READ_MERGE_MERGE_H

#include "read/merge/engine.h"
#include "vector/filter.h"
#include "vector/order_prefix.h"

typedef struct SortedRun
{
	BatchSource *source; /* has the rules' columns, and each key at most once */
	int64 level;		 /* of its files */
} SortedRun;

typedef ArrayOf(SortedRun) SortedRunArray;

/* Yields one record for each key, retractions included, if it passes the filter. */
extern BatchSource *merge_open(const MergeRules *rules, SortedRunArray runs, Filter *filter);

#endif

/*
 * Merges sorted lists of one-word keys. Of two equal keys, the one with the higher rank stays.
 * Unlike a heap, its inner loop has no branch on the keys, which the processor would mispredict.
 */
#ifndef PAIMON_READ_MERGE_RANKED_MERGE_H
#define PAIMON_READ_MERGE_RANKED_MERGE_H

#include "base/base.h"

typedef struct RankedKey
{
	uint64 key;
	int64 rank;
	uint32 input; /* with row, where the record is; only carried along */
	uint32 row;
} RankedKey;

/* Ascending, with each key once. */
typedef struct RankedList
{
	RankedKey *items;
	int count;
} RankedList;

/* It reorders the lists. The result is one of them, or lies in the scratch space. */
extern RankedList merge_ranked_lists(RankedList *lists, int list_count, Scratch *scratch);

#endif

/*
 * Merges lists of one-word keys in which the higher rank wins. Unlike a heap, it has no branch that
 * depends on the keys.
 */
#ifndef PAIMON_READ_MERGE_RANKED_MERGE_H
#define PAIMON_READ_MERGE_RANKED_MERGE_H

#include "base/base.h"

typedef struct RankedKey
{
	uint64 key;
	int64 rank;
	uint32 input;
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

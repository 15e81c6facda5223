/*
 * Paimon's Bloom filter (Java's BloomFilterFileIndex, BloomFilter64 and FastHash): the number of
 * bits that each key sets, and then the bits. It knows nothing of NULLs.
 */
#ifndef PAIMON_FORMAT_FILE_INDEX_BLOOM_FILTER_H
#define PAIMON_FORMAT_FILE_INDEX_BLOOM_FILTER_H

#include "format/file_index/key.h"
#include "storage/storage.h"

typedef struct BloomShape
{
	int32 bit_count;
	int32 bits_per_key;
} BloomShape;

/* For so many keys, and that share of false positives. False if Java can make no such filter. */
extern bool bloom_filter_shape(int64 items, double false_positives, BloomShape *shape);

extern int64 bloom_filter_size(BloomShape shape);
extern uint64 bloom_filter_hash(const DataType *type, Value key);

/* An empty filter, as it is stored. */
extern uint8 *bloom_filter_create(BloomShape shape);
extern void bloom_filter_add(uint8 *filter, BloomShape shape, uint64 hash);

/* False only if the filter at that place was given none of the keys. */
extern bool bloom_filter_may_hold(InputFile *file, FileRange place, const DataType *type,
								  IndexKeyArray keys);

#endif

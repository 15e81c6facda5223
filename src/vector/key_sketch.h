/*
 * A summary of the keys on one side of a join, in bounded memory: a Bloom filter, the keys' range,
 * and the keys themselves while they are few. It never rules out a key that was added.
 */
#ifndef PAIMON_VECTOR_KEY_SKETCH_H
#define PAIMON_VECTOR_KEY_SKETCH_H

#include "vector/value_set.h"

typedef struct KeySketch
{
	MemoryContext context;
	Layout layout;
	int64 key_count;
	Value min; /* NULL while there is no key, as is max */
	Value max;
	ValueSet *few_keys; /* NULL once there are many */
	uint64 *words;		/* the Bloom filter; their number is a power of two */
	uint64 word_mask;
} KeySketch;

extern KeySketch *key_sketch_create(Layout layout, double expected_keys, size_t memory_limit);
extern void key_sketch_add(KeySketch *sketch, const Value *key);

/* Shrinks the filter to what the keys need, so that it stays in the processor's cache. */
extern void key_sketch_finish(KeySketch *sketch);

extern uint64 key_sketch_patterns[2][256];

/* A key sets up to six bits of one word: two patterns, chosen by the top of its hash. */
static inline uint64
key_sketch_bits(uint64 hash)
{
	return key_sketch_patterns[0][hash >> 56] | key_sketch_patterns[1][hash >> 48 & 0xFF];
}

static inline bool
key_sketch_has_hash(const KeySketch *sketch, uint64 hash)
{
	return (~sketch->words[hash & sketch->word_mask] & key_sketch_bits(hash)) == 0;
}

static inline bool
key_sketch_may_contain(const KeySketch *sketch, const Value *key)
{
	return key_sketch_has_hash(sketch, value_hash(sketch->layout, key));
}

#endif

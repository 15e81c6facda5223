#include "vector/key_sketch.h"

/* At this load, at most one in two hundred absent keys passes the Bloom filter. */
#define KEYS_PER_WORD 4

/* Room for a planner's estimate to be this many times too low. */
#define ESTIMATE_MARGIN 4

#define MIN_WORDS 32768
#define MAX_FEW_KEYS 256

#define BITS_PER_PATTERN 3

uint64 key_sketch_patterns[2][256];

static void
choose_patterns(void)
{
	uint64 counter = 0;

	for (size_t table = 0; table < lengthof(key_sketch_patterns); table++)
		for (size_t i = 0; i < lengthof(key_sketch_patterns[0]); i++)
			while (pg_popcount64(key_sketch_patterns[table][i]) < BITS_PER_PATTERN)
				key_sketch_patterns[table][i] |= UINT64CONST(1) << hash_word(counter++) % 64;
}

KeySketch *
key_sketch_create(Layout layout, double expected_keys, size_t memory_limit)
{
	KeySketch *sketch = palloc0(sizeof(KeySketch));
	size_t most_words = Min(memory_limit, MaxAllocSize) / sizeof(uint64);
	double wanted_words = Max(expected_keys * ESTIMATE_MARGIN / KEYS_PER_WORD, MIN_WORDS);
	uint64 words = pg_prevpower2_64((uint64) Min(wanted_words, (double) most_words));

	if (key_sketch_patterns[0][0] == 0)
		choose_patterns();
	sketch->context = CurrentMemoryContext;
	sketch->layout = layout;
	sketch->min = sketch->max = NULL_VALUE;
	sketch->few_keys = value_set_create(layout);
	sketch->words = palloc0(words * sizeof(uint64));
	sketch->word_mask = words - 1;
	return sketch;
}

static void
replace_bound(const KeySketch *sketch, Value *bound, const Value *key)
{
	MemoryContext caller = MemoryContextSwitchTo(sketch->context);

	/* Keys that arrive in order move a bound every time. */
	if (sketch->layout == LAYOUT_BYTES && !bound->is_null)
		pfree(unconstify(uint8 *, bound->bytes.data));
	*bound = value_copy(sketch->layout, *key);
	MemoryContextSwitchTo(caller);
}

void
key_sketch_add(KeySketch *sketch, const Value *key)
{
	uint64 hash = value_hash(sketch->layout, key);

	sketch->words[hash & sketch->word_mask] |= key_sketch_bits(hash);
	if (sketch->key_count == 0 || value_compare(sketch->layout, key, &sketch->min) < 0)
		replace_bound(sketch, &sketch->min, key);
	if (value_compare(sketch->layout, key, &sketch->max) > 0)
		replace_bound(sketch, &sketch->max, key);
	if (sketch->few_keys != NULL && value_set_add(sketch->few_keys, key) >= MAX_FEW_KEYS)
		sketch->few_keys = NULL;
	sketch->key_count++;
}

/* A key's word is chosen by the low bits of its hash, so the filter can be folded in half. */
void
key_sketch_finish(KeySketch *sketch)
{
	uint64 words = sketch->word_mask + 1;

	while (words > 1 && words / 2 * KEYS_PER_WORD >= (uint64) sketch->key_count)
	{
		words /= 2;
		for (uint64 i = 0; i < words; i++)
			sketch->words[i] |= sketch->words[words + i];
	}
	sketch->word_mask = words - 1;
}

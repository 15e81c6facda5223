/*
 * Open addressing, behind a Bloom filter. Most hashes of an index are not wanted, and the filter
 * turns them away from within the processor's cache.
 */
#include "table/hash/bucket_map.h"

#define HASHES_PER_WORD 4 /* of the filter */
#define BYTES_PER_HASH 13 /* for that, and for slots of which a quarter stay free */
#define PREFETCH_DISTANCE 16

typedef struct Slot
{
	uint32 hash;
	int16 bucket;
	bool is_used;
} Slot;

struct BucketMap
{
	const Origin *origin;
	Slot *slots;
	uint32 slot_count;
	uint64 *words;
	uint32 word_count;
	int64 count;
	int64 matched;
};

int64
bucket_map_capacity(size_t memory)
{
	return (int64) (Min(memory, MaxAllocSize) / BYTES_PER_HASH);
}

BucketMap *
bucket_map_create(int64 capacity, const Origin *origin)
{
	BucketMap *map = palloc(sizeof(BucketMap));

	*map = (BucketMap){origin, .slot_count = (uint32) (capacity + capacity / 3 + 1),
					   .word_count = (uint32) (capacity / HASHES_PER_WORD + 1)};
	map->slots = palloc0(map->slot_count * sizeof(Slot));
	map->words = palloc0(map->word_count * sizeof(uint64));
	return map;
}

int64
bucket_map_count(const BucketMap *map)
{
	return map->count;
}

/* A file's hashes could be any numbers, such as consecutive ones, so they are mixed first. */
static inline uint64
mix(uint32 hash)
{
	return hash * UINT64CONST(0x9E3779B97F4A7C15);
}

static inline uint32
place_among(uint64 mixed, uint32 count)
{
	return (uint32) ((mixed >> 32) * count >> 32);
}

static inline uint64
filter_bits(uint64 mixed)
{
	return UINT64CONST(1) << (mixed >> 26 & 63) | UINT64CONST(1) << (mixed >> 20 & 63);
}

/* Its slot, or the free one that it would get. */
static inline Slot *
find_slot(const BucketMap *map, uint32 hash)
{
	uint32 place = place_among(mix(hash), map->slot_count);

	while (map->slots[place].is_used && map->slots[place].hash != hash)
		if (++place == map->slot_count)
			place = 0;
	return &map->slots[place];
}

static inline void
prefetch_slot(const BucketMap *map, uint32 hash)
{
	__builtin_prefetch(&map->slots[place_among(mix(hash), map->slot_count)]);
}

void
bucket_map_add(BucketMap *map, const uint32 *hashes, int count)
{
	for (int i = 0; i < count; i++)
	{
		uint64 mixed = mix(hashes[i]);
		Slot *slot = find_slot(map, hashes[i]);

		prefetch_slot(map, hashes[Min(i + PREFETCH_DISTANCE, count - 1)]);
		if (slot->is_used)
			continue;
		*slot = (Slot){hashes[i], NO_BUCKET, true};
		map->words[place_among(mixed, map->word_count)] |= filter_bits(mixed);
		map->count++;
		Assert(map->count < map->slot_count);
	}
}

void
bucket_map_find(BucketMap *map, const uint32 *hashes, int count, int16 **buckets)
{
	for (int i = 0; i < count; i++)
	{
		Slot *slot = find_slot(map, hashes[i]);

		prefetch_slot(map, hashes[Min(i + PREFETCH_DISTANCE, count - 1)]);
		Assert(slot->is_used);
		buckets[i] = &slot->bucket;
	}
}

static void
match_hash(BucketMap *map, int bucket, uint32 hash)
{
	Slot *slot = find_slot(map, hash);

	if (!slot->is_used || slot->bucket == bucket)
		return;
	if (slot->bucket != NO_BUCKET)
		fail_damaged(map->origin,
					 "the hash index files of buckets %d and %d both have a key's hash",
					 Min(slot->bucket, bucket), Max(slot->bucket, bucket));
	slot->bucket = (int16) bucket;
	map->matched++;
}

/* Sifting comes first, and has no branch, so that many cache misses overlap. */
void
bucket_map_match(void *argument, int bucket, const uint32 *hashes, int count)
{
	BucketMap *map = argument;
	uint32 passed[512] = {0};

	for (int start = 0; start < count; start += lengthof(passed))
	{
		int end = Min(count, start + (int) lengthof(passed));
		int passed_count = 0;

		for (int i = start; i < end; i++)
		{
			uint64 mixed = mix(hashes[i]);

			passed[passed_count] = hashes[i];
			passed_count +=
				(~map->words[place_among(mixed, map->word_count)] & filter_bits(mixed)) == 0;
		}
		for (int i = 0; i < passed_count; i++)
			prefetch_slot(map, passed[i]);
		for (int i = 0; i < passed_count; i++)
			match_hash(map, bucket, passed[i]);
	}
}

bool
bucket_map_next(const BucketMap *map, int64 *place, uint32 *hash)
{
	while (*place < map->slot_count)
	{
		const Slot *slot = &map->slots[(*place)++];

		*hash = slot->hash;
		if (slot->is_used)
			return true;
	}
	return false;
}

typedef struct Inclusion
{
	const Table *table;
	const TableSchema *schema;
	const IndexEntry *whole;
	BucketMap *map; /* of as much of the part as fits */
	int64 capacity;
	bool holds;
} Inclusion;

static void
check_mapped_hashes(Inclusion *inclusion)
{
	BucketMap *map = inclusion->map;

	if (inclusion->holds)
		hash_file_visit(inclusion->table, inclusion->schema, inclusion->whole, bucket_map_match,
						map);
	inclusion->holds &= map->matched == map->count;
	memset(map->slots, 0, map->slot_count * sizeof(Slot));
	memset(map->words, 0, map->word_count * sizeof(uint64));
	map->count = map->matched = 0;
}

static void
map_hashes(void *argument, int bucket, const uint32 *hashes, int count)
{
	Inclusion *inclusion = argument;

	if (inclusion->map->count + count > inclusion->capacity)
		check_mapped_hashes(inclusion);
	bucket_map_add(inclusion->map, hashes, count);
}

bool
hash_file_includes(const Table *table, const TableSchema *schema, const IndexEntry *whole,
				   const IndexEntry *part)
{
	MemoryContext context = context_create("Paimon hash index comparison");
	MemoryContext caller = MemoryContextSwitchTo(context);
	int64 capacity = Min(part->row_count, bucket_map_capacity(BUCKET_MAP_ALLOWANCE));
	Inclusion inclusion = {
		table, schema, whole, bucket_map_create(capacity, part->provenance.origin), capacity, true};

	hash_file_visit(table, schema, part, map_hashes, &inclusion);
	check_mapped_hashes(&inclusion);
	MemoryContextSwitchTo(caller);
	MemoryContextDelete(context);
	return inclusion.holds;
}

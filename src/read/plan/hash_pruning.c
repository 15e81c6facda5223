/*
 * Java's readers never look at the hash index, so a table reads well although its index is damaged
 * or lacks hashes. A job that outlives an overwrite leaves it so. We must give the same rows then,
 * and so a bucket is left out only if:
 *
 * - each wanted hash is found in some other bucket, and
 * - its own index file is whole, and has enough hashes for its data files.
 */
#include "read/plan/hash_pruning.h"

#include "table/manifest/hash_file.h"

/* So many bytes of index take about as long as looking for a key in one data file. */
#define BYTES_PER_DATA_FILE (INT64CONST(256) * 1024)
#define MAX_INDEX_BYTES (INT64CONST(32) * 1024 * 1024)

#define MAX_LEVELS 64

typedef struct Candidate
{
	const IndexEntry *index;
	const Origin *origin;
	int64 level_rows[MAX_LEVELS]; /* for level 0, of its largest file */
	bool is_needed;
} Candidate;

typedef ArrayOf(Candidate *) CandidateArray;

static Bytes
bucket_key(const IndexEntry *index)
{
	return bytes_of(&index->bucket, sizeof(index->bucket));
}

/* The buckets that have both segments and an index file. None, if those cost too much to read. */
static CandidateArray
find_candidates(const PartitionState *partition, SegmentArray segments, Map *by_bucket)
{
	Map *indexes = map_create();
	int64 budget = Min(segments.count * BYTES_PER_DATA_FILE, MAX_INDEX_BYTES);
	CandidateArray candidates = {0};

	array_each(index, partition->indexes)
		if (strcmp(index->type, HASH_INDEX) == 0)
			map_put(indexes, bucket_key(index), index);
	array_each(segment, segments)
	{
		const IndexEntry *index = map_get(indexes, entry_bucket_key(segment->anchor));
		Candidate *candidate;

		if (index == NULL || map_get(by_bucket, bucket_key(index)) != NULL)
			continue;
		if (index->size < 0 || index->size > budget)
			return (CandidateArray){0};
		budget -= index->size;
		candidate = palloc0(sizeof(Candidate));
		candidate->index = index;
		map_put(by_bucket, bucket_key(index), candidate);
		array_push(candidates, candidate);
	}
	return candidates;
}

/* The keys of a sorted run are distinct. Of n keys, about n * n / 2^33 share their hash. */
static void
keep_underindexed_buckets(const PartitionState *partition, Map *by_bucket)
{
	array_each(entry, partition->files)
	{
		Candidate *candidate = map_get(by_bucket, entry_bucket_key(entry));
		int64 level =
			entry->file.level >= 0 && entry->file.level < MAX_LEVELS ? entry->file.level : 0;
		int64 *rows;

		if (candidate == NULL || candidate->is_needed)
			continue;
		rows = &candidate->level_rows[level];
		*rows = (level > 0 ? *rows : 0) + Min(Max(entry->file.row_count, 0), PG_INT32_MAX);
		candidate->is_needed =
			*rows > PG_INT32_MAX ||
			*rows - (*rows * *rows >> 31) > candidate->index->size / (int64) sizeof(uint32);
	}
}

static int
by_value(const void *a, const void *b)
{
	return THREE_WAY(*(const uint32 *) a, *(const uint32 *) b);
}

/* Wanted hashes, as a file has them. */
typedef struct Wanted
{
	uint32 *hashes; /* sorted, and distinct */
	bool *is_found;
	int count;
	bool has_ending[PG_UINT16_MAX + 1];
} Wanted;

static Wanted *
wanted_create(IntegerArray hashes)
{
	Wanted *wanted = palloc0(sizeof(Wanted));

	wanted->hashes = palloc(hashes.count * sizeof(uint32));
	wanted->is_found = palloc0(hashes.count * sizeof(bool));
	for (int i = 0; i < hashes.count; i++)
	{
		wanted->hashes[i] = pg_bswap32((uint32) hashes.items[i]);
		wanted->has_ending[(uint16) wanted->hashes[i]] = true;
	}
	qsort(wanted->hashes, hashes.count, sizeof(uint32), by_value);
	for (int i = 0; i < hashes.count; i++)
		if (i == 0 || wanted->hashes[i] != wanted->hashes[i - 1])
			wanted->hashes[wanted->count++] = wanted->hashes[i];
	return wanted;
}

static void
search_file(const Storage *storage, Candidate *candidate, Wanted *wanted)
{
	Bytes content = storage_read(storage, candidate->origin, true);

	CHECK_FOR_INTERRUPTS();
	if (content.data == NULL || (int64) content.size != candidate->index->size)
	{
		candidate->is_needed = true;
		return;
	}
	for (size_t at = 0; at + sizeof(uint32) <= content.size; at += sizeof(uint32))
	{
		uint32 hash = load_le32(content.data + at);
		const uint32 *found =
			wanted->has_ending[(uint16) hash]
				? bsearch(&hash, wanted->hashes, wanted->count, sizeof(uint32), by_value)
				: NULL;

		if (found != NULL)
			candidate->is_needed = wanted->is_found[found - wanted->hashes] = true;
	}
}

static bool
finds_every_hash(const TableView *view, CandidateArray candidates, IntegerArray hashes)
{
	const Storage *storage = view->table->catalog.storage;
	Wanted *wanted = wanted_create(hashes);

	array_each(candidate, candidates)
	{
		candidate->origin = index_file_origin(view->table, view->schema, candidate->index);
		storage_prefetch(storage, candidate->origin, candidate->index->size);
	}
	array_each(candidate, candidates)
		search_file(storage, candidate, wanted);
	return memchr(wanted->is_found, false, wanted->count) == NULL;
}

void
prune_by_hash_index(const ScanSpec *spec, const PartitionState *partition, IntegerArray hashes,
					SegmentArray *segments)
{
	MemoryContext context, caller;
	CandidateArray candidates;
	Map *by_bucket;

	if (spec->for_estimate || segments->count == 0 ||
		segments->items[0]->anchor->bucket == array_last(*segments)->anchor->bucket)
		return;
	context = context_create("Paimon hash index pruning");
	caller = MemoryContextSwitchTo(context);
	by_bucket = map_create();
	candidates = find_candidates(partition, *segments, by_bucket);
	keep_underindexed_buckets(partition, by_bucket);
	if (candidates.count > 1 && finds_every_hash(spec->view, candidates, hashes))
	{
		int kept = 0;

		array_each(segment, *segments)
		{
			const Candidate *candidate = map_get(by_bucket, entry_bucket_key(segment->anchor));

			if (candidate == NULL || candidate->is_needed)
				segments->items[kept++] = segment;
		}
		spec->counters->files_skipped += segments->count - kept;
		segments->count = kept;
	}
	MemoryContextSwitchTo(caller);
	MemoryContextDelete(context);
}

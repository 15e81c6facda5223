#include "table/manifest/manifest_cache.h"

#include "base/cache.h"
#include "base/settings.h"
#include "table/manifest/manifest_reader.h"
#include "table/manifest/partition_bounds.h"

/* A parsed entry of a table of some twenty columns. */
#define USUAL_ENTRY_SIZE 1024

#define BLOCK_ENTRIES 128

static Cache cache;

/*
 * Each record's Origin points to the table's name, so a cached one needs a copy in its own context.
 * The storage is not copied, since it holds the prefetches.
 */
static const Table *
with_lasting_name(const Table *table)
{
	Table *copy = palloc(sizeof(Table));

	*copy = *table;
	copy->name = pstrdup(table->name);
	return copy;
}

static EntryBlockArray *
read_blocks(const Table *table, const TableSchema *schema, const ManifestMeta *manifest)
{
	ManifestReader *reader = manifest_open_lasting(with_lasting_name(table), manifest);
	PartitionBounds *bounds = partition_bounds_create(schema);
	EntryBlockArray *blocks = palloc0(sizeof(EntryBlockArray));
	const ManifestEntry *entry = manifest_next(reader);

	while (entry != NULL)
	{
		EntryBlock *block = palloc0(sizeof(EntryBlock));

		for (; entry != NULL && block->entries.count < BLOCK_ENTRIES; entry = manifest_next(reader))
		{
			array_push(block->entries, entry);
			partition_bounds_add(bounds, entry);
			block->file_balance += entry->kind == ENTRY_ADD ? 1 : -1;
		}
		block->partition_stats = partition_bounds_take(bounds);
		array_push(*blocks, block);
	}
	return blocks;
}

/*
 * The size and the version are in the key, so that a file repaired or damaged in place is read
 * anew.
 */
static const char *
key_of(const Table *table, const char *name, int64 size)
{
	const Origin *origin = table_file(table, table->root, "manifest", name);

	return psprintf("%s " INT64_FORMAT " %s", origin->path, size,
					storage_version(table->catalog.storage, origin));
}

static size_t
cache_limit(void)
{
	return (size_t) settings.manifest_cache_kilobytes * 1024;
}

/*
 * Lists and index manifests are cached only for a slow store. From a disk they are cheap to read,
 * and the room is better spent on manifests.
 */
static bool
takes_small_files(const Table *table)
{
	return store_traits(table->root)->is_slow && cache_shrink(&cache, cache_limit()) &&
		   cache_limit() > 0;
}

ManifestMetaArray
manifest_cache_list(const Table *table, const TableSnapshot *snapshot)
{
	const ManifestMetaArray *cached;
	const char *key;

	if (snapshot == NULL || !takes_small_files(table))
		return snapshot_manifests(table, snapshot);
	key = psprintf("lists %s %s", key_of(table, snapshot->base.name, snapshot->base.size),
				   snapshot->delta.name);
	cached = cache_find(&cache, key);
	if (cached == NULL)
	{
		MemoryContext context = context_create("Paimon cached manifest list");
		MemoryContext caller = MemoryContextSwitchTo(context);
		ManifestMetaArray *manifests = palloc(sizeof(ManifestMetaArray));

		*manifests = snapshot_manifests(with_lasting_name(table), snapshot);
		MemoryContextSwitchTo(caller);
		cache_add(&cache, key, manifests, context);
		cached = manifests;
	}
	return *cached;
}

static const char *
index_key(const Table *table, const TableSnapshot *snapshot)
{
	return psprintf("index %s", key_of(table, snapshot->index_manifest, NULL_INTEGER));
}

IndexEntryArray
manifest_cache_index(const Table *table, const TableSnapshot *snapshot)
{
	const IndexEntryArray *cached;

	if (snapshot == NULL || snapshot->index_manifest == NULL || !takes_small_files(table))
		return snapshot_index_entries(table, snapshot);
	cached = cache_find(&cache, index_key(table, snapshot));
	if (cached == NULL)
	{
		MemoryContext context = context_create("Paimon cached index manifest");
		MemoryContext caller = MemoryContextSwitchTo(context);
		IndexEntryArray *entries = palloc(sizeof(IndexEntryArray));

		*entries = snapshot_index_entries(with_lasting_name(table), snapshot);
		MemoryContextSwitchTo(caller);
		cache_add(&cache, index_key(table, snapshot), entries, context);
		cached = entries;
	}
	return *cached;
}

void
manifest_cache_prefetch_index(const Table *table, const TableSnapshot *snapshot)
{
	if (snapshot != NULL && snapshot->index_manifest != NULL &&
		store_traits(table->root)->is_slow &&
		cache_find(&cache, index_key(table, snapshot)) == NULL)
		manifest_prefetch(table, snapshot->index_manifest, NULL_INTEGER);
}

void
manifest_cache_prefetch(const Table *table, const ManifestMeta *manifest)
{
	if (store_traits(table->root)->is_slow &&
		cache_find(&cache, key_of(table, manifest->name, manifest->size)) == NULL)
		manifest_prefetch(table, manifest->name, manifest->size);
}

bool
manifest_cache_fetch(const Table *table, const TableSchema *schema, const ManifestMeta *manifest,
					 EntryBlockArray *blocks)
{
	size_t limit = cache_limit();
	const EntryBlockArray *cached;
	const char *key;

	cache_shrink(&cache, limit);
	if ((uint64) manifest->added_count + manifest->deleted_count >= limit / USUAL_ENTRY_SIZE)
		return false;

	key = key_of(table, manifest->name, manifest->size);
	cached = cache_find(&cache, key);
	if (cached == NULL)
	{
		MemoryContext context;
		MemoryContext caller;

		if (!cache_shrink(&cache, limit - (manifest->added_count + manifest->deleted_count) *
											  USUAL_ENTRY_SIZE))
			return false;
		context = AllocSetContextCreate(CurrentMemoryContext, "Paimon cached manifest", 0,
										(size_t) 8 * 1024, (size_t) 128 * 1024);
		caller = MemoryContextSwitchTo(context);
		cached = read_blocks(table, schema, manifest);
		MemoryContextSwitchTo(caller);
		cache_add(&cache, key, cached, context);
	}
	*blocks = *cached;
	return true;
}

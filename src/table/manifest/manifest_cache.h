/*
 * Keeps parsed manifests for later statements of this connection, up to
 * paimon_fdw.manifest_cache_size.
 *
 * Paimon never changes a manifest, and never uses its name again. So nothing has to be invalidated:
 * a new snapshot mostly names the same manifests as the last, and only its new ones are read. What
 * the cache hands out is shared and must not be changed. It stays until the caller's memory context
 * is reset, even if the cache is full (base/cache.h).
 */
#ifndef PAIMON_TABLE_MANIFEST_MANIFEST_CACHE_H
#define PAIMON_TABLE_MANIFEST_MANIFEST_CACHE_H

#include "table/catalog/snapshot.h"
#include "table/manifest/manifest.h"
#include "table/schema/schema.h"

/*
 * A run of a manifest's entries. Neighbours mostly come from one commit, and so from few
 * partitions, which lets a query skip a whole block by its bounds.
 */
typedef struct EntryBlock
{
	EntryArray entries;
	RowStats partition_stats;
	int64 file_balance; /* ADDs less DELETEs */
} EntryBlock;

typedef ArrayOf(const EntryBlock *) EntryBlockArray;

/*
 * Reads the manifest unless it is cached. Returns false if there is no room for it; the caller then
 * streams it with a ManifestReader.
 */
extern bool manifest_cache_fetch(const Table *table, const TableSchema *schema,
								 const ManifestMeta *manifest, EntryBlockArray *blocks);

/* Starts to fetch a manifest that the cache lacks. */
extern void manifest_cache_prefetch(const Table *table, const ManifestMeta *manifest);

/* As snapshot_manifests() and snapshot_index_entries(), through the cache. */
extern ManifestMetaArray manifest_cache_list(const Table *table, const TableSnapshot *snapshot);
extern IndexEntryArray manifest_cache_index(const Table *table, const TableSnapshot *snapshot);
extern void manifest_cache_prefetch_index(const Table *table, const TableSnapshot *snapshot);

#endif

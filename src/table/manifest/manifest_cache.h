/* Keeps parsed manifests, which never change, for later statements of this connection. */
#ifndef PAIMON_TABLE_MANIFEST_MANIFEST_CACHE_H
#define PAIMON_TABLE_MANIFEST_MANIFEST_CACHE_H

#include "table/catalog/snapshot.h"
#include "table/manifest/manifest.h"
#include "table/schema/schema.h"

/* Neighbours in a manifest. They mostly come from one commit, and so from few partitions. */
typedef struct EntryBlock
{
	EntryArray entries;
	RowStats partition_stats;
	int64 file_balance; /* ADDs less DELETEs */
} EntryBlock;

typedef ArrayOf(const EntryBlock *) EntryBlockArray;

/*
 * Returns false if the manifest is too large for the cache. The entries stay until the current
 * context is reset.
 */
extern bool manifest_cache_fetch(const Table *table, const TableSchema *schema,
								 const ManifestMeta *manifest, EntryBlockArray *blocks);

/* Starts to fetch a manifest that the cache lacks. */
extern void manifest_cache_prefetch(const Table *table, const ManifestMeta *manifest);

/* As snapshot_manifests(), but the result must not be changed. */
extern ManifestMetaArray manifest_cache_list(const Table *table, const TableSnapshot *snapshot);

/* As snapshot_index_entries(), likewise. */
extern IndexEntryArray manifest_cache_index(const Table *table, const TableSnapshot *snapshot);
extern void manifest_cache_prefetch_index(const Table *table, const TableSnapshot *snapshot);

#endif

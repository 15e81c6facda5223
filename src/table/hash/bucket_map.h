/*
 * Some key hashes, and the dynamic bucket of each as far as it is known. A hash index can be larger
 * than memory, so it is never loaded: it is streamed past a map of the hashes that are wanted.
 */
#ifndef PAIMON_TABLE_HASH_BUCKET_MAP_H
#define PAIMON_TABLE_HASH_BUCKET_MAP_H

#include "table/manifest/hash_file.h"

#define NO_BUCKET (-1)

/*
 * What a map may take whatever maintenance_work_mem says, if that saves passes over a large index.
 */
#define BUCKET_MAP_ALLOWANCE ((size_t) 32 * 1024 * 1024)

typedef struct BucketMap BucketMap;

/* How many hashes fit in so much memory. */
extern int64 bucket_map_capacity(size_t memory);

/* It lives in the current context. The origin is the index's, for errors. */
extern BucketMap *bucket_map_create(int64 capacity, const Origin *origin);
extern int64 bucket_map_count(const BucketMap *map);

/* There must be room for those that are not there yet. They have NO_BUCKET at first. */
extern void bucket_map_add(BucketMap *map, const uint32 *hashes, int count);

/* Points to the bucket of each of these hashes, which have been added. The caller may set it. */
extern void bucket_map_find(BucketMap *map, const uint32 *hashes, int count, int16 **buckets);

/*
 * A HashVisitor, whose argument is the map. It gives the bucket to those hashes that the map has,
 * and fails if one has another bucket already.
 */
extern void bucket_map_match(void *argument, int bucket, const uint32 *hashes, int count);

/* Yields each hash, and then false. *place starts at 0. */
extern bool bucket_map_next(const BucketMap *map, int64 *place, uint32 *hash);

/* Has the one file every hash of the other? */
extern bool hash_file_includes(const Table *table, const TableSchema *schema,
							   const IndexEntry *whole, const IndexEntry *part);

#endif

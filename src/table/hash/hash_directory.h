/*
 * A copy of many key hashes and their buckets in a temporary file, in which one hash can be found
 * with a few small reads.
 */
#ifndef PAIMON_TABLE_HASH_HASH_DIRECTORY_H
#define PAIMON_TABLE_HASH_HASH_DIRECTORY_H

#include "table/hash/bucket_map.h"

typedef struct HashDirectory HashDirectory;

/* For so many hashes. It lives, and keeps its file, in the current context. */
extern HashDirectory *hash_directory_create(int64 count);

/* A HashVisitor, whose argument is the directory. */
extern void hash_directory_add(void *argument, int bucket, const uint32 *hashes, int count);
extern void hash_directory_finish(HashDirectory *directory);

/* Does what streaming all its hashes past the map would do. */
extern void hash_directory_match(const HashDirectory *directory, BucketMap *map);

/* What that costs in a directory of so many hashes. The unit is the streaming of one hash. */
extern int64 hash_directory_cost(int64 count, const BucketMap *map);

#endif

/*
 * The hash index of a partition with dynamic buckets, as a transaction that writes it sees it: the
 * index files, and the hashes that the transaction has added.
 *
 * A statement finds the buckets of its keys by streaming both past a map of its hashes. That is the
 * fastest way for one statement, but a driver's batch of one-row INSERTs would read everything for
 * each row. So once streaming has cost the transaction about as much as copying would, the hashes
 * are copied to a directory (table/hash/hash_directory.h), and later statements search that.
 *
 * Index files never change, and places in the log are never reused. So a directory is still right
 * if the names and places that it was made from are still there, and a rollback need not tell it.
 */
#ifndef PAIMON_TABLE_HASH_HASH_INDEX_H
#define PAIMON_TABLE_HASH_HASH_INDEX_H

#include "table/hash/bucket_map.h"
#include "table/hash/hash_log.h"

/* What a transaction's statements keep for each other about one partition. */
typedef struct HashCache HashCache;

typedef struct HashIndex
{
	const Table *table;
	const TableSchema *schema;
	IndexEntryArray files; /* by bucket, as from partition_hash_files() */
	HashLog *log;
	HashRunArray runs;
	HashCache *cache;
} HashIndex;

/* It lives, and grows, in the context that is current now. */
extern HashCache *hash_cache_create(void);

/* Gives each hash of the map the bucket that the index has for it, if any. */
extern void hash_index_match(const HashIndex *index, BucketMap *map);

/* How many hashes each bucket has. The array ends with the last that has any. */
extern IntegerArray hash_index_counts(const HashIndex *index);

extern void hash_runs_visit(HashLog *log, HashRunArray runs, HashVisitor visit, void *argument);

/* Adds to one element of such an array, which grows if it must. */
extern void count_in_bucket(IntegerArray *counts, uint16 bucket, int64 more);

#endif

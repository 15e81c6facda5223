/*
 * Reads and writes the hash index files of dynamic buckets (Java's HashIndexFile).
 *
 * A bucket has one. It is a bare list of distinct big-endian 32-bit hashes, in any order: those of
 * all keys that the bucket has ever had. It has no checksum.
 */
#ifndef PAIMON_TABLE_MANIFEST_HASH_FILE_H
#define PAIMON_TABLE_MANIFEST_HASH_FILE_H

#include "table/manifest/partition.h"
#include "table/manifest/paths.h"

/* Java keeps a bucket's number in a short. */
#define LAST_DYNAMIC_BUCKET PG_INT16_MAX

/* Takes some hashes of one bucket. */
typedef void (*HashVisitor)(void *argument, int bucket, const uint32 *hashes, int count);

/* The partition's entries by bucket, with NULL where there is none. Fails if one makes no sense. */
extern IndexEntryArray partition_hash_files(const PartitionState *partition);

/* Of those; NULL if the bucket has none. */
static inline const IndexEntry *
hash_file_of(IndexEntryArray by_bucket, int64 bucket)
{
	return bucket >= 0 && bucket < by_bucket.count ? by_bucket.items[bucket] : NULL;
}

/* Fails if the file is missing, or has not the size that its entry says. */
extern void hash_file_verify(const Table *table, const TableSchema *schema,
							 const IndexEntry *entry);

/* Does that too. The visitor runs in the caller's context. */
extern void hash_file_visit(const Table *table, const TableSchema *schema, const IndexEntry *entry,
							HashVisitor visit, void *argument);

typedef struct HashFileWriter HashFileWriter;

extern HashFileWriter *hash_file_create(FileMaker *maker, Bytes partition, int bucket);

/* A HashVisitor, whose argument is the writer. */
extern void hash_file_append(void *argument, int bucket, const uint32 *hashes, int count);
extern const IndexEntry *hash_file_finish(HashFileWriter *writer);

#endif

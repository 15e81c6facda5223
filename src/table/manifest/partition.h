/*
 * The live files of a snapshot, by partition. A partition is identified by the bytes of its binary
 * row, never by text: different partitions can print alike and share a folder.
 */
#ifndef PAIMON_TABLE_MANIFEST_PARTITION_H
#define PAIMON_TABLE_MANIFEST_PARTITION_H

#include "table/catalog/snapshot.h"
#include "table/manifest/manifest.h"
#include "vector/filter.h"

/* One partition as a snapshot has it. */
typedef struct PartitionState
{
	Bytes row; /* its values as a binary row */
	const Value *values;
	EntryArray files;
	IndexEntryArray indexes;

	/*
	 * The latest creation time of any entry, live or not (Java's PartitionEntry); or NULL_INTEGER.
	 */
	int64 last_update;
} PartitionState;

typedef ArrayOf(PartitionState *) PartitionArray;

/* A partition in it may have no files left. */
typedef struct PartitionSet
{
	PartitionArray all;
	Map *by_row;
} PartitionSet;

/* Picks partitions by a filter on some columns. It may pick more than those that match. */
typedef struct PartitionQuery
{
	const Filter *filter; /* NULL for all partitions */
	FieldArray columns;	  /* that the filter's column numbers refer to */

	/* partitions_read() adds to these, for EXPLAIN. */
	int64 manifests_read;
	int64 manifests_skipped;
	int64 files_skipped; /* ADDs less DELETEs, in the partitions and manifests left out */
} PartitionQuery;

#define NO_BUCKET_COUNT 0
#define MIXED_BUCKET_COUNTS PG_INT32_MIN

/* The partitions that the query picks, with their live files. The snapshot may be NULL. */
extern PartitionSet partitions_read(Table *table, const TableSchema *schema,
									const TableSnapshot *snapshot, PartitionQuery *query);

extern bool partition_may_match(const TableSchema *schema, const PartitionQuery *query,
								const Value *values);

/* A query that picks at least these partitions. */
extern PartitionQuery partition_query_for(const TableSchema *schema, PartitionArray partitions);

/* A partition with no files. It copies the row. The source is for errors. */
extern PartitionState *partition_create(const TableSchema *schema, Bytes row, const Origin *source);

/* Finds the partition, or adds it with no files. */
extern PartitionState *partitions_provide(PartitionSet *set, const TableSchema *schema, Bytes row,
										  const Origin *source);

/* Some files, divided by bucket. Each bucket has them in the order in which they were given. */
typedef struct FilesByBucket
{
	ArrayOf(EntryArray *) all; /* in the order of their first files */
	Map *by_number;
} FilesByBucket;

extern FilesByBucket files_by_bucket(EntryArray files);
extern EntryArray files_of_bucket(FilesByBucket buckets, int64 bucket);

/* The partitions that have files, ordered by their values. */
extern PartitionArray partitions_with_files(const TableSchema *schema, PartitionSet set);

/*
 * The bucket count that its live files were hashed with, NO_BUCKET_COUNT or MIXED_BUCKET_COUNTS.
 * After a rescale it can differ from the table's option.
 */
extern int partition_bucket_count(const PartitionState *partition);

/*
 * With the changelog producers lookup and full-compaction, a record enters the changelog when Java
 * compacts it. Does the partition have records that still wait for that?
 */
extern bool awaits_changelog(const TableSchema *schema, const PartitionState *partition);

/* The records of all its files, before merging and deletion vectors (Java's PartitionEntry). */
extern int64 partition_record_count(const PartitionState *partition);

typedef struct PartitionSize
{
	int64 bytes;
	int64 largest_bucket_bytes;
} PartitionSize;

extern PartitionSize partition_size(const PartitionState *partition);

/* "partition (k=v, k2=v2)", or "the only partition", for messages. */
extern const char *partition_describe(const TableSchema *schema, const PartitionState *partition);

/* For passing to a parallel worker. The result borrows from the bytes. */
extern void partition_serialize(const PartitionState *partition, StringInfo out);
extern PartitionState *partition_deserialize(const TableSchema *schema, Cursor *cursor);

#endif

/* Where new files of one bucket go, what they are called, and how large they get. */
#ifndef PAIMON_WRITE_FILE_BUCKET_TARGET_H
#define PAIMON_WRITE_FILE_BUCKET_TARGET_H

#include "table/manifest/paths.h"

#define DATA_FILE_SUFFIX ".parquet"
#define BLOB_FILE_SUFFIX ".blob"

/* Of a record that has yet to be routed. */
#define UNKNOWN_BUCKET PG_INT32_MIN

typedef struct BucketTarget
{
	Bytes partition;
	int bucket;
	int total_buckets;
	int level;
	FileSource source;
	const char *name_prefix;
	size_t memory_limit;
	int other_writers; /* that are open at the same time, and share the limit */

	/* For append tables, which number their rows in the manifests only. */
	int64 first_sequence;

	/*
	 * The batches have the compaction columns, and blobs are not written. With Data Evolution, all
	 * rows go into one file.
	 */
	bool is_compaction;

	/* For an UPDATE or DELETE of an append table. */
	bool is_one_file;		/* whatever its size */
	bool has_row_ids;		/* the batches have the compaction columns */
	FieldArray only_fields; /* for a column file of Data Evolution; else empty. None is a blob. */
} BucketTarget;

extern const char *data_file_prefix(const TableSchema *schema);
extern int64 data_file_target_size(const TableSchema *schema);

/* Is a file of this size worth joining with its neighbours? */
extern bool data_file_is_small(const TableSchema *schema, int64 bytes);

/* The entry of a new file, which has no rows yet. */
extern ManifestEntry *bucket_entry_create(FileMaker *maker, const BucketTarget *target,
										  const char *suffix);

#endif

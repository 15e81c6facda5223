/* Writes the rows of one bucket to data files of the table's target size. */
#ifndef PAIMON_WRITE_DATA_WRITER_H
#define PAIMON_WRITE_DATA_WRITER_H

#include "table/manifest/paths.h"
#include "vector/batch.h"

#define DATA_FILE_SUFFIX ".parquet"

typedef struct BucketTarget
{
	Bytes partition;
	int bucket;
	int total_buckets;
	int level;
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
} BucketTarget;

typedef struct DataWriter DataWriter;

/* The table's fields and, if it has a primary key, the sequence number and the kind. */
extern FieldArray record_columns(const TableSchema *schema);

/* The record columns and, where the rows have to carry them, their ids and sequence numbers. */
extern FieldArray compaction_columns(const TableSchema *schema);

extern const char *data_file_prefix(const TableSchema *schema);
extern int64 data_file_target_size(const TableSchema *schema);

/* The entry of a new file, which has no rows yet. */
extern ManifestEntry *bucket_entry_create(FileMaker *maker, const BucketTarget *target,
										  const char *suffix);

/* The writer, and the entries that it returns, live in the current context. */
extern DataWriter *data_writer_create(FileMaker *maker, BucketTarget target);

/* The batches have the record columns. With a primary key they are in key order. */
extern void data_writer_append(DataWriter *writer, Batch *batch, const Selection *selection);
extern void data_writer_drain(DataWriter *writer, BatchSource *records);
extern EntryArray data_writer_finish(DataWriter *writer);

#endif

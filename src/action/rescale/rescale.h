/* Gives partitions another number of buckets. */
#ifndef PAIMON_ACTION_RESCALE_RESCALE_H
#define PAIMON_ACTION_RESCALE_RESCALE_H

#include "table/manifest/paths.h"
#include "table/view.h"

#define MAX_BUCKET_COUNT 100000

typedef struct RescaleRequest
{
	int bucket_count;
	bool force;
	int parallelism; /* processes that the user asks for; 0 to go by the size */
} RescaleRequest;

/*
 * Fails if Java's writers could come to harm. It reads no data. Returns the operations that the
 * commit must ask the guard about again.
 */
extern OperationSet check_rescale(const TableView *view, PartitionArray partitions,
								  RescaleRequest request);

/* The bucket count of the first partition that does not have this one; this one, if all do. */
extern int other_bucket_count(PartitionArray partitions, int bucket_count);

/*
 * Java refuses to write a partition whose bucket count is not the table's (AbstractFileStoreWrite).
 * Warns, and returns true, if this count is such a one.
 */
extern bool warn_of_other_count(const TableSchema *schema, int bucket_count);

/* False for a partition that is as the request wants it. */
extern bool needs_rescale(const PartitionState *partition, RescaleRequest request);

/* The rows in the files that have a bucket. */
extern int64 count_bucketed_rows(EntryArray files);

/* The rows that a rescale would write, or UNKNOWN_COUNT if that takes reading them. */
extern int64 predict_rescaled_rows(const TableView *view, const PartitionState *partition);

/* Writes the new files. */
extern PartitionChange *rescale_partition(const TableView *view, StagedFiles *staged,
										  const PartitionState *partition, RescaleRequest request);

#endif

/*
 * Picks the dynamic bucket of each new key in one partition, as a job with one assigner does
 * (Java's PartitionIndex). Java's assigners take up any choice, whatever their number.
 */
#ifndef PAIMON_WRITE_ROUTER_BUCKET_FILLER_H
#define PAIMON_WRITE_ROUTER_BUCKET_FILLER_H

#include "write/bucket/destination.h"

typedef struct BucketFiller BucketFiller;

/*
 * It asks the guard whether the partition may get new keys, and notes that in the target's change.
 * It takes over the counts, which are the keys in each bucket.
 */
extern BucketFiller *bucket_filler_create(const TableView *view, const PartitionTarget *target,
										  IntegerArray counts);

/* Counts one more key. */
extern int bucket_filler_next(BucketFiller *filler);

/* A BucketCounter. */
extern int dynamic_bucket_count(const TableView *view, const PartitionState *partition);

#endif

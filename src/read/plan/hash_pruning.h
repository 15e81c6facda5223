/* Leaves out the dynamic buckets whose hash index says that they cannot hold a scan's keys. */
#ifndef PAIMON_READ_PLAN_HASH_PRUNING_H
#define PAIMON_READ_PLAN_HASH_PRUNING_H

#include "read/plan/split.h"

/* Takes the hash of every key that can pass, and the partition's segments in order of bucket. */
extern void prune_by_hash_index(const ScanSpec *spec, const PartitionState *partition,
								IntegerArray hashes, SegmentArray *segments);

#endif

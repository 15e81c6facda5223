/*
 * Turns a ScanSpec into splits. It reads manifests but no data file, and leaves out the partitions,
 * buckets and files in which no row can pass the filter.
 */
#ifndef PAIMON_READ_PLAN_PLAN_H
#define PAIMON_READ_PLAN_PLAN_H

#include "read/plan/split.h"

extern SplitArray plan_scan(const ScanSpec *spec);

/* Appends the splits of one partition, bucket after bucket. */
extern void plan_partition(const ScanSpec *spec, const PartitionState *partition,
						   SplitArray *splits);

/*
 * The records in the snapshots of both branches, for estimates. It reads no file, and counts old
 * versions and deleted rows too.
 */
extern int64 records_in_view(const TableView *view);

#endif

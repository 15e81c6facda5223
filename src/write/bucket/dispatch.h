/* Keeps a statement's records by partition and bucket until they are written. */
#ifndef PAIMON_WRITE_BUCKET_DISPATCH_H
#define PAIMON_WRITE_BUCKET_DISPATCH_H

#include "write/bucket/destination.h"

typedef struct Dispatch Dispatch;

/* The bucket count that new files of the partition get. It fails if they can have none. */
typedef int (*BucketCounter)(const TableView *view, const PartitionState *partition);

/* All of these run in the state's context. */
extern Dispatch *dispatch_create(WriteState *state, BucketCounter count_buckets);

/* Takes a value for each of the table's fields. For a partition's first row it asks the guard. */
extern PartitionTarget *dispatch_partition(Dispatch *dispatch, const Value *fields);

/* Those that have been asked for. */
extern PartitionTargetArray dispatch_partitions(const Dispatch *dispatch);

/* It copies the values. Of two records of one key, the later is the newer. */
extern void dispatch_record(Dispatch *dispatch, PartitionTarget *target, int bucket,
							const Value *fields, RowKind kind);

/* Another part of the statement, or a trigger, may have written since it began. */
extern void dispatch_update_view(Dispatch *dispatch, const TableView *view);

/* Writes the partition's files, and adds them to its change. */
extern void dispatch_write(Dispatch *dispatch, const PartitionTarget *target);

/* Copies the row's values of these fields to picked, and returns that. */
static inline const Value *
pick_values(FieldArray fields, const Value *row, Value *picked)
{
	for (int i = 0; i < fields.count; i++)
		picked[i] = row[fields.items[i]->position];
	return picked;
}

#endif

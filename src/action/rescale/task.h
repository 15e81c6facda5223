/* The share of one partition's rescale that one process does. */
#ifndef PAIMON_ACTION_RESCALE_TASK_H
#define PAIMON_ACTION_RESCALE_TASK_H

#include "table/manifest/partition.h"

#define RESCALE_TASK_FUNCTION "paimon_rescale_task"

/*
 * A row's old and new bucket leave the same remainder by any common divisor of the two counts. So
 * the buckets fall into classes that exchange no rows. Each class is a task or, if there are more
 * processes than classes, several that read the same files and keep different new buckets.
 */
typedef struct RescalePlan
{
	Table *table;
	const TableSchema *schema;
	const PartitionState *partition;
	int bucket_count;
	int class_count;
	int tasks_per_class;
	bool repairs;		 /* a key may be in several old buckets */
	size_t memory_limit; /* for each process */
	const char *uuid;	 /* in the names of new files */
} RescalePlan;

/* A task's output is the Avro encoding of its new manifest entries. */
extern Bytes rescale_plan_serialize(const RescalePlan *plan);

#endif

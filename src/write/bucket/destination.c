#include "write/bucket/destination.h"

/* For a table without a key. See write/bucket/numbering.h for the others. */
static int64
next_sequence(const PartitionState *partition, int bucket)
{
	int64 next = 0;

	array_each(entry, partition->files)
		if (entry->bucket == bucket)
			next = Max(next, entry->file.max_sequence + 1);
	return next;
}

Destination *
destination_provide(const WriteState *state, PartitionTarget *target, int bucket)
{
	Destination *destination;

	if (target->destinations.count > 0 && target->destinations.items[0]->bucket == bucket)
		return target->destinations.items[0];
	destination = map_get(target->by_bucket, bytes_of(&bucket, sizeof(bucket)));
	if (destination == NULL)
	{
		destination = palloc(sizeof(Destination));
		*destination = (Destination){.bucket = bucket, .run = spool_start_run(state->spool)};
		map_put(target->by_bucket, bytes_of(&destination->bucket, sizeof(bucket)), destination);
		array_push(target->destinations, destination);
	}
	return destination;
}

DataWriter *
destination_open(const WriteState *state, const PartitionTarget *target,
				 const Destination *destination, const char *name_prefix)
{
	return data_writer_create(
		state->maker,
		(BucketTarget){.partition = target->state->row,
					   .bucket = destination->bucket,
					   .total_buckets = target->bucket_count,
					   .name_prefix = name_prefix,
					   .memory_limit = state->memory_limit,
					   .has_row_ids = rows_keep_ids(state->schema, state->operation),
					   .first_sequence = next_sequence(target->state, destination->bucket)});
}

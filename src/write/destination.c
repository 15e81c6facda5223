#include "write/destination.h"

/* For a table without a key. See write/numbering.h for the others. */
static int64
next_sequence(const PartitionState *partition, int bucket)
{
	int64 next = 0;

	array_each(entry, partition->files)
		if (entry->bucket == bucket)
			next = Max(next, entry->file.max_sequence + 1);
	return next;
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
					   .first_sequence = next_sequence(target->state, destination->bucket)});
}

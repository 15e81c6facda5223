#include "table/jobs/job.h"

#include "format/checksum.h"

Job *
job_create(const char *user)
{
	Job *job = palloc(sizeof(Job));

	*job = (Job){.user = string_copy_if_any(user),
				 .last_snapshot_id = NO_ID,
				 .last_identifier = NO_ID,
				 .schema_id = NO_ID,
				 .holds_by_partition = map_create()};
	return job;
}

static Hold *
find_hold(const Job *job, uint32 partition)
{
	return map_get(job->holds_by_partition, bytes_of(&partition, sizeof(partition)));
}

void
job_add_hold(Job *job, Hold hold)
{
	Hold *known = find_hold(job, hold.partition);

	if (known == NULL)
	{
		known = palloc(sizeof(Hold));
		*known = hold;
		array_push(job->holds, known);
		map_put(job->holds_by_partition, bytes_of(&known->partition, sizeof(uint32)), known);
	}
	known->millis = Max(known->millis, hold.millis);
	known->checkpoint = Max(known->checkpoint, hold.checkpoint);
}

const Hold *
job_find_hold(const Job *job, Bytes partition)
{
	return find_hold(job, hold_partition(partition));
}

bool
job_is_open_in(const Job *job, Bytes partition)
{
	const Hold *hold = job_find_hold(job, partition);

	return hold != NULL && hold->checkpoint > job->checkpoint_count - CHECKPOINTS_TO_CLOSE;
}

uint32
hold_partition(Bytes partition)
{
	return checksum_crc32(partition);
}

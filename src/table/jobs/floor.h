/*
 * The floor of a bucket: a sequence number above which a running job numbers all that it has yet
 * to commit there. A record of ours that stays at or below it loses to those, as it must.
 *
 * A job that has the bucket open counts on from its own last record. One that restarts counts on
 * from the highest number of the live files, which is lower if a compaction has dropped its last
 * deletes (Java's AbstractFileStoreWrite). So the floor is the smaller of the two. A bucket that no
 * job has written in its last few checkpoints has no floor: it will be opened anew.
 */
#ifndef PAIMON_TABLE_JOBS_FLOOR_H
#define PAIMON_TABLE_JOBS_FLOOR_H

#include "table/jobs/guard.h"

#define NO_FLOOR PG_INT64_MAX

/* What Java takes for the highest sequence number of a bucket without files. */
#define EMPTY_BUCKET_SEQUENCE (-1)

/* The partition must be as the guard's snapshot has it, without the transaction's own files. */
extern int64 bucket_floor(Guard *guard, const PartitionState *stored, int64 bucket);

#endif

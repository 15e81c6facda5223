/* A streaming job of Flink or Spark, as far as its commits show it. */
#ifndef PAIMON_TABLE_JOBS_JOB_H
#define PAIMON_TABLE_JOBS_JOB_H

#include "table/catalog/snapshot.h"

/* A job counts as running for this long after a commit, and as able to resume for that long. */
#define JOB_RUNNING_MILLIS MILLIS_PER_HOUR
#define JOB_RESUMABLE_MILLIS (7 * MILLIS_PER_DAY)

/*
 * A partition that a job has written or compacted. It may have buckets open there, and it reads a
 * bucket's files, vectors and highest sequence number only when it opens it.
 */
typedef struct Hold
{
	uint32 partition; /* a checksum, so that no erased value lives on in a summary */
	int64 millis;
	int64 checkpoint; /* the job's checkpoint_count then */
} Hold;

typedef struct Job
{
	const char *user; /* NULL if only files are left, whose snapshots have expired */
	int64 last_snapshot_id;
	int64 last_identifier;
	int64 last_millis;
	int64 checkpoint_count; /* of those that we have seen */

	/*
	 * A job keeps the options that it was submitted with, and its files name their schema. Until it
	 * has written one, this is the newest that it can have.
	 */
	int64 schema_id;
	bool has_written;
	bool has_compacted;

	ArrayOf(Hold *) holds;
	Map *holds_by_partition;
} Job;

typedef ArrayOf(Job *) JobArray;

extern Job *job_create(const char *user);

/* Adds the hold, or renews the one that the job has on that partition. */
extern void job_add_hold(Job *job, Hold hold);

/* NULL if it has none. */
extern const Hold *job_find_hold(const Job *job, Bytes partition);

extern uint32 hold_partition(Bytes partition);

#endif

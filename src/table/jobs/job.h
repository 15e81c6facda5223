/* A streaming job of Flink or Spark, as far as its commits show it. */
#ifndef PAIMON_TABLE_JOBS_JOB_H
#define PAIMON_TABLE_JOBS_JOB_H

#include "table/catalog/snapshot.h"

/* How long after its last commit a job counts as running, and as able to resume. */
#define JOB_RUNNING_MILLIS MILLIS_PER_HOUR
#define JOB_RESUMABLE_MILLIS (7 * MILLIS_PER_DAY)

/*
 * A job holds a partition that it has written or compacted lately; the manual says that it is
 * active there. It may have buckets open there, and it reads a bucket's files, deletion vectors and
 * highest sequence number only when it opens it.
 */
typedef struct Hold
{
	uint32 partition; /* a checksum of its row, so that no erased value lives on in a summary */
	int64 millis;	  /* of the job's last commit there */
	int64 checkpoint; /* the job's checkpoint_count at that commit */
} Hold;

typedef struct Job
{
	/*
	 * Its commit user, which Flink keeps across restarts. NULL for the unknown writer: the job that
	 * we assume behind recent files whose snapshots have expired.
	 */
	const char *user;
	int64 last_snapshot_id;
	int64 last_identifier; /* the id of its last checkpoint */
	int64 last_millis;
	int64 checkpoint_count; /* how many of its checkpoints we have seen */

	/*
	 * The schema whose options it goes by: the one that it was submitted with, which its files
	 * name. Until it has written a file, this is the newest that it can have.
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

/* What a Hold has for this partition's binary row. */
extern uint32 hold_partition(Bytes partition);

#endif

/* A streaming job of Flink or Spark, as far as its commits show it. */
#ifndef PAIMON_TABLE_JOBS_JOB_H
#define PAIMON_TABLE_JOBS_JOB_H

#include "table/catalog/snapshot.h"

/* How long after its last commit a job counts as running, and as able to resume. */
#define JOB_RUNNING_MILLIS MILLIS_PER_HOUR
#define JOB_RESUMABLE_MILLIS (7 * MILLIS_PER_DAY)

/*
 * A job closes a bucket at the second checkpoint in a row that brings it nothing (Java's
 * AbstractFileStoreWrite). A slow commit or compaction delays that, so we allow one more.
 */
#define CHECKPOINTS_TO_CLOSE 3

#define NO_APPEND 0

/* What a job does to a table. The later kinds rule out more. */
typedef enum JobKind
{
	JOB_NONE,
	JOB_WRITE_ONLY, /* adds rows, and leaves compaction to others */
	JOB_COMPACTOR,	/* a dedicated compaction job, which adds no rows */
	JOB_COMPACTING	/* does both */
} JobKind;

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

typedef struct RecentAppends RecentAppends;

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

	/* Its release lets an addition beat a retraction that has the same sequence number. */
	bool breaks_ties;

	/* Of its last checkpoints, the newest first: a snapshot id, NO_APPEND, or NO_ID if unknown. */
	int64 append_ids[CHECKPOINTS_TO_CLOSE];
	const RecentAppends *recent_appends; /* what floor.c has read of those; or NULL */

	ArrayOf(Hold *) holds;
	Map *holds_by_partition;
} Job;

typedef ArrayOf(Job *) JobArray;

extern Job *job_create(const char *user);

/* Adds the hold, or renews the one that the job has on that partition. */
extern void job_add_hold(Job *job, Hold hold);

/* NULL if it has none. */
extern const Hold *job_find_hold(const Job *job, Bytes partition);

/* Has it been there in its last few checkpoints? */
extern bool job_is_open_in(const Job *job, Bytes partition);

/* What a Hold has for this partition's binary row. */
extern uint32 hold_partition(Bytes partition);

#endif

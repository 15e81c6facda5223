/*
 * Finds a table's streaming jobs in its history.
 *
 * A streaming job gives each commit the id of its checkpoint as the commit identifier. A batch job
 * gives the greatest 64-bit integer (Java's BatchWriteBuilder). Nothing in a table proves that a
 * job has stopped, so we go by how long ago it last committed.
 */
#ifndef PAIMON_TABLE_JOBS_JOB_SURVEY_H
#define PAIMON_TABLE_JOBS_JOB_SURVEY_H

#include "table/jobs/job.h"

typedef struct JobSurvey
{
	const TableSnapshot *snapshot; /* the newest that it covers; NULL if the table has none */
	JobArray jobs;				   /* those that count as running */
} JobSurvey;

/* An earlier survey, which may be NULL, saves reading the snapshots that it covers. */
extern const JobSurvey *survey_jobs(Table *table, const TableSchema *schema,
									const TableSnapshot *snapshot, const JobSurvey *earlier);

/*
 * What a job needs to restart. It looks for the newest snapshot with its commit user, and commits
 * again each checkpoint in its state that has a higher id (Java's FileStoreCommitImpl). If that
 * snapshot has expired, it commits the same files twice, or fails for ever because they are gone.
 */
typedef struct ResumePoint
{
	const char *user;
	int64 identifier;	   /* of its last commit */
	int64 millis;		   /* when that was */
	int64 first_needed_id; /* the oldest snapshot that must not expire */
	bool has_written;
	bool only_compacts;
} ResumePoint;

typedef ArrayOf(ResumePoint) ResumePointArray;

/* Of each job that has a snapshot from the last JOB_RESUMABLE_MILLIS. */
extern ResumePointArray find_resume_points(const Table *table, const TableSnapshot *latest);

#endif

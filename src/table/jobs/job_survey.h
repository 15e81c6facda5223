/*
 * Finds a table's streaming jobs in its history. Such a job numbers its commits by checkpoint,
 * where a batch job gives the greatest identifier. Nothing here proves that a job has stopped.
 */
#ifndef PAIMON_TABLE_JOBS_JOB_SURVEY_H
#define PAIMON_TABLE_JOBS_JOB_SURVEY_H

#include "table/jobs/job.h"

typedef struct JobSurvey
{
	const TableSnapshot *snapshot; /* the last that it takes in; NULL if the table has none */
	JobArray jobs;				   /* those that count as running */
} JobSurvey;

/* An earlier survey, which may be NULL, saves reading the snapshots that it took in. */
extern const JobSurvey *survey_jobs(Table *table, const TableSchema *schema,
									const TableSnapshot *snapshot, const JobSurvey *earlier);

/*
 * What a job needs to restart. It looks for its newest snapshot, and commits again every checkpoint
 * that this does not vouch for (FileStoreCommitImpl).
 */
typedef struct ResumePoint
{
	const char *user;
	int64 identifier; /* of its last commit */
	int64 millis;	  /* likewise */
	int64 first_needed_id;
	bool has_written;
	bool only_compacts;
} ResumePoint;

typedef ArrayOf(ResumePoint) ResumePointArray;

/* Of each job that has a snapshot from the last JOB_RESUMABLE_MILLIS. */
extern ResumePointArray find_resume_points(const Table *table, const TableSnapshot *latest);

#endif

/*
 * A summary is a survey's result as JSON: the jobs that count as running at one snapshot. With it
 * the next survey need not read the history before that snapshot, and the jobs stay known when that
 * history expires. Our commits put one in the snapshot's properties.
 */
#ifndef PAIMON_TABLE_JOBS_JOB_SUMMARY_H
#define PAIMON_TABLE_JOBS_JOB_SUMMARY_H

#include "table/jobs/job.h"

/* For the snapshot's job_summary. NULL if the jobs hold too many partitions to list. */
extern const char *job_summary_text(const TableSnapshot *snapshot, JobArray jobs);

/* Returns false if the snapshot has no summary of its own. */
extern bool job_summary_read(const Table *table, const TableSnapshot *snapshot, JobArray *jobs);

/*
 * Expiring snapshots makes no new one, so it leaves the summary of the first one that it keeps in
 * the file jobs/LATEST.
 */
extern void job_summary_save(const Table *table, const TableSnapshot *snapshot, JobArray jobs);

/* Returns the id of the snapshot that jobs/LATEST describes; NO_ID if either is gone. */
extern int64 job_summary_load(const Table *table, JobArray *jobs);

#endif

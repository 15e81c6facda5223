/*
 * Writes down the jobs that a snapshot's history shows, so that they stay known when that history
 * expires, and so that the next survey need not read it again.
 */
#ifndef PAIMON_TABLE_JOBS_JOB_SUMMARY_H
#define PAIMON_TABLE_JOBS_JOB_SUMMARY_H

#include "table/jobs/job.h"

/* For the snapshot's job_summary. NULL if the jobs hold too many partitions to list. */
extern const char *job_summary_text(const TableSnapshot *snapshot, JobArray jobs);

/* Returns false if the snapshot has no summary of its own. */
extern bool job_summary_read(const Table *table, const TableSnapshot *snapshot, JobArray *jobs);

/* Expiration makes no snapshot, so it leaves the summary of the first one that it keeps in a file.
 */
extern void job_summary_save(const Table *table, const TableSnapshot *snapshot, JobArray jobs);

/* Returns the id of the snapshot that this file describes; NO_ID if either is gone. */
extern int64 job_summary_load(const Table *table, JobArray *jobs);

#endif

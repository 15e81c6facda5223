/* Shows other connections how far long work has come, in the view paimon.progress. */
#ifndef PAIMON_BASE_PROGRESS_H
#define PAIMON_BASE_PROGRESS_H

#include "base/array.h"

/* Other connections read these numbers, and may have loaded another version of the library. */
typedef enum ProgressOperation
{
	OPERATION_RESCALE = 1,
	OPERATION_WRITE = 2,
	OPERATION_COMPACT = 3,
	OPERATION_MATERIALIZE = 4,
	OPERATION_EXPIRE_SNAPSHOTS = 5,
	OPERATION_REMOVE_ORPHANS = 6
} ProgressOperation;

typedef struct ProgressReport
{
	int pid;
	Oid role;
	Oid relation;
	const char *operation;
	int64 steps_done;
	int64 steps_expected; /* 0 while it is not known */
} ProgressReport;

typedef ArrayOf(ProgressReport) ProgressReportArray;

/*
 * Returns whether the caller must call progress_end(): not inside another command, such as COPY. An
 * abort ends the report too.
 */
extern bool progress_begin(ProgressOperation operation, Oid relation);
extern void progress_end(void);

/* A row counts when it is written and, except in a compaction, also when it is read. */
extern void progress_expect(int64 steps);
extern void progress_advance(int64 steps);

/*
 * For parallel work: while the counter is not NULL, workers add their steps to it, and the leader
 * reports them. It is a pg_atomic_uint64 in shared memory.
 */
extern void progress_share(void *counter);

/* Of every connection to this database. Like pg_stat_activity, fixed for a transaction. */
extern ProgressReportArray progress_reports(void);

#endif

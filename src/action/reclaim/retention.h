/*
 * Chooses the snapshots that expire. The rules are those of Java's ExpireSnapshotsImpl, but we also
 * keep what a job needs to restart, and what Java may yet have to tag.
 */
#ifndef PAIMON_ACTION_RECLAIM_RETENTION_H
#define PAIMON_ACTION_RECLAIM_RETENTION_H

#include "table/jobs/job_survey.h"

/* A member that is NULL_INTEGER is taken from the table's options. */
typedef struct RetentionRequest
{
	int64 older_than_millis;
	int64 retain_min;
	int64 retain_max;
	int64 max_deletes;
	bool force; /* takes even what a job needs to restart */
} RetentionRequest;

/* A streaming reader that has recorded its position in the table. */
typedef struct Consumer
{
	const char *name;
	int64 next_snapshot_id;
} Consumer;

typedef struct Retention
{
	IntegerArray expired;			 /* ascending */
	const TableSnapshot *first_kept; /* NULL if the table has no snapshots */
	bool keeps_changelogs;			 /* do the expired ones live on as changelogs? */
	ArrayOf(Consumer) consumers;
	ResumePointArray resumable; /* found only if snapshots are due */
	ResumePointArray jobs;		/* those whose last commit holds back snapshots that are due */
} Retention;

/* It says by NOTICE when a limit, or a tag that is yet to be made, holds snapshots back. */
extern Retention retention_choose(const Table *table, const TableSchema *schema,
								  RetentionRequest request);

/* 40001: the first snapshot to keep has been expired or rolled back. */
extern void fail_history_changed(const Table *table, int64 id) pg_attribute_noreturn();

#endif

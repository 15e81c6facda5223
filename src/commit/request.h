/* What one new snapshot is to do. See commit/commit.h. */
#ifndef PAIMON_COMMIT_REQUEST_H
#define PAIMON_COMMIT_REQUEST_H

#include "table/change.h"
#include "table/jobs/job_survey.h"

/* Streaming readers take new rows only from an APPEND (DeltaFollowUpScanner). */
typedef enum CommitKind
{
	COMMIT_APPEND,
	COMMIT_OVERWRITE,
	COMMIT_COMPACT /* changes no row */
} CommitKind;

/* One snapshot. */
typedef struct Commit
{
	CommitKind kind;
	PartitionChangeArray changes; /* at most one for each partition */

	/* They leave a partition with a bucket count that Java must be kept from writing to. */
	bool needs_count_check;

	/*
	 * In a COMPACT without changes: leave out all that still describes removed files, since it
	 * holds some of their values. That is their manifest entries, and the statistics of Spark's
	 * ANALYZE.
	 */
	bool purges;

	/* In an APPEND without changes: repeat this job's last commit, unless it has made another. */
	const ResumePoint *confirms;
} Commit;

typedef ArrayOf(Commit) CommitArray;

#endif

/* What one new snapshot is to do. See commit/commit.h. */
#ifndef PAIMON_COMMIT_REQUEST_H
#define PAIMON_COMMIT_REQUEST_H

#include "table/view.h"

/* Streaming readers take new rows only from an APPEND (DeltaFollowUpScanner). */
typedef enum CommitKind
{
	COMMIT_APPEND,
	COMMIT_OVERWRITE,
	COMMIT_COMPACT /* changes no row */
} CommitKind;

/*
 * What a reviewer is given at each attempt to publish a commit, before the premises are checked. It
 * may read data files, and fail with 40001. All of this is lost if the attempt is.
 */
typedef struct Review
{
	const TableView *base;	 /* what the changes were made from, the prelude included */
	const TableView *latest; /* what this attempt builds on; it has a guard */

	/* What an earlier attempt built on, and so has passed review; at first, the base's snapshot. */
	const TableSnapshot *reviewed;
	const char *user; /* of the transaction's own snapshots */

	/* Copies, for it to revise. Their arrays and entries are shared, so it must replace those. */
	ArrayOf(PartitionChange *) changes;

	/*
	 * For it to fill, with changes that are made from "latest" and alter no row. They are then
	 * published instead, as a COMPACT, and the next attempt takes that for another writer's.
	 */
	PartitionChangeArray prelude;

	StagedFiles *staged; /* for any file that it writes */
} Review;

/* One snapshot. */
typedef struct Commit
{
	CommitKind kind;
	PartitionChangeArray changes; /* at most one for each partition */

	const char *operation; /* one of Java's Snapshot.Operation; or NULL */

	/* They leave a partition with a bucket count that Java must be kept from writing to. */
	bool needs_count_check;

	/* See commit/marked_files.h. Not if a later commit was made from the entries as they are. */
	bool renews_marked_files;

	/* In a COMPACT: the user has asked for it, so it is no part of a write. */
	bool stands_alone;

	/*
	 * In a COMPACT without changes: leave out all that still describes removed files, since it
	 * holds some of their values. That is their manifest entries, and the statistics of Spark's
	 * ANALYZE.
	 */
	bool purges;

	/* In an APPEND without changes: repeat this job's last commit, unless it has made another. */
	const ResumePoint *confirms;

	void (*review)(Review *review); /* or NULL */
} Commit;

#endif

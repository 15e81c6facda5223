/*
 * The one routine that publishes snapshots. Java's is FileStoreCommitImpl.
 *
 * Paimon has no lock for writers. A snapshot is the file snapshot-<id>, and the first writer to
 * create it has committed; the others must build on that one, and try the next id. So a commit has
 * two halves:
 *
 * - Prepare reads the latest snapshot, checks each change's premise against it (commit/conflict.h),
 *   and writes the manifests of its successor. Nothing is visible yet.
 * - Publish has the catalog make that snapshot appear. If the id is taken, it prepares again.
 *
 * What must stay true:
 *
 * - A snapshot is built from the latest one and the changes' differences, never from the base. That
 *   is how other writers' commits survive ours.
 * - Every file that a snapshot names is durable before the snapshot can be seen.
 * - Once a snapshot may be visible, no file that it names is removed, whatever error follows. "May"
 *   includes a request whose reply was lost.
 * - Nothing here reads or writes a data file. Whatever needs one is done beforehand, or by the
 *   commit's reviewer (commit/request.h).
 */
#ifndef PAIMON_COMMIT_COMMIT_H
#define PAIMON_COMMIT_COMMIT_H

#include "commit/request.h"

/* Called for each snapshot, as soon as it is known to be published. */
typedef void (*SnapshotReporter)(const Table *table, const TableSnapshot *snapshot);

/* Publishes the snapshots of one transaction, all under one commit user. */
typedef struct Committer
{
	/*
	 * What the next commit is made from. Its own changes are those that are published already, but
	 * not in its snapshot.
	 */
	TableView base;
	const char *user;
	SnapshotReporter report;
} Committer;

/* The first commit is made from the view's snapshot and schema. */
extern Committer *committer_create(const TableView *view, SnapshotReporter report);

/* A committer of the same user, whose base is the latest snapshot and schema. */
extern Committer *committer_at_latest(const Committer *committer);

/*
 * Publishes one snapshot, atomically and durably, unless nothing is left to do. Returns the changes
 * as they went out. Fails with 40001 if a premise does not hold.
 *
 * *may_be_visible is set once the changes' files must stay, even if an error follows. Manifests
 * that are never published are removed when the current context is reset.
 */
extern PartitionChangeArray commit_publish(Committer *committer, Commit commit,
										   bool *may_be_visible);

/* The same for a COMPACT that the committer's later commits were made on top of. */
extern void commit_publish_prelude(Committer *committer, PartitionChangeArray changes,
								   bool *may_be_visible);

#endif

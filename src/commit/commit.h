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
 * - Nothing here reads or writes a data file. Whatever needs one is done before prepare.
 */
#ifndef PAIMON_COMMIT_COMMIT_H
#define PAIMON_COMMIT_COMMIT_H

#include "commit/request.h"
#include "table/view.h"

/* Called for each snapshot, as soon as it is known to be published. */
typedef void (*SnapshotReporter)(const Table *table, const TableSnapshot *snapshot);

typedef struct PreparedCommit PreparedCommit;

/*
 * The changes were made from the view's snapshot and schema, and those of a later commit on top of
 * the earlier ones. Fails with 40001 if a premise of any commit does not hold. Manifests that are
 * never published are removed when the current context is reset.
 */
extern PreparedCommit *commit_prepare(const TableView *base, CommitArray commits);

/*
 * Publishes the snapshots in their order, except those for which nothing is left to do. Each is
 * atomic and durable, but another writer can come between two, and make the second fail.
 * *may_be_visible is set once the changes' files must stay, even if an error follows.
 */
extern void commit_publish(PreparedCommit *prepared, SnapshotReporter report, bool *may_be_visible);

#endif

/* Writes the manifests of the snapshot that makes one commit on top of another snapshot. */
#ifndef PAIMON_COMMIT_NEXT_SNAPSHOT_H
#define PAIMON_COMMIT_NEXT_SNAPSHOT_H

#include "commit/request.h"
#include "table/jobs/guard.h"
#include "table/manifest/paths.h"

/*
 * The guard must be at the parent, which is NULL for the table's first snapshot. The changes must
 * be known to hold there. The result is not published, and the maker has staged all that it needs.
 */
extern const TableSnapshot *next_snapshot_write(FileMaker *maker, const Commit *commit,
												const char *user, int64 schema_id, Guard *guard);

#endif

/*
 * Makes Java notice that rows of a primary-key table's file have been marked as deleted.
 *
 * A Java compaction that has read a bucket before our commit rewrites the file with those rows in
 * it, and drops its deletion vector. Its commit checks only that the files which it removes are
 * still live (ConflictDetection), so the rows would be back. The guard cannot help: a batch job, or
 * a streaming job before its first commit, is not to be seen.
 *
 * But a file's embedded index is part of its identity (FileEntry.Identifier). So we remove the
 * file's entry, and add it again with the snapshot's id after that index, where no reader looks. A
 * file without an index gets an empty one. Java's commit then finds its file gone, and fails.
 */
#ifndef PAIMON_COMMIT_MARKED_FILES_H
#define PAIMON_COMMIT_MARKED_FILES_H

#include "table/change.h"

/* Returns a copy of the change that also renews those entries. The change must hold in the parent.
 */
extern const PartitionChange *renew_marked_files(const PartitionChange *change,
												 const PartitionState *in_parent,
												 int64 snapshot_id);

#endif

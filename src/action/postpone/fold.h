/*
 * Folding: the compaction that takes the pending files of a table with postponed buckets, and puts
 * their rows into real buckets.
 *
 * A streaming job appends its records to the postponed bucket as they come, with no order, bucket
 * or sequence number, and queries do not see them. A fold replays the files through an ordinary
 * writer, so that their records are numbered above all that the real buckets have (Java's
 * PostponeBucketCompactOperator). A pending record therefore beats every record in a bucket, even
 * one that was committed after it.
 *
 * We never write pending files, since a change would not show. So a change must not go into a
 * bucket while an older record of its key is pending: the next fold would undo it, and bring an
 * erased key back. A statement therefore folds each partition before it reads or writes there
 * (fdw/xact/folding.h), and COMMIT folds what has come since.
 *
 * What must stay true:
 *
 * - All pending files of a partition are folded at once, in the order in which they were committed.
 * - A job may add pending files meanwhile, since those are newer. Any other commit to the partition
 *   is a conflict.
 */
#ifndef PAIMON_ACTION_POSTPONE_FOLD_H
#define PAIMON_ACTION_POSTPONE_FOLD_H

#include "commit/request.h"

/*
 * Writes files at level 0, and returns a change for each of the partitions, in their order. Each
 * must have pending files, and be as the view has it. It does not ask the guard.
 */
extern PartitionChangeArray fold_pending_files(const TableView *view, PartitionArray partitions,
											   StagedFiles *staged);

/* The partition as that change leaves it. */
extern PartitionState *partition_after_fold(const PartitionChange *fold);

/*
 * The same before a change of rows, with the guard asked. Where readers need the new records
 * lifted, a second change of the partition follows, which does that.
 */
extern PartitionChangeArray fold_for_change(const TableView *view, PartitionArray partitions,
											StagedFiles *staged);

/* Has the files folded that have become pending since the changes were made. */
extern void review_pending_files(Review *review);

#endif

/*
 * Judges the premise of one change (table/change.h).
 *
 * It compares the partition that the change saw with the partition now. Java's commit reads the
 * delta of each snapshot in between instead (ConflictDetection). Comparing states stays right when
 * those snapshots have expired or been rolled back, and when a commit has rewritten the manifests.
 */
#ifndef PAIMON_COMMIT_PREMISE_H
#define PAIMON_COMMIT_PREMISE_H

#include "table/view.h"

/* The conditions that cannot be judged without Premise.seen. */
#define CONDITIONS_ON_SEEN                                                                         \
	(~(uint32) (PREMISE_BUCKET_COUNT | PREMISE_KEYS_UNWRITTEN | PREMISE_ROWS_KEPT |                \
				PREMISE_KEY_RANGE_UNCHANGED))

/*
 * All conditions but PREMISE_KEY_RANGE_UNCHANGED, which is about other partitions too, and those on
 * single keys, which take data files to judge (action/modify/rivals.h).
 */
extern bool premise_holds(const TableView *base, const PartitionChange *change,
						  const PartitionState *now);

#endif

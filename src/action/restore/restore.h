/* Brings a dropped partition back from an older snapshot. */
#ifndef PAIMON_ACTION_RESTORE_RESTORE_H
#define PAIMON_ACTION_RESTORE_RESTORE_H

#include "table/view.h"

/*
 * Returns the partition as it is now. Fails if it has rows, or if a file of its old state is gone
 * or would mean something else today.
 */
extern const PartitionState *check_restore(const TableView *view, const PartitionState *old);

extern PartitionChange *restore_partition(const TableView *view, StagedFiles *staged,
										  const PartitionState *old, const PartitionState *current);

#endif

/* Moves a compaction on top of commits that left the files which it rewrote alone. */
#ifndef PAIMON_COMMIT_COMPACTION_REBASE_H
#define PAIMON_COMMIT_COMPACTION_REBASE_H

#include "table/change.h"

extern bool compaction_holds(const TableSchema *schema, const PartitionChange *change,
							 const PartitionState *now);

/* The same removals and additions, made to the partition as it is now. */
extern PartitionChange *compaction_rebase(const PartitionChange *change, const PartitionState *now);

#endif

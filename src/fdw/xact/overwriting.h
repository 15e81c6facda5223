/* A transaction that empties partitions and fills them again. write/bucket/overwrite.h has the
 * rules. */
#ifndef PAIMON_FDW_XACT_OVERWRITING_H
#define PAIMON_FDW_XACT_OVERWRITING_H

#include "fdw/xact/write_set.h"

/*
 * For a step of the kind STEP_EMPTY that has got its changes. Fails if earlier steps have written
 * rows that stay, since streaming readers would now miss them.
 */
extern void require_earlier_rows_gone(const Step *step);

/* At COMMIT, with a primary key: the changes that give the new rows their final form. */
extern PartitionChangeArray finish_overwrite(const WriteSet *set, const TableView *view,
											 StagedFiles *staged);

/* Takes out of the combined changes what concerns records that have been dropped or merged away. */
extern void forget_overwritten_records(const WriteSet *set, PartitionChangeArray combined);

#endif

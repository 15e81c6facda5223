/*
 * The sequel of a change: the compaction without which readers would not see its records, or
 * streaming readers would not be told of them.
 */
#ifndef PAIMON_ACTION_LIFT_SEQUEL_H
#define PAIMON_ACTION_LIFT_SEQUEL_H

#include "table/view.h"

/* It reads no file. */
extern bool needs_sequel(const TableSchema *schema, PartitionChangeArray change);

/*
 * The view is of the change's snapshot or a later one, so another compaction may have done some or
 * all of the work.
 */
extern PartitionChangeArray write_sequel(const TableView *view, PartitionChangeArray change,
										 StagedFiles *staged);

#endif

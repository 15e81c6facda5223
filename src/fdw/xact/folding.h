/*
 * Folds the pending files of a table with postponed buckets before a statement changes it, as part
 * of the transaction's prelude. action/postpone/fold.h says why.
 */
#ifndef PAIMON_FDW_XACT_FOLDING_H
#define PAIMON_FDW_XACT_FOLDING_H

#include "fdw/xact/write_set.h"

/*
 * For a scan of the statement's target: folds the partitions that may have a row which passes the
 * filter. Only a view of later commands shows that.
 */
extern void fold_before_scan(const Binding *binding, const Filter *filter, FieldArray columns,
							 CommandId command);

/* For rows that are about to be written to these partitions. The step is a STEP_PRELUDE. */
extern void fold_before_write(const Step *step, const TableView *view, PartitionArray partitions);

#endif

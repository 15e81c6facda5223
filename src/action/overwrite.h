/* TRUNCATE, and the last merge of an overwritten partition. write/bucket/overwrite.h has the rules.
 */
#ifndef PAIMON_ACTION_OVERWRITE_H
#define PAIMON_ACTION_OVERWRITE_H

#include "table/manifest/paths.h"
#include "table/view.h"

/* Drops each partition that has any file. The changes borrow from the current context. */
extern PartitionChangeArray truncate_table(const TableView *view);

/*
 * Takes partitions of a primary-key table whose files are all the transaction's own. Rewrites each
 * bucket that is not in its final form yet.
 */
extern PartitionChangeArray merge_overwritten(const TableView *view, FileMaker *maker,
											  PartitionArray partitions);

#endif

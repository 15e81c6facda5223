/*
 * Keeps the order of a transaction's own statements under sequence.snapshot-ordering.
 *
 * There, every record of a snapshot has that snapshot's id for its sequence number, so two records
 * of one key would tie. Until COMMIT each statement's files have a number of their own. Then the
 * files of each bucket are merged, which leaves one record for each key.
 */
#ifndef PAIMON_ACTION_MODIFY_OWN_ORDER_H
#define PAIMON_ACTION_MODIFY_OWN_ORDER_H

#include "table/manifest/paths.h"
#include "table/view.h"

/* "writes" has one change for each partition. The result goes on top of them. */
extern PartitionChangeArray merge_own_writes(const TableView *view, PartitionChangeArray writes,
											 FileMaker *maker);

#endif

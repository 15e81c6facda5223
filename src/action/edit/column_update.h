/*
 * Edits one group of Data Evolution files, by adding newer files for the changed columns.
 *
 * The normal file has a value for every position of the group, deleted ones too, and is never
 * rolled. A blob file has a placeholder for each row whose blob stays
 * (DataEvolutionTableDataWrite).
 *
 * Of two files with one column, the higher sequence number wins, and all files of a transaction get
 * the same. So a new file takes the place, and the columns, of the one that the transaction wrote
 * before. In a group that the transaction has inserted, that is the anchor itself.
 */
#ifndef PAIMON_ACTION_EDIT_COLUMN_UPDATE_H
#define PAIMON_ACTION_EDIT_COLUMN_UPDATE_H

#include "action/edit/editing.h"

extern void update_columns(const Editing *editing, const Segment *group, PartitionChange *change);

/* Follows "global-index.column-update-action", for the indexes that the change makes stale. */
extern void settle_global_indexes(const Editing *editing, const PartitionState *partition,
								  PartitionChange *change);

#endif

/* A table as one statement sees it: a snapshot, and its own transaction's changes on top. */
#ifndef PAIMON_TABLE_VIEW_H
#define PAIMON_TABLE_VIEW_H

#include "table/change.h"
#include "table/row_address.h"
#include "vector/bitmap.h"

typedef struct TableView
{
	Table *table;
	const TableSchema *schema;
	const TableSnapshot *snapshot; /* NULL if the table has none yet */
	PartitionChangeArray changes;
	AddressBook *addresses;
	const Bitmap *deleted; /* addresses; NULL if there are none */
} TableView;

extern PartitionSet view_partitions(const TableView *view, PartitionQuery *query);

static inline int64
view_snapshot_id(const TableView *view)
{
	return view->snapshot != NULL ? view->snapshot->id : NO_ID;
}

#endif

/* A table as one statement sees it: a snapshot, and its own transaction's changes on top. */
#ifndef PAIMON_TABLE_VIEW_H
#define PAIMON_TABLE_VIEW_H

#include "table/change.h"
#include "table/jobs/guard.h"
#include "table/manifest/row_address.h"
#include "vector/bitmap.h"

typedef struct TableView
{
	Table *table;
	const TableSchema *schema;
	const TableSnapshot *snapshot; /* NULL if the table has none yet */
	PartitionChangeArray changes;
	Guard *guard; /* NULL in a view that is only read */
	AddressBook *addresses;
	const Bitmap *deleted; /* addresses; NULL if there are none */

	/* Only scans see it. NULL if there is none; see table/second_branch.h. */
	const struct TableView *second_branch;
	bool second_is_primary;
} TableView;

extern PartitionSet view_partitions(const TableView *view, PartitionQuery *query);

static inline int64
view_snapshot_id(const TableView *view)
{
	return view->snapshot != NULL ? view->snapshot->id : NO_ID;
}

#endif

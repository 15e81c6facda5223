/* A table as one statement sees it: a snapshot, and its own transaction's changes on top. */
#ifndef PAIMON_TABLE_VIEW_H
#define PAIMON_TABLE_VIEW_H

#include "table/jobs/guard.h"
#include "table/manifest/row_address.h"
#include "table/overlay.h"
#include "vector/bitmap.h"

typedef struct TableView
{
	Table *table;
	const TableSchema *schema;
	const TableSnapshot *snapshot; /* NULL if the table has none yet */
	OwnChanges own;
	Guard *guard; /* NULL in a view that is only read */
	AddressBook *addresses;
	const Bitmap *deleted; /* addresses; NULL if there are none */
	bool is_overwrite; /* the transaction has emptied partitions; see write/bucket/overwrite.h */

	/* Only scans see it. NULL if there is none; see table/second_branch.h. */
	const struct TableView *second_branch;
	bool second_is_primary;
} TableView;

extern PartitionSet view_partitions(const TableView *view, PartitionQuery *query);

/* May leave out files that cannot bear on a row that passes the filter, on the query's columns. */
extern PartitionSet view_partitions_for_scan(const TableView *view, PartitionQuery *query,
											 const Filter *filter);

/* The first row id that neither the snapshot nor the transaction has used. */
extern int64 view_next_row_id(const TableView *view);

static inline int64
view_snapshot_id(const TableView *view)
{
	return view->snapshot != NULL ? view->snapshot->id : NO_ID;
}

#endif

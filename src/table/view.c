#include "table/view.h"

PartitionSet
view_partitions(const TableView *view, PartitionQuery *query)
{
	PartitionSet set = partitions_read(view->table, view->schema, view->snapshot, query);

	own_changes_apply(view->own, query, &set);
	return set;
}

PartitionSet
view_partitions_for_scan(const TableView *view, PartitionQuery *query, const Filter *filter)
{
	PartitionSet set;

	/* Whether a partition has any file at all decides which of two branches it is read from. */
	if (view->second_branch != NULL)
		return view_partitions(view, query);
	set = partitions_read(view->table, view->schema, view->snapshot, query);
	own_changes_apply_for_scan(view->own, query, filter, &set);
	return set;
}

int64
view_next_row_id(const TableView *view)
{
	return Max(view->snapshot != NULL ? view->snapshot->next_row_id : 0,
			   own_changes_next_row_id(view->own));
}

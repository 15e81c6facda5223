#include "table/view.h"

PartitionSet
view_partitions(const TableView *view, PartitionQuery *query)
{
	PartitionSet set = partitions_read(view->table, view->schema, view->snapshot, query);

	array_each(change, view->changes)
		if (partition_may_match(view->schema, query, change->seen->values))
			change_apply(change, partitions_provide(&set, view->schema, change->seen->row,
													view->schema->origin));
	return set;
}

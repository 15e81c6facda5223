#include "fdw/xact/overwriting.h"

#include "action/overwrite.h"
#include "commit/conflict.h"
#include "write/bucket/overwrite.h"

/* Those that INSERT, or a change by key, has added records to. */
static PartitionSet
written_partitions(const WriteSet *set)
{
	const TableSchema *schema = set->base->schema;
	PartitionSet written = {.by_row = map_create()};

	array_each(made, set->changes)
		if (made.step->kind == STEP_APPEND)
			partitions_provide(&written, schema, made.change->partition, schema->origin);
	return written;
}

/* The rows that came after the first such step were checked as they were written. */
void
require_earlier_rows_gone(const Step *step)
{
	const WriteSet *set = step->set;
	const TableView *view;
	PartitionSet written;

	if (set->step_counts[STEP_EMPTY] > 1)
		return;
	view = write_set_view(set->base, set->base->table, InvalidCommandId);
	written = written_partitions(set);
	array_each(partition, written.all)
		require_overwritten(view, partition->row);
}

PartitionChangeArray
finish_overwrite(const WriteSet *set, const TableView *view, StagedFiles *staged)
{
	PartitionSet written = written_partitions(set);

	if (written.all.count == 0)
		return (PartitionChangeArray){0};
	require_base_snapshot(view->table, view->snapshot);
	return merge_overwritten(view, file_maker_create(view->table, view->schema, staged),
							 written.all);
}

/* Their premise that the partition is unchanged says all that those about keys would. */
void
forget_overwritten_records(const WriteSet *set, PartitionChangeArray combined)
{
	OwnChanges own = overlay_before(set->overlay, InvalidCommandId);

	array_each(made, combined)
	{
		PartitionChange *change = unconstify(PartitionChange *, made);

		if (set->step_counts[STEP_EMPTY] == 0 || !own_changes_overwrite(own, change->partition))
			continue;
		change->changelog.count = change->floors_needed.count = 0;
		change->premise.conditions &= ~(PREMISE_KEYS_UNWRITTEN | PREMISE_ROWS_KEPT);
	}
}

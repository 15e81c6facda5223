#include "fdw/xact/deferred.h"

#include "action/hash_files.h"
#include "action/mark/mark.h"
#include "action/modify/own_order.h"
#include "action/replace/settle.h"
#include "commit/conflict.h"
#include "fdw/xact/overwriting.h"
#include "write/table_writer.h"

static const Step *
last_step_of_change(const WriteSet *set)
{
	int last = set->steps.count - 1;

	while (set->steps.items[last]->kind == STEP_PRELUDE)
		last--;
	return set->steps.items[last];
}

static FileMaker *
create_maker(const WriteSet *set, const TableView *view)
{
	return file_maker_create(view->table, view->schema, last_step_of_change(set)->staged);
}

bool
has_deleted_rows(const WriteSet *set)
{
	return set->deleted != NULL && bitmap_count(set->deleted) > 0;
}

static PartitionChangeArray
settle_replaced_rows(const WriteSet *set, const TableView *view, FileMaker *maker)
{
	PartitionChangeArray writes = {0};

	array_each(made, set->changes)
		if (made.step->kind != STEP_PRELUDE)
			array_push(writes, made.change);
	return settle_replacements(view, writes, maker);
}

/* Writes the deletion vectors of all steps at once, so that each index file is rewritten once. */
static PartitionChangeArray
write_deletion_vectors(const WriteSet *set, const TableView *view)
{
	Premise premise = {PREMISE_MARKED_FILES_UNCHANGED};
	int process_count = 1;
	bool has_marks = false;
	FileMaker *maker;

	array_each(step, set->steps)
	{
		if (step->deleted == NULL || step->is_rewriting)
			continue;
		has_marks = true;
		premise.guarded |= step->guarded;
		if (step->operation == OP_DELETE)
			premise.conditions_without_job = conditions_of_delete();
		process_count = Max(process_count, step->process_count);
	}
	if (!has_marks || !has_deleted_rows(set))
		return (PartitionChangeArray){0};
	require_base_snapshot(view->table, view->snapshot);
	maker = create_maker(set, view);
	return schema_has_primary_key(view->schema)
			   ? settle_replaced_rows(set, view, maker)
			   : write_deletions(view, maker, premise, process_count);
}

PartitionChangeArray
combine_steps(const WriteSet *set, bool of_prelude, PartitionChangeArray last)
{
	PartitionChangeArray changes = {0};

	array_each(made, set->changes)
		if ((made.step->kind == STEP_PRELUDE) == of_prelude)
			array_push(changes, made.change);
	array_push_all(changes, last);
	changes = changes_combine(changes);

	/* The steps saw each other in another order than they are published in. */
	if (set->step_counts[STEP_PRELUDE] > 0)
		array_each(change, changes)
			unconstify(PartitionChange *, change)->premise.seen = NULL;
	return changes;
}

static PartitionChangeArray
order_own_writes(const WriteSet *set, const TableView *view)
{
	if (set->step_counts[STEP_APPEND] < 2 || !merges_own_writes(view->schema))
		return (PartitionChangeArray){0};
	return merge_own_writes(view, combine_steps(set, false, (PartitionChangeArray){0}),
							create_maker(set, view));
}

PartitionChangeArray
write_deferred_files(const WriteSet *set, const TableView *view)
{
	PartitionChangeArray changes;

	if (view->is_overwrite && schema_has_primary_key(view->schema))
		changes = finish_overwrite(set, view, last_step_of_change(set)->staged);
	else
	{
		changes = write_deletion_vectors(set, view);
		array_push_all(changes, order_own_writes(set, view));
	}
	if (own_partitions_with_new_hashes(view->own).count > 0)
		array_push_all(changes, write_hash_files(view, create_maker(set, view)));
	return changes;
}

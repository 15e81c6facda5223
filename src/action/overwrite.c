#include "action/overwrite.h"

#include "action/refusal.h"
#include "base/settings.h"
#include "read/plan/plan.h"
#include "read/scan.h"
#include "table/schema/options.h"
#include "write/bucket/overwrite.h"
#include "write/sort/staged_merge.h"

PartitionChangeArray
truncate_table(const TableView *view)
{
	PartitionQuery everything = {0};
	PartitionChangeArray changes = {0};
	OperationSet guarded;
	PartitionSet set;

	refuse(schema_refusal(view->schema, OP_TRUNCATE));
	guarded = guard_require(view->guard, OP_TRUNCATE, NULL, settings.jobs_are_stopped);
	set = view_partitions(view, &everything);
	array_each(partition, set.all)
	{
		PartitionChange *change;

		CHECK_FOR_INTERRUPTS();
		if (partition->files.count + partition->indexes.count == 0)
			continue;
		change = change_create_drop(partition);
		change->premise.guarded = guarded;
		array_push(changes, change);
	}
	return changes;
}

static void
write_split(const ScanSpec *spec, Split *split, DataWriter *writer, int64 number)
{
	MemoryContext context = context_create("Paimon overwritten bucket");
	MemoryContext caller = MemoryContextSwitchTo(context);
	Spool *spool = spool_create(spec->columns, maintenance_memory_limit() / 4);
	BatchSource *rows = should_merge_in_stages(spec, split)
							? merge_in_stages(spec, split, spool)
							: scan_splits(spec, (SplitArray){&split, 1, 1});

	overwrite_drain(writer, spec->view->schema, rows, number);
	spool_close(spool);
	MemoryContextSwitchTo(caller);
	MemoryContextDelete(context);
}

static bool
is_final(const TableView *view, SplitArray splits)
{
	array_each(split, splits)
	{
		const Segment *segment = split->segments.items[0];

		if (split->segments.count > 1 || segment->anchor->file.level != top_level(view->schema) ||
			split_live_row_count(view, split) != split_row_count(split))
			return false;
	}
	return true;
}

static void
merge_bucket(const ScanSpec *spec, FileMaker *maker, SplitArray splits,
			 const PartitionState *stored, PartitionChange *change)
{
	const ManifestEntry *first = split_first_anchor(splits.items[0]);
	DataWriter *writer =
		overwrite_open(maker, change->partition, first->bucket, first->total_buckets);
	int64 number = overwrite_sequence(spec->view, stored, first->bucket);

	array_each(split, splits)
		write_split(spec, split, writer, number);
	array_push_all(change->added, data_writer_finish(writer));
}

static PartitionChange *
merge_partition(const ScanSpec *spec, FileMaker *maker, const PartitionState *stored,
				const PartitionState *partition)
{
	PartitionChange *change = change_create(partition, 0);
	SplitArray splits = {0};
	EntryArray staying = {0};

	plan_partition(spec, partition, &splits);
	for (int start = 0, end; start < splits.count; start = end)
	{
		SplitArray bucket;

		for (end = start + 1;
			 end < splits.count && split_first_anchor(splits.items[end])->bucket ==
									   split_first_anchor(splits.items[start])->bucket;)
			end++;
		bucket = (SplitArray){splits.items + start, end - start, end - start};
		if (!is_final(spec->view, bucket))
			merge_bucket(spec, maker, bucket, stored, change);
		else
			array_each(split, bucket)
				array_push(staying, split_first_anchor(split));
	}

	/* A file whose records are all dead is in no split, and must go too. */
	change->removed = entries_without(partition->files, staying);
	return change;
}

PartitionChangeArray
merge_overwritten(const TableView *view, FileMaker *maker, PartitionArray partitions)
{
	ScanCounters counters = {0};
	ScanSpec spec = {view, record_columns(view->schema), filter_junction(FILTER_AND), &counters,
					 .for_rewrite = true};
	PartitionQuery query = partition_query_for(view->schema, partitions);
	PartitionSet stored = partitions_read(view->table, view->schema, view->snapshot, &query);
	PartitionSet found = view_partitions(view, &query);
	PartitionChangeArray changes = {0};

	array_each(partition, partitions)
		array_push(
			changes,
			merge_partition(
				&spec, maker,
				partitions_provide(&stored, view->schema, partition->row, view->schema->origin),
				partitions_provide(&found, view->schema, partition->row, view->schema->origin)));
	return changes;
}

#include "action/modify/own_order.h"

#include "base/settings.h"
#include "read/segment_reader.h"
#include "write/file/data_writer.h"
#include "write/sort/sort.h"

/* Those that no later statement has removed, in the order of their statements. */
static EntryArray
live_provisional_files(const PartitionChange *write)
{
	return entries_without(write->provisional, entries_without(write->provisional, write->added));
}

/* The files may be too many to be open at once, so their records are sorted anew. */
static SpoolRun *
spool_records(const ScanSpec *spec, EntryArray files, Spool *spool)
{
	MemoryContext context = context_create("Paimon statement's file");
	MemoryContext caller = MemoryContextSwitchTo(context);
	SpoolRun *run = spool_start_run(spool);

	array_each(entry, files)
	{
		BatchSource *records = segment_reader_open(spec, segment_of_file(entry), spec->columns,
												   spec->filter, 0, entry->file.row_count);

		for (Batch *batch; (batch = records->next(records)) != NULL;)
			spool_append_batch(run, batch);
		MemoryContextReset(context);
	}
	MemoryContextSwitchTo(caller);
	MemoryContextDelete(context);
	return run;
}

static void
write_merged(const TableView *view, EntryArray files, size_t memory_limit, DataWriter *writer)
{
	MemoryContext context = context_create("Paimon statements' records");
	MemoryContext caller = MemoryContextSwitchTo(context);
	ScanCounters counters = {0};
	ScanSpec spec = {view, record_columns(view->schema), filter_junction(FILTER_AND), &counters};
	const MergeRules *rules = merge_rules_create(view->schema, spec.columns);
	Spool *spool = spool_create(spec.columns, memory_limit);
	SpoolRun *records = spool_records(&spec, files, spool);
	SpoolRunArray runs = sort_into_runs(rules, spool_read(records), spool, memory_limit);

	spool_clear(records);
	data_writer_drain(writer, merge_spooled_runs(rules, runs, spool, spec.filter));
	spool_close(spool);
	MemoryContextSwitchTo(caller);
	MemoryContextDelete(context);
}

static EntryArray
merge_bucket(const TableView *view, EntryArray files, FileMaker *maker)
{
	const ManifestEntry *first = files.items[0];
	BucketTarget target = {.partition = first->partition,
						   .bucket = (int) first->bucket,
						   .total_buckets = (int) first->total_buckets,
						   .name_prefix = data_file_prefix(view->schema),
						   .memory_limit = maintenance_memory_limit() / 2};
	DataWriter *writer = data_writer_create(maker, target);

	write_merged(view, files, target.memory_limit, writer);
	return data_writer_finish(writer);
}

PartitionChangeArray
merge_own_writes(const TableView *view, PartitionChangeArray writes, FileMaker *maker)
{
	PartitionChangeArray merges = {0};

	array_each(write, writes)
	{
		FilesByBucket buckets = files_by_bucket(live_provisional_files(write));
		PartitionChange *merge = palloc(sizeof(PartitionChange));

		*merge = (PartitionChange){write->partition};
		array_each(files, buckets.all)
			if (files->items[0]->file.min_sequence != array_last(*files)->file.min_sequence)
			{
				array_push_all(merge->removed, *files);
				array_push_all(merge->added, merge_bucket(view, *files, maker));
			}
		merge->provisional = merge->added;
		if (merge->removed.count > 0)
			array_push(merges, merge);
	}
	return merges;
}

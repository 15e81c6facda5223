#include "action/replace/rewrite.h"

#include "action/replace/rules.h"
#include "base/settings.h"
#include "read/merge/merge.h"
#include "read/scan.h"
#include "table/value/binary_row.h"
#include "write/file/data_writer.h"
#include "write/sort/sort.h"

static BatchSource *
read_in_turn(const ScanSpec *spec, SegmentArray files)
{
	SplitArray splits = {0};

	array_each(segment, files)
		array_push(splits, split_of_segment(segment));
	return scan_splits(spec, splits);
}

/* There may be one for each statement, so they are not all open at once. */
static BatchSource *
merge_replacements(const ScanSpec *spec, const MergeRules *rules, SegmentArray files, Spool *spool)
{
	MemoryContext context = context_create("Paimon replacements");
	SpoolRunArray runs = {0};

	array_each(segment, files)
	{
		MemoryContext caller;
		BatchSource *records;

		array_push(runs, spool_start_run(spool));
		caller = MemoryContextSwitchTo(context);
		records = read_in_turn(spec, (SegmentArray){&segment, 1, 1});
		for (Batch *batch; (batch = records->next(records)) != NULL;)
			spool_append_batch(array_last(runs), batch);
		MemoryContextSwitchTo(caller);
		MemoryContextReset(context);
	}
	return merge_spooled_runs(rules, runs, spool, filter_junction(FILTER_AND));
}

static BatchSource *
open_records(const ScanSpec *spec, const RunRewrite *rewrite, Spool *spool)
{
	const MergeRules *rules = merge_rules_create(spec->view->schema, spec->columns);
	SortedRunArray runs = {0};

	if (rewrite->stored.count > 0)
		array_push(runs, (SortedRun){read_in_turn(spec, rewrite->stored)});
	if (rewrite->replacements.count > 0)
		array_push(runs,
				   (SortedRun){rewrite->replacements.count > 1
								   ? merge_replacements(spec, rules, rewrite->replacements, spool)
								   : read_in_turn(spec, rewrite->replacements)});
	return runs.count == 1 ? runs.items[0].source
						   : merge_open(rules, runs, filter_junction(FILTER_AND));
}

static bool
is_beyond(FieldArray keys, Batch *batch, int index, const Value *key)
{
	for (int i = 0; i < keys.count; i++)
	{
		Value value = vector_value(batch_column(batch, keys.items[i]->position),
								   batch->selection.rows[index]);
		int order = value_compare(keys.items[i]->type.layout, &value, &key[i]);

		if (order != 0)
			return order > 0;
	}
	return false;
}

static void
append_part(DataWriter *writer, Batch *batch, int start, int end)
{
	Selection part;

	selection_assign(&part, batch->selection.rows + start, end - start);
	if (part.count > 0)
		data_writer_append(writer, batch, &part);
}

/* Ends the open file wherever the keys pass one that stays. */
static void
write_around(DataWriter *writer, BatchSource *records, FieldArray keys, SegmentArray staying)
{
	ArrayOf(const Value *) fences = {0};
	int next = 0;

	array_each(segment, staying)
		array_push(fences, binary_row_values(segment->anchor->file.min_key, keys,
											 segment->anchor->provenance.origin));
	for (Batch *batch; (batch = records->next(records)) != NULL;)
	{
		int count = batch->selection.count;
		int start = 0;

		for (; next < fences.count && is_beyond(keys, batch, count - 1, fences.items[next]); next++)
		{
			int end = start;

			while (!is_beyond(keys, batch, end, fences.items[next]))
				end++;
			append_part(writer, batch, start, end);
			data_writer_finish(writer);
			start = end;
		}
		append_part(writer, batch, start, count);
	}
}

EntryArray
rewrite_run(const TableView *view, FileMaker *maker, const RunRewrite *rewrite)
{
	const TableSchema *schema = view->schema;
	const ManifestEntry *old =
		(rewrite->stored.count > 0 ? rewrite->stored : rewrite->replacements).items[0]->anchor;
	size_t memory_limit = maintenance_memory_limit() / 2;
	DataWriter *writer =
		data_writer_create(maker, (BucketTarget){.partition = old->partition,
												 .bucket = (int) old->bucket,
												 .total_buckets = (int) old->total_buckets,
												 .level = (int) rewrite->level,
												 .source = SOURCE_COMPACT,
												 .name_prefix = data_file_prefix(schema),
												 .memory_limit = memory_limit,
												 .is_compaction = true});
	MemoryContext context = context_create("Paimon old files");
	MemoryContext caller = MemoryContextSwitchTo(context);
	ScanCounters counters = {0};
	ScanSpec spec = {view_without_engine(view), record_columns(schema), filter_junction(FILTER_AND),
					 &counters, .keeps_retractions = true};
	Spool *spool = spool_create(spec.columns, memory_limit);

	write_around(writer, open_records(&spec, rewrite, spool), schema->sort_keys, rewrite->staying);
	spool_close(spool);
	MemoryContextSwitchTo(caller);
	MemoryContextDelete(context);
	return data_writer_finish(writer);
}

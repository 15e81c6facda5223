#include "read/plan/section.h"

#include "base/settings.h"
#include "table/value/binary_row.h"

typedef struct KeyRange
{
	Segment *segment;
	const Value *min;
	const Value *max;
} KeyRange;

typedef struct Run
{
	int64 level;
	const Value *max_key;
	int64 min_sequence;
	int64 max_sequence;
} Run;

typedef ArrayOf(Run) RunArray;

static int
by_min_key(const void *a, const void *b, void *keys)
{
	return values_compare(*(FieldArray *) keys, ((const KeyRange *) a)->min,
						  ((const KeyRange *) b)->min);
}

/*
 * With deletion vectors, compaction marks a key's older record as deleted when a newer one leaves
 * level 0. Such files can be read without a merge, as in Java's MergeTreeSplitGenerator. Files from
 * before the option was switched on have no such marks.
 */
static bool
old_records_are_deleted(const ScanSpec *spec, const KeyRange *ranges, int count)
{
	if (!spec->view->schema->deletion_vectors || spec->for_rewrite)
		return false;
	for (int i = 0; i < count; i++)
	{
		const DataFile *file = &ranges[i].segment->anchor->file;

		if (file->level == 0 || file->retraction_count != 0 ||
			!table_schema(spec->view->table, file->schema_id)->deletion_vectors)
			return false;
	}
	return true;
}

/*
 * Appends the file to the first run of its level that ends before it, or else starts a run. No run
 * before that number can take it.
 */
static void
assign_run(FieldArray keys, RunArray *runs, const KeyRange *range, int number)
{
	const DataFile *file = &range->segment->anchor->file;
	Run *run;

	while (number < runs->count &&
		   (runs->items[number].level != file->level ||
			values_compare(keys, runs->items[number].max_key, range->min) >= 0))
		number++;
	if (number == runs->count)
		array_push(*runs, (Run){.level = file->level,
								.min_sequence = PG_INT64_MAX,
								.max_sequence = PG_INT64_MIN});
	run = &runs->items[number];
	run->max_key = range->max;
	run->min_sequence = Min(run->min_sequence, file->min_sequence);
	run->max_sequence = Max(run->max_sequence, file->max_sequence);
	range->segment->run = number;
}

/* Many changes of one key make a run each, and each need not try those of all the others. */
static int
first_run_to_try(FieldArray keys, const KeyRange *previous, const KeyRange *range)
{
	return previous->segment->anchor->file.level == range->segment->anchor->file.level &&
				   values_compare(keys, previous->min, range->min) == 0
			   ? previous->segment->run
			   : 0;
}

static bool
sequences_are_disjoint(RunArray runs, int number)
{
	const Run *run = &runs.items[number];

	for (int i = 0; i < runs.count; i++)
		if (i != number && runs.items[i].min_sequence <= run->max_sequence &&
			runs.items[i].max_sequence >= run->min_sequence)
			return false;
	return true;
}

static void
plan_section(const ScanSpec *spec, const KeyRange *ranges, int count, SplitArray *splits)
{
	FieldArray keys = spec->view->schema->sort_keys;
	bool shows_sequences = fields_find(spec->columns, sequence_number_field.id) >= 0;
	RunArray runs = {0};
	Split *split;

	if (settings.merge_skipping && (count == 1 || old_records_are_deleted(spec, ranges, count)))
	{
		for (int i = 0; i < count; i++)
			array_push(*splits, split_of_segment(ranges[i].segment));
		return;
	}

	split = split_of_segment(ranges[0].segment);
	for (int i = 0; i < count; i++)
	{
		CHECK_FOR_INTERRUPTS();
		Assert(i == 0 || values_compare(keys, ranges[i - 1].min, ranges[i].min) <= 0);
		assign_run(keys, &runs, &ranges[i],
				   i > 0 ? first_run_to_try(keys, &ranges[i - 1], &ranges[i]) : 0);
		if (i > 0)
			array_push(split->segments, ranges[i].segment);
	}
	array_each(segment, split->segments)
		segment->ranked_by_file = settings.merge_skipping && !shows_sequences &&
								  sequences_are_disjoint(runs, segment->run);
	split->run_count = runs.count;
	array_push(*splits, split);
}

void
plan_sections(const ScanSpec *spec, SegmentArray bucket, SplitArray *splits)
{
	FieldArray keys = spec->view->schema->sort_keys;
	ArrayOf(KeyRange) ranges = {0};

	array_each(segment, bucket)
	{
		const ManifestEntry *entry = segment->anchor;

		array_push(
			ranges,
			(KeyRange){segment,
					   binary_row_values(entry->file.min_key, keys, entry->provenance.origin),
					   binary_row_values(entry->file.max_key, keys, entry->provenance.origin)});
	}
	array_sort(ranges, by_min_key, &keys);

	/* With enable_merge_skipping off, the whole bucket is one section. */
	for (int start = 0, end; start < ranges.count; start = end)
	{
		const Value *section_max = ranges.items[start].max;

		for (end = start + 1;
			 end < ranges.count && (!settings.merge_skipping ||
									values_compare(keys, ranges.items[end].min, section_max) <= 0);
			 end++)
			if (values_compare(keys, ranges.items[end].max, section_max) > 0)
				section_max = ranges.items[end].max;
		plan_section(spec, ranges.items + start, end - start, splits);
	}
}

#include "write/sort/staged_merge.h"

#include "read/scan.h"
#include "write/sort/sort.h"

/* Each open column holds a decompressed page, and perhaps a dictionary. */
#define MAX_OPEN_COLUMNS 128
#define MIN_RUNS_AT_ONCE 8

int
runs_at_once(const ScanSpec *spec)
{
	return Max(MAX_OPEN_COLUMNS / spec->columns.count, MIN_RUNS_AT_ONCE);
}

/* An engine that folds records can come to another row if it meets them in groups. */
bool
should_merge_in_stages(const ScanSpec *spec, const Split *split)
{
	MergeEngine engine = spec->view->schema->engine;

	return split->run_count > runs_at_once(spec) &&
		   (engine == ENGINE_DEDUPLICATE || engine == ENGINE_FIRST_ROW);
}

/*
 * After a compaction by lookup, a record above level 0 already contains those of the levels below
 * it. The merge must see these runs together to leave the older ones out, so all are in the first
 * group.
 */
static SplitArray
group_runs(const Split *split, int group_size)
{
	SegmentArray *runs = palloc0(split->run_count * sizeof(SegmentArray));
	SplitArray groups = {0};

	array_each(segment, split->segments)
		array_push(runs[segment->run], segment);
	for (int i = 0; i < split->run_count; i++)
	{
		bool is_compacted = runs[i].items[0]->anchor->file.level > 0;
		Split *group;

		if (groups.count == 0 || (!is_compacted && array_last(groups)->run_count >= group_size))
			array_push(groups, palloc0(sizeof(Split)));
		group = is_compacted ? groups.items[0] : array_last(groups);
		array_each(segment, runs[i])
		{
			Segment *copy = memcpy(palloc(sizeof(Segment)), segment, sizeof(Segment));

			copy->run = group->run_count;
			array_push(group->segments, copy);
		}
		group->run_count++;
		group->end_row = group->segments.items[0]->anchor->file.row_count;
	}
	return groups;
}

static void
spool_group(const ScanSpec *spec, Split *group, SpoolRun *run)
{
	MemoryContext context = context_create("Paimon merge stage");
	MemoryContext caller = MemoryContextSwitchTo(context);
	ScanSpec partial = *spec;
	BatchSource *records;

	partial.keeps_retractions = true;
	records = scan_splits(&partial, (SplitArray){&group, 1, 1});
	MemoryContextSwitchTo(caller);
	for (Batch *batch; (batch = records->next(records)) != NULL;)
		spool_append_batch(run, batch);
	MemoryContextDelete(context);
}

BatchSource *
merge_in_stages(const ScanSpec *spec, const Split *split, Spool *spool)
{
	const MergeRules *rules = merge_rules_create(spec->view->schema, spec->columns);
	SplitArray groups = group_runs(split, runs_at_once(spec));
	SpoolRunArray runs = {0};

	array_each(group, groups)
	{
		array_push(runs, spool_start_run(spool));
		spool_group(spec, group, array_last(runs));
	}
	return merge_spooled_runs(rules, runs, spool,
							  without_retractions(filter_junction(FILTER_AND), rules->kind));
}

#include "action/lift/lift_plan.h"

#include "action/record_expiry.h"
#include "base/settings.h"
#include "read/plan/plan.h"
#include "table/schema/options.h"
#include "write/file/bucket_target.h"

typedef struct Level
{
	int64 number;
	EntryArray files;
	double bytes;
} Level;

typedef ArrayOf(Level) LevelArray;

typedef struct LiftPlanner
{
	ScanSpec spec;
	const TableSchema *schema;
	const PartitionState *bucket;
	int64 sequence_cap;
	Filter *unexpired;
	LiftPlan plan;
} LiftPlanner;

int64
first_settled_level(const TableSchema *schema)
{
	return option_is(schema, OPTION_CHANGELOG_PRODUCER, "full-compaction") ? top_level(schema) : 1;
}

static int
by_level(const void *a, const void *b, void *unused)
{
	return THREE_WAY((*(const ManifestEntry *const *) a)->file.level,
					 (*(const ManifestEntry *const *) b)->file.level);
}

/* Those that have files, the lowest first. */
static LevelArray
find_levels(const PartitionState *bucket)
{
	EntryArray files = {0};
	LevelArray levels = {0};

	array_push_all(files, bucket->files);
	array_sort(files, by_level, NULL);
	array_each(entry, files)
	{
		if (levels.count == 0 || array_last(levels).number != entry->file.level)
			array_push(levels, (Level){entry->file.level});
		array_push(array_last(levels).files, entry);
		array_last(levels).bytes += (double) entry->file.size;
	}
	if (levels.count == 0)
		elog(ERROR, "a bucket to be lifted has no file");
	return levels;
}

/* Has the bucket many sorted runs, and far more bytes in the newer ones than in the oldest? */
static bool
is_too_amplified(const TableSchema *schema, LevelArray levels)
{
	int64 runs = 0;
	double bytes = 0;

	for (int i = 0; i < levels.count - 1; i++)
	{
		runs += levels.items[i].number == 0 ? levels.items[i].files.count : 1;
		bytes += levels.items[i].bytes;
	}
	return runs + 1 >= option_integer(schema, OPTION_NUM_SORTED_RUN_COMPACTION_TRIGGER) &&
		   bytes * 100 > array_last(levels).bytes *
							 (double) option_integer(
								 schema, OPTION_COMPACTION_MAX_SIZE_AMPLIFICATION_PERCENT);
}

/*
 * As Java's UniversalCompaction: levels 0 and 1, and then each that is not larger than those before
 * it together. So the output always finds a free level, and a bucket never has more runs than
 * levels.
 */
static int
count_input_levels(const TableSchema *schema, LevelArray levels, LiftGoal goal)
{
	double ratio = 1 + (double) option_integer(schema, OPTION_COMPACTION_SIZE_RATIO) / 100;
	double bytes = 0;
	int count = 0;

	if (goal == LIFT_ALL_LEVELS || (goal == LIFT_LEVEL_ZERO && is_too_amplified(schema, levels)))
		return levels.count;
	for (; count < levels.count; bytes += levels.items[count++].bytes)
	{
		const Level *next = &levels.items[count];

		if (goal == LIFT_ONLY_LOGS ? next->number >= first_settled_level(schema)
								   : next->number > 1 && next->bytes > bytes * ratio)
			break;
	}
	return count;
}

static SplitArray
find_sections(const LiftPlanner *planner, EntryArray files)
{
	PartitionState part = *planner->bucket;
	SplitArray sections = {0};

	part.files = files;
	plan_partition(&planner->spec, &part, &sections);
	return sections;
}

static SegmentArray
files_by_key(const LiftPlanner *planner, const Level *level)
{
	SplitArray sections = find_sections(planner, level->files);
	SegmentArray segments = {0};

	array_each(section, sections)
	{
		if (section->run_count > 1)
			fail_damaged(level->files.items[0]->provenance.origin,
						 "files of level " INT64_FORMAT " have overlapping keys", level->number);
		array_push_all(segments, section->segments);
	}
	return segments;
}

/* Is "after" sure to be the new record itself, whatever the lookup finds? */
static bool
new_records_stand(const LiftPlanner *planner)
{
	const TableSchema *schema = planner->schema;
	bool has_older = planner->plan.higher_levels.count > 0;

	if (schema->engine == ENGINE_DEDUPLICATE)
		return !has_older || !option_is_set(schema, OPTION_SEQUENCE_FIELD);
	return !has_older && (schema->engine == ENGINE_FIRST_ROW || !compacts_by_lookup(schema));
}

static bool
can_move(const LiftPlanner *planner, const Split *section)
{
	const DataFile *file = &split_first_anchor(section)->file;

	if (!settings.merge_skipping || section->segments.count > 1 ||
		file->max_sequence > planner->sequence_cap ||
		(file->level == 0 && !new_records_stand(planner)))
		return false;
	if (!planner->plan.drops_retractions)
		return file->retraction_count == 0 ||
			   !option_boolean(planner->schema, OPTION_IGNORE_DELETE);
	return file->retraction_count == 0 &&
		   find_expired_records(planner->spec.view, planner->unexpired, section) != EXPIRED_SOME;
}

static void
close_pack(LiftPlanner *planner, SplitArray *sections)
{
	bool moves = sections->count == 1 && can_move(planner, sections->items[0]);

	if (sections->count > 0)
		array_push(planner->plan.packs, (LiftPack){moves ? PACK_MOVED : PACK_REWRITTEN, *sections});
	*sections = (SplitArray){0};
}

/*
 * As Java's MergeTreeCompactTask: a large file that overlaps no other is only moved. It ends the
 * pack before it, or the new files' keys would reach around it.
 */
static void
pack_sections(LiftPlanner *planner, SplitArray sections)
{
	SplitArray open = {0};

	array_each(section, sections)
	{
		bool stands_alone =
			!data_file_is_small(planner->schema, split_first_anchor(section)->file.size) &&
			can_move(planner, section);

		CHECK_FOR_INTERRUPTS();
		if (stands_alone)
			close_pack(planner, &open);
		array_push(open, section);
		if (stands_alone)
			close_pack(planner, &open);
	}
	close_pack(planner, &open);
}

LiftPlan
plan_lift(const ScanSpec *spec, const PartitionState *bucket, LiftGoal goal, int64 sequence_cap,
		  Filter *unexpired)
{
	const TableSchema *schema = spec->view->schema;
	LiftPlanner planner = {*spec, schema, bucket, sequence_cap, unexpired};
	LiftPlan *plan = &planner.plan;
	LevelArray levels = find_levels(bucket);
	int input_count = count_input_levels(schema, levels, goal);
	bool takes_all = input_count == levels.count;
	EntryArray input = {0};

	if (input_count == 0)
		elog(ERROR, "a bucket to be lifted has no new file");
	planner.spec.for_rewrite = true;
	plan->last_input_level = levels.items[input_count - 1].number;
	plan->output_level = takes_all || goal == LIFT_ONLY_LOGS
							 ? Max(top_level(schema), array_last(levels).number)
							 : levels.items[input_count].number - 1;
	plan->drops_retractions = takes_all || schema->deletion_vectors;
	for (int i = 0; i < input_count; i++)
		array_push_all(input, levels.items[i].files);
	for (int i = input_count; i < levels.count; i++)
		array_push(plan->higher_levels, files_by_key(&planner, &levels.items[i]));

	if (goal == LIFT_ONLY_LOGS)
		array_push(plan->packs, (LiftPack){PACK_LOGGED, find_sections(&planner, input)});
	else
		pack_sections(&planner, find_sections(&planner, input));
	return *plan;
}

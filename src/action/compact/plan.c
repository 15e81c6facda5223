/* Chooses the files to rewrite, and packs them into rewrites of about one file's size. */
#include "action/compact/compact.h"

#include "action/postpone/fold.h"
#include "action/record_expiry.h"
#include "read/plan/plan.h"
#include "table/manifest/file_stats.h"
#include "table/schema/options.h"
#include "write/file/data_writer.h"
#include "write/router/postponed_router.h"

typedef struct Chooser
{
	const TableView *view;
	CompactionGoal goal;
	int64 target_size;
	Filter *unexpired;
	PartitionCompaction *result;
} Chooser;

/* Splits that are to be rewritten together. */
typedef struct Pack
{
	SplitArray splits;
	int64 bytes;
	int64 rows;
	bool must_rewrite; /* even if it is a single split */
} Pack;

static bool
has_dead_rows(const TableSchema *schema, const Split *split)
{
	return split->segments.count > 1 || split->segments.items[0]->deletion_vector.index != NULL ||
		   (schema_has_primary_key(schema) &&
			split_first_anchor(split)->file.retraction_count != 0);
}

static Pack
measure_split(const Chooser *chooser, const Split *split)
{
	const TableSchema *schema = chooser->view->schema;
	bool folds_columns = keeps_dead_rows(schema, chooser->goal);
	Pack pack = {.rows = split_row_count(split)};
	int file_count = 0;

	array_each(segment, split->segments)
		array_each(entry, segment->files)
			if (!folds_columns || file_is_normal(&entry->file))
			{
				pack.bytes += entry->file.size;
				file_count++;
			}
	pack.must_rewrite = folds_columns ? file_count > 1 : has_dead_rows(schema, split);
	pack.must_rewrite |= chooser->goal == GOAL_FEWER_FILES &&
						 option_boolean(schema, OPTION_COMPACTION_FORCE_REWRITE_ALL_FILES);
	pack.must_rewrite |=
		find_expired_records(chooser->view, chooser->unexpired, split) == EXPIRED_SOME;
	return pack;
}

static void
pack_add(Pack *pack, Split *split, Pack measure)
{
	array_push(pack->splits, split);
	pack->bytes += measure.bytes;
	pack->rows += measure.rows;
	pack->must_rewrite |= measure.must_rewrite;
}

static void
leave_file(const Chooser *chooser, const ManifestEntry *entry)
{
	if (schema_has_primary_key(chooser->view->schema) &&
		entry->file.level != chooser->result->top_level)
		array_push(chooser->result->promoted, entry);
}

static void
close_pack(const Chooser *chooser, Pack *pack)
{
	if (pack->must_rewrite || pack->splits.count > 1)
	{
		Rewrite *rewrite = palloc0(sizeof(Rewrite));

		rewrite->splits = pack->splits;
		rewrite->level = schema_has_primary_key(chooser->view->schema)
							 ? chooser->result->top_level
							 : split_first_anchor(pack->splits.items[0])->file.level;
		array_push(chooser->result->rewrites, rewrite);
	}
	else if (pack->splits.count == 1)
		leave_file(chooser, split_first_anchor(pack->splits.items[0]));
	*pack = (Pack){0};
}

/*
 * The bucket becomes one sorted run at the top level, as after Java's full compaction
 * (MergeTreeCompactTask). A large file that overlaps no other is only moved there. It ends the pack
 * before it, or the new files' keys would reach around it.
 */
static void
plan_keyed_bucket(const Chooser *chooser, SplitArray sections)
{
	bool is_due = chooser->goal == GOAL_FEWER_FILES;
	Pack pack = {0};

	array_each(section, sections)
		is_due |= has_dead_rows(chooser->view->schema, section);
	if (!is_due)
		return;
	array_each(section, sections)
	{
		Pack measure = measure_split(chooser, section);

		if (measure.must_rewrite || data_file_is_small(chooser->view->schema, measure.bytes))
			pack_add(&pack, section, measure);
		else
		{
			close_pack(chooser, &pack);
			leave_file(chooser, split_first_anchor(section));
		}
	}
	close_pack(chooser, &pack);
}

/* A dropped column counts too: its blob files stay, and Java goes on checking their row ids. */
static FieldArray
fields_with_blob_files(Table *table, const Segment *group)
{
	FieldArray fields = {0};

	array_each(entry, group->files)
	{
		const TableSchema *schema = table_schema(table, entry->file.schema_id);

		if (file_is_blob(&entry->file))
			array_each(field, schema->fields)
				if (file_field(table, entry, field->id) != NULL)
					fields_include(&fields, field);
	}
	return fields;
}

/*
 * Can two groups of Data Evolution files become one? Their row ids must be adjacent. And Java
 * expects a column's blob files to cover all rows of a group or none (DataEvolutionSplitRead).
 */
static bool
can_share_row_ids(const TableView *view, const Segment *first, const Segment *second)
{
	const DataFile *file = &first->anchor->file;
	FieldArray first_blobs = fields_with_blob_files(view->table, first);
	FieldArray second_blobs = fields_with_blob_files(view->table, second);

	array_each(field, first_blobs)
		if (fields_find(second_blobs, field->id) < 0)
			return false;
	return first_blobs.count == second_blobs.count &&
		   end_row_id(file) == second->anchor->file.first_row_id;
}

/*
 * An append table's files are above level 0 if Java has clustered them by some columns
 * (IncrementalClusterManager), and joining them would undo that order.
 */
static bool
fits_pack(const Chooser *chooser, const Pack *pack, const Split *split, Pack measure)
{
	const Segment *last = array_last(pack->splits)->segments.items[0];

	return pack->bytes + measure.bytes <= chooser->target_size &&
		   pack->rows + measure.rows <= PG_INT32_MAX && last->anchor->file.level == 0 &&
		   split_first_anchor(split)->file.level == 0 &&
		   (!keeps_dead_rows(chooser->view->schema, chooser->goal) ||
			can_share_row_ids(chooser->view, last, split->segments.items[0]));
}

static void
plan_append_bucket(const Chooser *chooser, SplitArray splits)
{
	bool keeps_order = chooser->view->schema->bucket_mode != BUCKETS_UNAWARE;
	Pack pack = {0};

	array_each(split, splits)
	{
		Pack measure = measure_split(chooser, split);
		bool is_wanted =
			measure.must_rewrite || (chooser->goal == GOAL_FEWER_FILES &&
									 data_file_is_small(chooser->view->schema, measure.bytes));

		CHECK_FOR_INTERRUPTS();
		if (pack.splits.count > 0 &&
			(is_wanted ? !fits_pack(chooser, &pack, split, measure) : keeps_order))
			close_pack(chooser, &pack);
		if (is_wanted)
			pack_add(&pack, split, measure);
	}
	close_pack(chooser, &pack);
}

/*
 * One blob file can hold rows of several groups, which are then rewritten together or not at all.
 */
static int
end_of_linked_groups(SplitArray groups, int start)
{
	int64 reach = 0;
	int end = start;

	do
		array_each(entry, groups.items[end]->segments.items[0]->files)
			reach = Max(reach, end_row_id(&entry->file));
	while (++end < groups.count &&
		   split_first_anchor(groups.items[end])->file.first_row_id < reach);
	return end;
}

static void
plan_renumbering(const Chooser *chooser, SplitArray groups)
{
	Pack pack = {0};

	for (int start = 0, end; start < groups.count; start = end)
	{
		Pack linked = {0};

		CHECK_FOR_INTERRUPTS();
		end = end_of_linked_groups(groups, start);
		for (int i = start; i < end; i++)
			pack_add(&linked, groups.items[i], measure_split(chooser, groups.items[i]));
		if (!linked.must_rewrite)
			continue;
		if (pack.splits.count > 0 && !fits_pack(chooser, &pack, groups.items[start], linked))
			close_pack(chooser, &pack);
		array_each(group, linked.splits)
			pack_add(&pack, group, measure_split(chooser, group));
	}
	close_pack(chooser, &pack);
}

static void
plan_bucket(const Chooser *chooser, SplitArray splits)
{
	if (schema_has_primary_key(chooser->view->schema))
		plan_keyed_bucket(chooser, splits);
	else if (renumbers_rows(chooser->view->schema, chooser->goal))
		plan_renumbering(chooser, splits);
	else
		plan_append_bucket(chooser, splits);
}

static PartitionCompaction *
plan_one_partition(Chooser *chooser, const PartitionState *partition)
{
	const TableSchema *schema = chooser->view->schema;
	ScanCounters counters = {0};
	ScanSpec spec = {chooser->view, record_columns(schema), filter_junction(FILTER_AND), &counters,
					 .for_rewrite = true};
	PartitionCompaction *part = palloc0(sizeof(PartitionCompaction));
	SplitArray splits = {0};

	chooser->result = part;
	part->partition = partition;
	part->top_level = top_level(schema);
	array_each(entry, partition->files)
		part->top_level = Max(part->top_level, entry->file.level);
	plan_partition(&spec, partition, &splits);
	array_each(split, splits)
		part->row_count += split_row_count(split);

	for (int start = 0, end; start < splits.count; start = end)
	{
		int64 bucket = split_first_anchor(splits.items[start])->bucket;

		for (end = start + 1;
			 end < splits.count && split_first_anchor(splits.items[end])->bucket == bucket;)
			end++;
		plan_bucket(chooser, (SplitArray){splits.items + start, end - start, end - start});
	}
	return part;
}

static Chooser
chooser_for(const TableView *view, CompactionGoal goal)
{
	return (Chooser){view, goal, data_file_target_size(view->schema),
					 records_to_keep(view->schema, drops_expired_records(goal))};
}

Compaction *
plan_compaction(const TableView *view, PartitionArray partitions, CompactionGoal goal)
{
	Compaction *compaction = palloc(sizeof(Compaction));
	Chooser chooser = chooser_for(view, goal);

	*compaction = (Compaction){view, goal};
	array_each(partition, partitions)
	{
		PartitionCompaction *part = plan_one_partition(&chooser, partition);
		PartitionState pending = {.files = pending_files(view->schema, partition)};

		part->before = partition;
		part->rows_before = part->row_count + partition_record_count(&pending);
		part->has_pending_files = pending.files.count > 0;
		if (part->rewrites.count + part->promoted.count > 0 || part->has_pending_files)
			array_push(compaction->partitions, part);
	}
	return compaction;
}

void
plan_after_fold(const Compaction *compaction, PartitionCompaction *part,
				const PartitionChange *fold)
{
	Chooser chooser = chooser_for(compaction->view, compaction->goal);
	PartitionCompaction *anew = plan_one_partition(&chooser, partition_after_fold(fold));

	anew->before = part->before;
	anew->rows_before = part->rows_before;
	anew->fold = fold;
	*part = *anew;
}

static int64
count_rewritten_rows(const Compaction *compaction, const Rewrite *rewrite, bool has_run)
{
	Filter *unexpired =
		records_to_keep(compaction->view->schema, drops_expired_records(compaction->goal));
	int64 total = 0;

	array_each(entry, rewrite->written)
		if (file_is_normal(&entry->file))
			total += entry->file.row_count;
	for (int i = 0; !has_run && i < rewrite->splits.count; i++)
	{
		int64 rows = keeps_dead_rows(compaction->view->schema, compaction->goal)
						 ? split_row_count(rewrite->splits.items[i])
						 : split_live_row_count(compaction->view, rewrite->splits.items[i]);

		if (rows == UNKNOWN_COUNT || find_expired_records(compaction->view, unexpired,
														  rewrite->splits.items[i]) != EXPIRED_NONE)
			return UNKNOWN_COUNT;
		total += rows;
	}
	return total;
}

int64
count_compacted_rows(const Compaction *compaction, const PartitionCompaction *part)
{
	int64 total = part->row_count;

	if (part->has_pending_files)
		return UNKNOWN_COUNT;
	array_each(rewrite, part->rewrites)
	{
		int64 rows = count_rewritten_rows(compaction, rewrite, part->change != NULL);

		if (rows == UNKNOWN_COUNT)
			return UNKNOWN_COUNT;
		total += rows;
		array_each(split, rewrite->splits)
			total -= split_row_count(split);
	}
	return total;
}

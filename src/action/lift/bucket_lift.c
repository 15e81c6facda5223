#include "action/lift/bucket_lift.h"

#include "action/lift/changelog.h"
#include "action/lift/key_walk.h"
#include "action/lift/level_search.h"
#include "action/record_expiry.h"
#include "table/schema/options.h"
#include "table/value/binary_row.h"
#include "write/file/data_writer.h"
#include "write/file/row_buffer.h"

typedef struct SearchedLevel
{
	LevelSearch *search;
	const Segment *marked; /* the last file in which a key was found */
	Bitmap *marks;
} SearchedLevel;

typedef struct Lifter
{
	MemoryContext context;
	const BucketLift *lift;
	const TableSchema *schema;
	ScanCounters counters;
	ScanSpec spec;
	const MergeRules *rules;
	LiftPlan plan;
	int64 settled_level;
	bool looks_up; /* it is a lookup table */

	Filter *unexpired;
	IntegerArray time_columns; /* that it reads; none if records do not expire */
	ColumnStats *times;

	ArrayOf(SearchedLevel *) levels;
	Changelog *changelog; /* or NULL */
	Map *marks;			  /* a Bitmap of positions, by the file's name */

	/* Of the current pack. */
	PackFate fate;
	DataWriter *writer;
	RowBuffer *rows;

	/* Of the current key. */
	MemoryContext key_context;
	ArrayOf(const Value *) candidates;
	Value *after;
} Lifter;

/* What a key was before its new records. */
typedef struct Before
{
	bool exists;
	const Value *values; /* NULL if it does not, or if they do not matter */
	int64 level;
	bool stays; /* in a file that is not lifted */
} Before;

static bool
has_expired(const Lifter *lifter, const Value *record)
{
	if (lifter->time_columns.count == 0 || record == NULL)
		return false;
	array_each(column, lifter->time_columns)
		lifter->times[column] = stats_of_constant(record[column]);
	return !filter_may_match(lifter->unexpired, lifter->times);
}

static void
mark_as_deleted(const Lifter *lifter, SearchedLevel *level, const FoundRecord *found)
{
	if (found->segment != level->marked)
	{
		MemoryContext caller = MemoryContextSwitchTo(lifter->context);

		level->marked = found->segment;
		level->marks = bitmap_create();
		map_put(lifter->marks, bytes_of_string(found->segment->anchor->file.name), level->marks);
		MemoryContextSwitchTo(caller);
	}
	bitmap_add(level->marks, found->position);
}

/* The row is marked even if it goes on to win, since "after" is written either way. */
static Before
look_up(const Lifter *lifter, const Value *record)
{
	array_each(level, lifter->levels)
	{
		const FoundRecord *found = level_search_find(level->search, record);

		if (found == NULL || (lifter->fate == PACK_LOGGED && has_expired(lifter, found->values)))
			continue;
		if (lifter->schema->deletion_vectors && lifter->fate != PACK_LOGGED)
			mark_as_deleted(lifter, level, found);
		return (Before){true, found->values, found->segment->anchor->file.level, true};
	}
	return (Before){0};
}

/* Of two records with the same age, the one at the higher level is the older. */
static int
by_age(const void *a, const void *b, void *rules)
{
	const LeveledRecord *left = a;
	const LeveledRecord *right = b;
	int order = compare_record_ages(rules, left->values, right->values);

	return order != 0 ? order : THREE_WAY(right->level, left->level);
}

/*
 * Leaves "after" in the lifter, or returns false if the engine ignores all records. Where levels
 * are cumulative, only the lowest above 0 counts. And a lookup passes even a lone new record
 * through the engine, which a merge does not (Java's LookupMergeFunction).
 */
static bool
apply_engine(Lifter *lifter, LeveledRecordArray records)
{
	const MergeRules *rules = lifter->rules;
	int64 lowest = PG_INT64_MAX;
	bool has_level_zero = false;

	if (records.count == 2 && by_age(records.items, records.items + 1, (void *) rules) > 0)
	{
		LeveledRecord newer = records.items[0];

		records.items[0] = records.items[1];
		records.items[1] = newer;
	}
	else if (records.count > 2)
		array_sort(records, by_age, (void *) rules);
	array_each(record, records)
	{
		has_level_zero |= record.level == 0;
		if (record.level > 0 && rules->levels_are_cumulative)
			lowest = Min(lowest, record.level);
	}
	lifter->candidates.count = 0;
	array_each(record, records)
		if (record.level <= lowest)
			array_push(lifter->candidates, record.values);

	if (engine_picks(rules) || !has_level_zero || !lifter->looks_up)
		return engine_fold(rules, lifter->candidates.items, lifter->candidates.count,
						   lifter->after);
	engine_apply(rules, lifter->candidates.items, lifter->candidates.count, lifter->after);
	return true;
}

/*
 * Java drops every expired record before it merges. That would lose a change of an expired row, a
 * DELETE too, though readers still see the row. So we let only untouched keys expire, and only
 * where that uncovers no older record.
 */
static void
write_after(const Lifter *lifter, bool has_new)
{
	const Value *after = lifter->after;

	if (lifter->fate != PACK_REWRITTEN ||
		(lifter->plan.drops_retractions && (is_retraction(after[lifter->rules->kind].integer) ||
											(!has_new && has_expired(lifter, after)))))
		return;
	if (row_buffer_add(lifter->rows, after))
		data_writer_append_buffer(lifter->writer, lifter->rows);
}

static void
drop_expired(const Lifter *lifter, LeveledRecordArray *records)
{
	int kept = 0;

	array_each(record, *records)
		if (!has_expired(lifter, record.values))
			records->items[kept++] = record;
	records->count = kept;
}

static void
lift_key(Lifter *lifter, LeveledRecordArray *records)
{
	Value *sequence = &lifter->after[lifter->rules->sequence];
	Before before = {0};
	bool has_new = false;

	if (lifter->fate == PACK_LOGGED)
		drop_expired(lifter, records);
	if (records->count == 0)
		return;
	array_each(record, *records)
	{
		if (record.level < lifter->settled_level)
			has_new = true;
		else if (!before.exists || record.level < before.level)
			before = (Before){true, record.values, record.level};
	}
	if (has_new && !before.exists)
		before = look_up(lifter, records->items[0].values);

	/* A first row is never replaced (FirstRowMergeFunctionWrapper). */
	if (before.exists && lifter->schema->engine == ENGINE_FIRST_ROW)
	{
		if (before.stays)
			return;
		records->items[0] = (LeveledRecord){before.values, before.level};
		records->count = 1;
		has_new = false;
	}
	else if (before.stays && before.values != NULL && lifter->fate != PACK_MOVED)
		array_push(*records, (LeveledRecord){before.values, before.level});

	if (!apply_engine(lifter, *records))
		return;
	sequence->integer = Min(sequence->integer, lifter->lift->sequence_cap);
	if (has_new && lifter->changelog != NULL)
		changelog_add(lifter->changelog, before.values, lifter->after);
	write_after(lifter, has_new);
}

static void
lift_section(Lifter *lifter, const Split *section)
{
	MemoryContext context = context_create("Paimon lifted files");
	MemoryContext caller = MemoryContextSwitchTo(context);
	KeyWalk *walk =
		key_walk_open(&lifter->spec, lifter->rules, section, lifter->lift->memory_limit / 4);

	MemoryContextSwitchTo(lifter->key_context);
	for (LeveledRecordArray *records; (records = key_walk_next(walk)) != NULL;)
	{
		lift_key(lifter, records);
		if (!engine_picks(lifter->rules))
			MemoryContextReset(lifter->key_context);
	}
	MemoryContextSwitchTo(caller);
	MemoryContextDelete(context);
}

static BucketTarget
choose_target(const Lifter *lifter)
{
	const ManifestEntry *any = lifter->lift->bucket->files.items[0];

	return (BucketTarget){.partition = any->partition,
						  .bucket = (int) any->bucket,
						  .total_buckets = (int) any->total_buckets,
						  .level = (int) lifter->plan.output_level,
						  .source = SOURCE_COMPACT,
						  .name_prefix = data_file_prefix(lifter->schema),
						  .memory_limit = lifter->lift->memory_limit / 2,
						  .other_writers = 1,
						  .is_compaction = true};
}

static void
rewrite_pack(Lifter *lifter, const LiftPack *pack, EntryArray *written)
{
	lifter->writer = data_writer_create(lifter->lift->makers[SERIES_DATA], choose_target(lifter));
	array_each(section, pack->sections)
		lift_section(lifter, section);
	data_writer_append_buffer(lifter->writer, lifter->rows);
	array_push_all(*written, data_writer_finish(lifter->writer));
}

/* A file that moves is read only to log its keys, or to mark their older rows. */
static bool
must_read(const Lifter *lifter, const Split *section)
{
	return split_first_anchor(section)->file.level < lifter->settled_level &&
		   (lifter->changelog != NULL ||
			(lifter->schema->deletion_vectors && lifter->levels.count > 0));
}

/* Returns the files that move, by name. */
static Map *
lift_packs(Lifter *lifter, EntryArray *written)
{
	Map *moved = map_create();

	array_each(pack, lifter->plan.packs)
	{
		lifter->fate = pack.fate;
		if (pack.fate == PACK_REWRITTEN)
		{
			rewrite_pack(lifter, &pack, written);
			continue;
		}
		array_each(section, pack.sections)
		{
			const ManifestEntry *entry = split_first_anchor(section);

			if (pack.fate == PACK_MOVED)
				map_put(moved, bytes_of_string(entry->file.name), entry);
			if (must_read(lifter, section))
				lift_section(lifter, section);
		}
	}
	return moved;
}

static FileFate
fate_of(const Lifter *lifter, const DataFile *file, Map *moved)
{
	if (lifter->lift->goal == LIFT_ONLY_LOGS || file->level > lifter->plan.last_input_level)
		return FILE_STAYS;
	if (map_get(moved, bytes_of_string(file->name)) == NULL)
		return FILE_GOES;
	return file->level == lifter->plan.output_level ? FILE_STAYS : FILE_MOVES;
}

static void
carry_deletion_vector(const Lifter *lifter, const DataFile *file, const DeletionVectorPlace *old,
					  DeletionVectorWriter *writer)
{
	const TableView *view = lifter->lift->view;
	Bitmap *marks = map_get(lifter->marks, bytes_of_string(file->name));
	MemoryContext caller = MemoryContextSwitchTo(lifter->key_context);

	if (marks != NULL && old != NULL)
		bitmap_unite(marks, deletion_vector_read(view->table, view->schema, *old, file->row_count));
	if (marks != NULL)
		deletion_vector_writer_add(writer, file->name, marks);
	else if (old != NULL)
		deletion_vector_writer_add(
			writer, file->name,
			deletion_vector_read(view->table, view->schema, *old, file->row_count));
	MemoryContextSwitchTo(caller);
	MemoryContextReset(lifter->key_context);
}

/* The bucket's one index file is written anew, without the vectors of the files that go. */
static void
write_deletion_vectors(const Lifter *lifter, LiftResult *result)
{
	const PartitionState *bucket = lifter->lift->bucket;
	Map *places = partition_deletion_vectors(bucket);
	DeletionVectorWriter *writer;

	for (int i = 0; i < bucket->files.count; i++)
	{
		Bytes name = bytes_of_string(bucket->files.items[i]->file.name);

		result->replaces_vectors |=
			map_get(result->fates.items[i] == FILE_GOES ? places : lifter->marks, name) != NULL;
	}
	if (!result->replaces_vectors)
		return;
	writer = deletion_vector_writer_create(lifter->lift->makers[SERIES_INDEX], bucket->row,
										   bucket->files.items[0]->bucket, &result->vectors);
	for (int i = 0; i < bucket->files.count; i++)
	{
		const DataFile *file = &bucket->files.items[i]->file;

		if (result->fates.items[i] != FILE_GOES)
			carry_deletion_vector(lifter, file, map_get(places, bytes_of_string(file->name)),
								  writer);
	}
	deletion_vector_writer_finish(writer);
}

static const Value *
last_new_key(const Lifter *lifter)
{
	FieldArray keys = lifter->schema->sort_keys;
	const Value *last = NULL;

	array_each(entry, lifter->lift->bucket->files)
	{
		const Value *key;

		if (entry->file.level >= lifter->settled_level || entry->file.row_count == 0)
			continue;
		key = binary_row_values(entry->file.max_key, keys, entry->provenance.origin);
		if (last == NULL || values_compare(keys, key, last) > 0)
			last = key;
	}
	return last;
}

/* Where the newest record simply wins, an older one matters only to the changelog. */
static bool
needs_old_values(const Lifter *lifter)
{
	const MergeRules *rules = lifter->rules;

	if (lifter->schema->engine == ENGINE_FIRST_ROW)
		return lifter->lift->goal == LIFT_ONLY_LOGS && lifter->time_columns.count > 0;
	return lifter->changelog != NULL || lifter->schema->engine != ENGINE_DEDUPLICATE ||
		   rules->sequence_fields.count > 0 || rules->ignores_deletes;
}

static void
open_searches(Lifter *lifter)
{
	const Value *last_key = last_new_key(lifter);
	bool needs_values = needs_old_values(lifter);

	if (last_key == NULL || !(needs_values || lifter->schema->deletion_vectors ||
							  lifter->schema->engine == ENGINE_FIRST_ROW))
		return;
	array_each(files, lifter->plan.higher_levels)
	{
		SearchedLevel *level = palloc0(sizeof(SearchedLevel));

		level->search = level_search_create(&lifter->spec, files, last_key, needs_values);
		array_push(lifter->levels, level);
	}
}

static Lifter *
create_lifter(const BucketLift *lift)
{
	const TableSchema *schema = lift->view->schema;
	FieldArray columns = record_columns(schema);
	Lifter *lifter = palloc(sizeof(Lifter));

	*lifter = (Lifter){CurrentMemoryContext,
					   lift,
					   schema,
					   .spec = {lift->view, columns, filter_junction(FILTER_AND), &lifter->counters,
								.keeps_retractions = true},
					   .rules = merge_rules_create(schema, columns),
					   .settled_level = first_settled_level(schema),
					   .looks_up = compacts_by_lookup(schema),
					   .unexpired = records_to_keep(schema, lift->drops_expired),
					   .times = palloc(columns.count * sizeof(ColumnStats)),
					   .marks = map_create(),
					   .rows = row_buffer_create(columns),
					   .key_context = context_create("Paimon lifted key"),
					   .after = palloc(columns.count * sizeof(Value))};
	lifter->time_columns = filter_columns(lifter->unexpired);

	/* An array stays in the context of its first push. */
	array_push(lifter->candidates, NULL);
	lifter->plan =
		plan_lift(&lifter->spec, lift->bucket, lift->goal, lift->sequence_cap, lifter->unexpired);
	if (changelog_needs_compaction(schema))
		lifter->changelog = changelog_create(lift->makers[SERIES_CHANGELOG], choose_target(lifter));
	open_searches(lifter);
	return lifter;
}

LiftResult
lift_bucket(const BucketLift *lift)
{
	Lifter *lifter = create_lifter(lift);
	LiftResult result = {lifter->plan.output_level};
	Map *moved = lift_packs(lifter, &result.written);

	if (lifter->changelog != NULL)
		result.changelog = changelog_finish(lifter->changelog);
	array_each(entry, lift->bucket->files)
		array_push(result.fates, fate_of(lifter, &entry->file, moved));
	write_deletion_vectors(lifter, &result);
	return result;
}

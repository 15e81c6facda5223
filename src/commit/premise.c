#include "commit/premise.h"

#include "commit/column_premise.h"
#include "table/hash/bucket_map.h"
#include "table/jobs/hazard.h"
#include "table/manifest/deletion_vector.h"
#include "table/schema/options.h"

typedef struct Trial
{
	const TableView *base;
	const TableSchema *schema;
	const PartitionChange *change;
	const PartitionState *seen;
	const PartitionState *now;
} Trial;

/* What others have done to some files, in ascending order of harm. */
typedef enum Interference
{
	INTERFERENCE_NONE,
	INTERFERENCE_INSERTS,
	INTERFERENCE_OTHER
} Interference;

/* The files that are there now, and that the change leaves in place. */
static EntryArray
remaining_files(const Trial *trial)
{
	return trial->change->removed.count > 0
			   ? entries_without(trial->now->files, trial->change->removed)
			   : trial->now->files;
}

/* The files that lie in the same bucket as one of the others. */
static EntryArray
in_buckets_of(EntryArray files, EntryArray others)
{
	Map *buckets = map_create();
	EntryArray found = {0};

	array_each(entry, others)
		map_put(buckets, entry_bucket_key(entry), entry);
	array_each(entry, files)
		if (map_get(buckets, entry_bucket_key(entry)) != NULL)
			array_push(found, entry);
	return found;
}

static EntryArray
outside_postponed_bucket(EntryArray files)
{
	EntryArray found = {0};

	array_each(entry, files)
		if (entry->bucket != POSTPONED_BUCKET)
			array_push(found, entry);
	return found;
}

/* A reassignment of row ids (DataEvolutionRowIdReassigner) keeps a file's name, and changes it. */
static bool
are_all_live(EntryArray files, EntryArray live_files)
{
	Map *live = entries_by_identity(live_files);
	StringInfo identity = makeStringInfo();

	array_each(entry, files)
	{
		const ManifestEntry *found = map_get(live, entry_identity(entry, identity));

		if (found == NULL || found->file.first_row_id != entry->file.first_row_id)
			return false;
	}
	return true;
}

/* In Data Evolution, the file of a column update is new too, but it reuses old row ids. */
static bool
holds_new_rows(const TableView *base, const DataFile *file)
{
	return file->source != SOURCE_COMPACT &&
		   (!base->schema->data_evolution || base->snapshot == NULL ||
			file->first_row_id >= base->snapshot->next_row_id);
}

static Interference
compare_files(const Trial *trial, EntryArray seen, EntryArray now)
{
	EntryArray arrived = entries_without(now, seen);

	if (!are_all_live(seen, now))
		return INTERFERENCE_OTHER;
	array_each(entry, arrived)
		if (!holds_new_rows(trial->base, &entry->file))
			return INTERFERENCE_OTHER;
	return arrived.count > 0 ? INTERFERENCE_INSERTS : INTERFERENCE_NONE;
}

/* An index file never changes, so a new deletion vector is always in a file with a new name. */
static IndexEntryArray
arrived_indexes(const Trial *trial)
{
	return indexes_without(trial->now->indexes, trial->seen->indexes);
}

static bool
has_same_indexes(const Trial *trial)
{
	return trial->now->indexes.count == trial->seen->indexes.count &&
		   arrived_indexes(trial).count == 0;
}

static bool
keeps_bucket_count(const Trial *trial)
{
	int count = partition_bucket_count(&(PartitionState){.files = remaining_files(trial)});

	array_each(entry, trial->change->added)
		if (entry->total_buckets > 0 && count != NO_BUCKET_COUNT && count != entry->total_buckets)
			return false;
	return true;
}

/* Even a compaction counts: it may have merged a delete away, and left no trace of it. */
static bool
has_unchanged_buckets(const Trial *trial)
{
	return compare_files(trial, in_buckets_of(trial->seen->files, trial->change->added),
						 in_buckets_of(trial->now->files, trial->change->added)) ==
		   INTERFERENCE_NONE;
}

static bool
has_new_deletion_vector(const Trial *trial, EntryArray files)
{
	Map *arrived = partition_deletion_vectors(&(PartitionState){.indexes = arrived_indexes(trial)});

	array_each(entry, files)
		if (map_get(arrived, bytes_of_string(entry->file.name)) != NULL)
			return true;
	return false;
}

static EntryArray
above_level_zero(EntryArray files)
{
	EntryArray found = {0};

	array_each(entry, files)
		if (entry->file.level > 0)
			array_push(found, entry);
	return found;
}

/*
 * A bucket's sorted runs above level 0 depend on each other, and its deletion vectors share one
 * index file. So whoever rewrites a file of a bucket relies on all of those.
 */
static bool
has_same_upper_levels(const Trial *trial, EntryArray files)
{
	EntryArray seen = above_level_zero(in_buckets_of(trial->seen->files, files));
	EntryArray now = above_level_zero(in_buckets_of(trial->now->files, files));
	IndexEntryArray changed = arrived_indexes(trial);
	Map *marked = map_create();

	array_push_all(changed, indexes_without(trial->seen->indexes, trial->now->indexes));
	array_each(index, changed)
		if (strcmp(index->type, DELETION_VECTOR_INDEX) == 0)
			map_put(marked, bytes_of(&index->bucket, sizeof(index->bucket)), index);
	array_each(entry, files)
		if (map_get(marked, entry_bucket_key(entry)) != NULL)
			return false;
	return seen.count == now.count && are_all_live(seen, now);
}

static bool
are_unchanged(const Trial *trial, EntryArray files)
{
	EntryArray arrived = entries_without(trial->now->files, trial->seen->files);

	return are_all_live(files, trial->now->files) &&
		   indexes_without(trial->change->indexes_removed, trial->now->indexes).count == 0 &&
		   !has_new_deletion_vector(trial, files) &&
		   (!schema_has_primary_key(trial->schema) || has_same_upper_levels(trial, files)) &&
		   !(trial->schema->data_evolution && has_column_update(files, arrived));
}

static bool
has_unchanged_removed_files(const Trial *trial)
{
	return are_unchanged(trial, trial->change->removed);
}

static bool
has_unchanged_marked_files(const Trial *trial)
{
	Map *vectors =
		partition_deletion_vectors(&(PartitionState){.indexes = trial->change->indexes_added});
	EntryArray marked = {0};

	array_each(entry, trial->seen->files)
		if (map_get(vectors, bytes_of_string(entry->file.name)) != NULL)
			array_push(marked, entry);
	return are_unchanged(trial, marked);
}

static bool
has_unchanged_columns(const Trial *trial)
{
	return column_files_still_apply(trial->base, trial->change->revised, trial->seen->files,
									trial->now->files);
}

/* Such a row may live on in another partition, where it would lack the new values. */
static bool
keeps_updated_rows(const Trial *trial)
{
	const Bitmap *updated = trial->change->updated_rows;
	Map *vectors = partition_deletion_vectors(&(PartitionState){.indexes = arrived_indexes(trial)});
	MemoryContext scratch = context_create("Paimon deletion vector");

	array_each(entry, trial->now->files)
	{
		const DataFile *file = &entry->file;
		const DeletionVectorPlace *place = map_get(vectors, bytes_of_string(file->name));
		MemoryContext caller;
		Bitmap *both;

		if (place == NULL || updated == NULL || file->first_row_id < 0 ||
			bitmap_count_range(updated, file->first_row_id, file->row_count) == 0)
			continue;
		MemoryContextReset(scratch);
		caller = MemoryContextSwitchTo(scratch);
		both = bitmap_create();
		bitmap_add_slice(both, updated, file->first_row_id, file->row_count);
		bitmap_intersect(
			both, deletion_vector_read(trial->base->table, trial->schema, *place, file->row_count));
		MemoryContextSwitchTo(caller);
		if (bitmap_count(both) > 0)
			return false;
	}
	return true;
}

static bool
has_no_new_global_index(const Trial *trial)
{
	IndexEntryArray arrived = arrived_indexes(trial);

	array_each(index, arrived)
		if (index->global_index != NULL)
			return false;
	return true;
}

static bool
has_only_inserts(const Trial *trial)
{
	return has_same_indexes(trial) &&
		   compare_files(trial, trial->seen->files, trial->now->files) != INTERFERENCE_OTHER;
}

static bool
has_only_postponed_writes(const Trial *trial)
{
	return has_same_indexes(trial) &&
		   compare_files(trial, outside_postponed_bucket(trial->seen->files),
						 outside_postponed_bucket(trial->now->files)) == INTERFERENCE_NONE;
}

static bool
is_unchanged(const Trial *trial)
{
	return has_same_indexes(trial) &&
		   compare_files(trial, trial->seen->files, trial->now->files) == INTERFERENCE_NONE;
}

static bool
has_only_appends_in_buckets(const Trial *trial)
{
	EntryArray written = trial->change->written;

	return are_all_live(in_buckets_of(trial->seen->files, written), trial->now->files) &&
		   has_same_upper_levels(trial, written);
}

static bool
is_same_file(const IndexEntry *a, const IndexEntry *b)
{
	return a != NULL && b != NULL ? strcmp(a->name, b->name) == 0 : a == b;
}

/*
 * A job replaces a bucket's file at each checkpoint that brings a new key, and so does an
 * overwrite. Only the hashes tell them apart. A table's only bucket needs none: every key goes
 * there anyway.
 */
static bool
keeps_hashes(const Trial *trial)
{
	IndexEntryArray seen = partition_hash_files(trial->seen);
	IndexEntryArray now = partition_hash_files(trial->now);

	array_each(entry, trial->change->added)
	{
		const IndexEntry *before = hash_file_of(seen, entry->bucket);
		const IndexEntry *after = hash_file_of(now, entry->bucket);

		if (before == NULL || is_same_file(before, after) ||
			(entry->bucket == 0 && has_one_dynamic_bucket(trial->schema)))
			continue;
		if (after == NULL || !hash_file_includes(trial->base->table, trial->schema, after, before))
			return false;
		seen.items[entry->bucket] = NULL;
	}
	return true;
}

static bool
has_unchanged_hashes(const Trial *trial)
{
	IndexEntryArray seen = partition_hash_files(trial->seen);
	IndexEntryArray now = partition_hash_files(trial->now);

	for (int bucket = 0; bucket < Max(seen.count, now.count); bucket++)
		if (!is_same_file(hash_file_of(seen, bucket), hash_file_of(now, bucket)))
			return false;
	return true;
}

static const struct
{
	PremiseCondition condition;
	bool (*holds)(const Trial *trial);
} tests[] = {
	{PREMISE_BUCKET_COUNT, keeps_bucket_count},
	{PREMISE_BUCKETS_UNCHANGED, has_unchanged_buckets},
	{PREMISE_BUCKETS_ONLY_APPENDED, has_only_appends_in_buckets},
	{PREMISE_REMOVED_FILES_UNCHANGED, has_unchanged_removed_files},
	{PREMISE_NO_NEW_GLOBAL_INDEX, has_no_new_global_index},
	{PREMISE_ONLY_INSERTS, has_only_inserts},
	{PREMISE_ONLY_POSTPONED_WRITES, has_only_postponed_writes},
	{PREMISE_PARTITION_UNCHANGED, is_unchanged},
	{PREMISE_MARKED_FILES_UNCHANGED, has_unchanged_marked_files},
	{PREMISE_COLUMNS_UNCHANGED, has_unchanged_columns},
	{PREMISE_COLUMNS_UNCHANGED, keeps_updated_rows},
	{PREMISE_HASHES_UNCHANGED, has_unchanged_hashes},
	{PREMISE_HASHES_KEPT, keeps_hashes},
};

bool
premise_holds(const TableView *base, const PartitionChange *change, const PartitionState *now)
{
	MemoryContext scratch = context_create("Paimon conflict check");
	MemoryContext caller = MemoryContextSwitchTo(scratch);
	Trial trial = {base, base->schema, change, change->premise.seen, now};
	bool holds = true;

	Assert(trial.seen != NULL || (change->premise.conditions & CONDITIONS_ON_SEEN) == 0);
	for (size_t i = 0; i < lengthof(tests) && holds; i++)
		holds = (change->premise.conditions & tests[i].condition) == 0 || tests[i].holds(&trial);
	MemoryContextSwitchTo(caller);
	MemoryContextDelete(scratch);
	return holds;
}

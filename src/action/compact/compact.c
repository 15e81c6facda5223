/* Turns the files that a compaction has written into a change for each partition. */
#include "action/compact/compact.h"

#include "action/compact/task.h"
#include "action/lift/lift.h"
#include "action/postpone/fold.h"
#include "commit/row_ids.h"
#include "write/file/missing_indexes.h"

typedef struct Finisher
{
	const Compaction *compaction;
	const TableView *view;
	FileMaker *maker;
	RowIdCounter row_ids;
	bool renumbers_rows;
	MemoryContext scratch;

	/* Of the current partition. */
	PartitionChange *change;
	Map *replaced; /* its files, by name */
	DeletionVectorWriter *deletion_vectors;
} Finisher;

static void
note_replaced_files(const Finisher *finisher, const Rewrite *rewrite)
{
	bool leaves_blobs = keeps_dead_rows(finisher->view->schema, finisher->compaction->goal);

	array_each(split, rewrite->splits)
		array_each(segment, split->segments)
			array_each(entry, segment->files)
				if (!leaves_blobs || file_is_normal(&entry->file))
					map_put(finisher->replaced, bytes_of_string(entry->file.name), entry);
}

/* With row tracking, a file's sequence numbers are the snapshots that wrote its rows. */
static void
inherit_sequences(const Rewrite *rewrite, DataFile *file)
{
	file->min_sequence = PG_INT64_MAX;
	file->max_sequence = 0;
	array_each(split, rewrite->splits)
		array_each(entry, split->segments.items[0]->files)
			if (file_is_normal(&entry->file))
			{
				file->min_sequence = Min(file->min_sequence, entry->file.min_sequence);
				file->max_sequence = Max(file->max_sequence, entry->file.max_sequence);
			}
}

static const ManifestEntry *
stamp_new_file(Finisher *finisher, const Rewrite *rewrite, const ManifestEntry *written)
{
	const TableSchema *schema = finisher->view->schema;
	ManifestEntry *entry = entry_copy(written);
	DataFile *file = &entry->file;

	if (finisher->renumbers_rows)
	{
		/*
		 * The commit gives the final numbers. These let the transaction read the rows until then.
		 */
		file->min_sequence = file->max_sequence = view_snapshot_id(finisher->view) + 1;
		file->first_row_id = row_ids_take(&finisher->row_ids, file);
		array_push(finisher->change->provisional, entry);
		return entry;
	}
	file->source = SOURCE_COMPACT;
	if (schema->row_tracking)
		inherit_sequences(rewrite, file);
	if (schema->data_evolution)
		file->first_row_id = split_first_anchor(rewrite->splits.items[0])->file.first_row_id;
	return entry;
}

/*
 * The new file still holds the dead rows of those that it joins, so their deletion vectors are
 * joined too (DataEvolutionCompactDeletionVectorRewriter).
 */
static void
carry_deletion_vectors(const Finisher *finisher, const Rewrite *rewrite)
{
	const TableView *view = finisher->view;
	MemoryContext caller = MemoryContextSwitchTo(finisher->scratch);
	Bitmap *joined = bitmap_create();
	MemoryContext reading = context_create("Paimon deletion vector");
	int64 offset = 0;

	MemoryContextSwitchTo(reading);
	array_each(split, rewrite->splits)
	{
		DeletionVectorPlace place = split->segments.items[0]->deletion_vector;
		int64 rows = split_row_count(split);

		if (place.index != NULL)
			bitmap_add_slice(joined, deletion_vector_read(view->table, view->schema, place, rows),
							 -offset, offset + rows);
		offset += rows;
		MemoryContextReset(reading);
	}
	if (bitmap_count(joined) > 0)
		deletion_vector_writer_add(finisher->deletion_vectors, rewrite->written.items[0]->file.name,
								   joined);
	MemoryContextSwitchTo(caller);
	MemoryContextReset(finisher->scratch);
}

static bool
names_replaced_file(const Finisher *finisher, const DeletionVectorRange *range)
{
	return map_get(finisher->replaced, bytes_of_string(range->data_file)) != NULL;
}

static void
copy_remaining_deletion_vectors(const Finisher *finisher, const IndexEntry *index)
{
	const TableView *view = finisher->view;
	MemoryContext caller = MemoryContextSwitchTo(finisher->scratch);
	InputFile *file = NULL;

	array_each(range, index->ranges)
	{
		if (names_replaced_file(finisher, range))
			continue;
		if (file == NULL)
			file = input_open(view->table->catalog.storage,
							  index_file_origin(view->table, view->schema, index));
		deletion_vector_writer_copy(finisher->deletion_vectors, range,
									deletion_vector_read_record(file, range));
	}
	MemoryContextSwitchTo(caller);
	MemoryContextReset(finisher->scratch);
}

static void
settle_index(const Finisher *finisher, const IndexEntry *index)
{
	bool is_touched = false;

	array_each(range, index->ranges)
		is_touched |= names_replaced_file(finisher, range);

	/*
	 * An index file that names a replaced file goes. Without buckets it can hold the deletion
	 * vectors of files that stay, too. In a bucket, all files that have one are rewritten.
	 */
	if (is_touched && finisher->view->schema->bucket_mode == BUCKETS_UNAWARE)
		copy_remaining_deletion_vectors(finisher, index);
	if (is_touched || (index->global_index != NULL && finisher->renumbers_rows))
		array_push(finisher->change->indexes_removed, index);
}

static void
settle_files(Finisher *finisher, const PartitionCompaction *part)
{
	EntryArray *files = &finisher->change->added;

	array_each(entry, part->promoted)
	{
		ManifestEntry *promoted = entry_copy(entry);

		promoted->file.level = part->top_level;
		map_put(finisher->replaced, bytes_of_string(entry->file.name), entry);
		array_push(*files, promoted);
	}
	array_each(rewrite, part->rewrites)
	{
		note_replaced_files(finisher, rewrite);
		array_each(entry, rewrite->written)
			array_push(*files, stamp_new_file(finisher, rewrite, entry));
	}
	array_each(entry, part->partition->files)
		if (map_get(finisher->replaced, bytes_of_string(entry->file.name)) != NULL)
			array_push(finisher->change->removed, entry);
}

static PartitionChange *
finish_partition(Finisher *finisher, const PartitionCompaction *part)
{
	const TableSchema *schema = finisher->view->schema;
	PartitionChange *change = change_create(part->partition, PREMISE_REMOVED_FILES_UNCHANGED);

	CHECK_FOR_INTERRUPTS();
	if (finisher->renumbers_rows)
		change->premise.conditions |= PREMISE_NO_NEW_GLOBAL_INDEX;
	finisher->change = change;
	finisher->replaced = map_create();
	finisher->deletion_vectors = deletion_vector_writer_create(
		finisher->maker, part->partition->row, 0, &change->indexes_added);

	settle_files(finisher, part);
	array_each(index, part->partition->indexes)
		settle_index(finisher, index);
	if (keeps_dead_rows(schema, finisher->compaction->goal))
		array_each(rewrite, part->rewrites)
			carry_deletion_vectors(finisher, rewrite);
	deletion_vector_writer_finish(finisher->deletion_vectors);
	return change;
}

static void
fold_first(const Compaction *compaction, StagedFiles *staged)
{
	PartitionArray pending = {0};
	PartitionChangeArray folds;
	int next = 0;

	array_each(part, compaction->partitions)
		if (part->has_pending_files)
			array_push(pending, unconstify(PartitionState *, part->partition));
	folds = fold_pending_files(compaction->view, pending, staged);
	array_each(part, compaction->partitions)
		if (part->has_pending_files)
			plan_after_fold(compaction, part, folds.items[next++]);
}

void
run_compaction(const Compaction *compaction, StagedFiles *staged)
{
	const TableView *view = compaction->view;
	Finisher finisher = {compaction,
						 view,
						 file_maker_create(view->table, view->schema, staged),
						 {view_next_row_id(view)},
						 renumbers_rows(view->schema, compaction->goal),
						 context_create("Paimon deletion vectors")};
	RewriteArray rewrites = {0};
	ArrayOf(PartitionChange *) changes = {0};

	fold_first(compaction, staged);
	array_each(part, compaction->partitions)
		array_push_all(rewrites, part->rewrites);
	if (rewrites.count > 0)
		warn_of_missing_file_indexes(view->schema);
	run_rewrites(compaction, rewrites, staged);
	array_each(part, compaction->partitions)
	{
		part->change = finish_partition(&finisher, part);
		array_push(changes, part->change);
	}
	add_awaited_changelog(view, changes.items, changes.count,
						  drops_expired_records(compaction->goal), staged);
	MemoryContextDelete(finisher.scratch);
}

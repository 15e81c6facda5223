#include "action/replace/settle.h"

#include "action/lift/lift.h"
#include "action/replace/rewrite.h"
#include "table/jobs/floor.h"
#include "table/schema/options.h"
#include "table/value/binary_row.h"

typedef struct Settler
{
	const TableView *view;
	FileMaker *maker;
	Map *replacements; /* by name */
	MemoryContext scratch;

	/* Of the current partition. */
	const PartitionState *partition;
	Map *vectors;
	PartitionChange *change;
} Settler;

/* A file of the bucket that is being settled. */
typedef struct BucketFile
{
	Segment *segment;
	int64 level;
	const Value *min_key;
	const Value *max_key;
	int64 dead_count; /* of the records that this transaction has taken away */
	bool is_replacement;
	bool goes;
} BucketFile;

/* By level, and within one by key. */
typedef ArrayOf(BucketFile *) BucketFileArray;

static int
by_level_then_key(const void *a, const void *b, void *keys)
{
	const BucketFile *left = *(BucketFile *const *) a;
	const BucketFile *right = *(BucketFile *const *) b;

	return left->level != right->level
			   ? THREE_WAY(left->level, right->level)
			   : values_compare(*(FieldArray *) keys, left->min_key, right->min_key);
}

static BucketFile *
describe_file(const Settler *settler, const ManifestEntry *entry)
{
	const TableView *view = settler->view;
	FieldArray keys = view->schema->sort_keys;
	Bytes name = bytes_of_string(entry->file.name);
	const DeletionVectorPlace *vector = map_get(settler->vectors, name);
	Segment *segment = segment_of_file(entry);
	BucketFile *file = palloc(sizeof(BucketFile));

	segment->first_address = address_book_find(view->addresses, entry);
	if (vector != NULL && vector->index->bucket == entry->bucket)
		segment->deletion_vector = *vector;
	*file = (BucketFile){segment, entry->file.level,
						 binary_row_values(entry->file.min_key, keys, entry->provenance.origin),
						 binary_row_values(entry->file.max_key, keys, entry->provenance.origin),
						 .is_replacement = map_get(settler->replacements, name) != NULL};
	if (segment->first_address != NO_ADDRESS)
		file->dead_count =
			bitmap_count_range(view->deleted, segment->first_address, entry->file.row_count);
	return file;
}

static bool
has_live_records(const BucketFile *file)
{
	const DeletionVectorPlace *vector = &file->segment->deletion_vector;
	int64 marked = vector->index != NULL ? Max(vector->range->cardinality, 0) : 0;

	return file->dead_count == 0 ||
		   file->segment->anchor->file.row_count - file->dead_count != marked;
}

static void
take_file(const Settler *settler, BucketFile *file, RunRewrite *rewrite)
{
	file->goes = true;
	array_push(settler->change->removed, file->segment->anchor);
	if (!has_live_records(file))
		return;
	if (file->is_replacement)
		array_push(rewrite->replacements, file->segment);
	else
		array_push(rewrite->stored, file->segment);
}

static EntryArray
run_rewrite(const Settler *settler, const RunRewrite *rewrite)
{
	EntryArray written = {0};

	if (rewrite->stored.count + rewrite->replacements.count > 0)
		written = rewrite_run(settler->view, settler->maker, rewrite);
	array_push_all(settler->change->added, written);
	return written;
}

static void
rewrite_alone(const Settler *settler, BucketFile *file)
{
	const DataFile *old = &file->segment->anchor->file;
	RunRewrite rewrite = {0};
	EntryArray written;

	take_file(settler, file, &rewrite);
	written = run_rewrite(settler, &rewrite);
	array_each(entry, written)
	{
		DataFile *copy = unconstify(DataFile *, &entry->file);

		copy->source = old->source;
		copy->min_sequence = old->min_sequence;
		copy->max_sequence = old->max_sequence;

		/* It was the transaction's own. */
		if (sequences_are_snapshot_ids(settler->view->schema) && old->source == SOURCE_APPEND &&
			old->min_sequence > view_snapshot_id(settler->view))
			array_push(settler->change->provisional, entry);
	}
}

static void
settle_level_zero(const Settler *settler, BucketFileArray files)
{
	RunRewrite rewrite = {0};

	array_each(file, files)
	{
		CHECK_FOR_INTERRUPTS();
		if (file->is_replacement)
			take_file(settler, file, &rewrite);
		else if (file->dead_count > 0)
			rewrite_alone(settler, file);
	}
	run_rewrite(settler, &rewrite);
}

static void
replace_in_place(const Settler *settler, BucketFileArray level)
{
	RunRewrite rewrite = {level.items[0]->level};

	array_each(file, level)
	{
		if (file->is_replacement || file->dead_count > 0)
			take_file(settler, file, &rewrite);
		else
			array_push(rewrite.staying, file->segment);
	}
	run_rewrite(settler, &rewrite);
}

/*
 * A lookup takes the first record that it meets on its way up, so the run lies below all levels
 * that have a file. If level 1 has one, the run joins the files there that are in its range.
 */
static void
replace_in_new_run(const Settler *settler, BucketFileArray files)
{
	FieldArray keys = settler->view->schema->sort_keys;
	RunRewrite rewrite = {0};
	const Value *min_key = NULL;
	const Value *max_key = NULL;

	array_each(file, files)
	{
		if (!has_live_records(file) || file->is_replacement)
			take_file(settler, file, &rewrite);
		if (!file->goes && rewrite.level == 0)
			rewrite.level = Max(file->level - 1, 1);
		if (!file->is_replacement || !has_live_records(file))
			continue;
		if (min_key == NULL || values_compare(keys, file->min_key, min_key) < 0)
			min_key = file->min_key;
		if (max_key == NULL || values_compare(keys, file->max_key, max_key) > 0)
			max_key = file->max_key;
	}
	if (min_key == NULL)
		return;
	if (rewrite.level == 0)
		rewrite.level = array_last(files)->level;
	array_each(file, files)
		if (!file->goes && file->level == rewrite.level &&
			values_compare(keys, file->max_key, min_key) >= 0 &&
			values_compare(keys, file->min_key, max_key) <= 0)
			take_file(settler, file, &rewrite);
	run_rewrite(settler, &rewrite);
}

static void
write_vector(const Settler *settler, DeletionVectorWriter *writer, const Segment *segment)
{
	const TableView *view = settler->view;
	const DataFile *file = &segment->anchor->file;
	MemoryContext caller = MemoryContextSwitchTo(settler->scratch);
	Bitmap *positions = segment->deletion_vector.index != NULL
							? deletion_vector_read(view->table, view->schema,
												   segment->deletion_vector, file->row_count)
							: bitmap_create();

	if (segment->first_address != NO_ADDRESS)
		bitmap_add_slice(positions, view->deleted, segment->first_address, file->row_count);
	deletion_vector_writer_add(writer, file->name, positions);
	MemoryContextSwitchTo(caller);
	MemoryContextReset(settler->scratch);
}

static void
settle_vectors(const Settler *settler, int64 bucket, BucketFileArray files)
{
	PartitionChange *change = settler->change;
	DeletionVectorWriter *writer;
	bool have_changed = false;

	array_each(file, files)
		have_changed |=
			file->goes ? file->segment->deletion_vector.index != NULL : file->dead_count > 0;
	if (!have_changed)
		return;
	array_each(index, settler->partition->indexes)
		if (index->bucket == bucket && strcmp(index->type, DELETION_VECTOR_INDEX) == 0)
			array_push(change->indexes_removed, index);
	writer = deletion_vector_writer_create(settler->maker, change->partition, bucket,
										   &change->indexes_added);
	array_each(file, files)
		if (!file->goes && (file->dead_count > 0 || file->segment->deletion_vector.index != NULL))
			write_vector(settler, writer, file->segment);
	deletion_vector_writer_finish(writer);
}

static void
settle_bucket(const Settler *settler, EntryArray entries)
{
	FieldArray keys = settler->view->schema->sort_keys;
	BucketFileArray files = {0};

	array_each(entry, entries)
	{
		CHECK_FOR_INTERRUPTS();
		if (entry->file.row_count > 0)
			array_push(files, describe_file(settler, entry));
	}
	array_sort(files, by_level_then_key, &keys);
	for (int start = 0, end; start < files.count; start = end)
	{
		int64 level = files.items[start]->level;
		bool takes_all_levels = level > 0 && settler->view->schema->deletion_vectors;
		BucketFileArray part;

		for (end = start + 1;
			 end < files.count && (takes_all_levels || files.items[end]->level == level);)
			end++;
		part = (BucketFileArray){files.items + start, end - start, end - start};
		if (level == 0)
			settle_level_zero(settler, part);
		else if (takes_all_levels)
			replace_in_new_run(settler, part);
		else
			replace_in_place(settler, part);
	}
	settle_vectors(settler, entries.items[0]->bucket, files);
}

static void
settle_partition(const Settler *settler, FilesByBucket written)
{
	FilesByBucket live = files_by_bucket(settler->partition->files);

	array_each(bucket, written.all)
	{
		EntryArray files = files_of_bucket(live, bucket->items[0]->bucket);

		if (files.count > 0)
			settle_bucket(settler, files);
	}
}

/* No lifted record may be numbered above what a running job is to commit (action/modify/room.h). */
static void
request_lifts(const Settler *settler, const PartitionState *stored, FilesByBucket written,
			  LiftRequestArray *requests)
{
	const TableView *view = settler->view;
	bool has_writer =
		guard_company(view->guard, stored->row, settler->change->premise.guarded == 0).has_writer;
	PartitionState *settled = palloc(sizeof(PartitionState));
	LiftRequestArray waiting;

	*settled = (PartitionState){stored->row, stored->values};
	array_push_all(settled->files, settler->partition->files);
	array_push_all(settled->indexes, settler->partition->indexes);
	change_apply(settler->change, settled);
	waiting = buckets_to_lift(view->schema, settled);
	array_each(request, waiting)
	{
		if (files_of_bucket(written, request.bucket).count == 0)
			continue;
		if (has_writer && !sequences_are_snapshot_ids(view->schema))
			request.sequence_cap = bucket_floor(view->guard, stored, request.bucket);
		array_push(*requests, request);
	}
}

/*
 * A dedicated compactor takes up only what an APPEND adds. So the guard is asked about every
 * partition, also one that has only had inserts. Nor can those win by their snapshot's id under
 * snapshot ordering, since they are lifted before that is known.
 */
static PartitionChange *
begin_change(const PartitionState *partition, const PartitionChange *write)
{
	PartitionChange *change =
		change_create(partition, PREMISE_BUCKETS_ONLY_APPENDED | PREMISE_KEYS_UNWRITTEN);

	change->written = write->added;
	change->premise.guarded = write->premise.guarded != 0 ? ONLY(OP_REPLACE_ROWS) : 0;
	return change;
}

/* Without a changelog, only the engine deduplicate can be streamed, and only from an APPEND. */
static void
require_streamable_records(const TableView *view)
{
	if (view->schema->engine == ENGINE_DEDUPLICATE && !produces_changelog(view->schema) &&
		!view->is_overwrite)
		ereport(
			ERROR, errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
			errmsg(
				"cannot both replace rows of Paimon table \"%s\" and add records in one transaction",
				view->table->name),
			errdetail(
				"The table has no changelog-producer, so streaming readers would skip the snapshot and miss the records."),
			errhint(
				"Delete rows, or move their sequence.field back, in a transaction of its own."));
}

PartitionChangeArray
settle_replacements(const TableView *view, PartitionChangeArray writes, FileMaker *maker)
{
	const TableSchema *schema = view->schema;
	Settler settler = {view, maker, map_create(), context_create("Paimon deletion vector")};
	PartitionSet wanted = {.by_row = map_create()};
	PartitionChangeArray changes = {0};
	LiftRequestArray lifts = {0};
	PartitionQuery query;
	PartitionSet stored, current;
	bool has_records = false;

	array_each(write, writes)
		array_each(entry, write->added)
		{
			if (write->replaces_rows)
				map_put(settler.replacements, bytes_of_string(entry->file.name), entry);
			else
				has_records = true;
		}
	if (has_records)
		require_streamable_records(view);
	writes = changes_combine(writes);
	array_each(write, writes)
		partitions_provide(&wanted, schema, write->partition, schema->origin);
	query = partition_query_for(schema, wanted.all);
	stored = partitions_read(view->table, schema, view->snapshot, &query);
	current = view_partitions(view, &query);

	array_each(write, writes)
	{
		FilesByBucket written = files_by_bucket(write->added);

		settler.partition = partitions_provide(&current, schema, write->partition, schema->origin);
		settler.vectors = partition_deletion_vectors(settler.partition);
		settler.change = begin_change(settler.partition, write);
		settle_partition(&settler, written);
		request_lifts(&settler,
					  partitions_provide(&stored, schema, write->partition, schema->origin),
					  written, &lifts);
		array_push(changes, settler.change);
	}
	array_push_all(changes, lift_buckets(view, lifts, maker->staged));
	return changes;
}

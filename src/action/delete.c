#include "action/delete.h"

#include "base/settings.h"
#include "table/manifest/deletion_vector.h"

typedef struct TouchedPartition
{
	ArrayOf(const Anchor *) anchors;
	Map *anchors_by_name;
} TouchedPartition;

typedef struct IndexRewrite
{
	const TableView *view;
	const TouchedPartition *touched;
	DeletionVectorWriter *writer;
	MemoryContext scratch;
} IndexRewrite;

static bool
is_touched(const Anchor *anchor, const Bitmap *rows)
{
	CHECK_FOR_INTERRUPTS();
	return bitmap_count_range(rows, anchor->first_address, anchor->row_count) > 0;
}

int64
count_touched_files(const AddressBook *addresses, const Bitmap *rows)
{
	int64 count = 0;

	array_each(anchor, addresses->anchors)
		count += is_touched(anchor, rows);
	return count;
}

static void
write_deletion_vector(const IndexRewrite *rewrite, const Anchor *anchor, Bitmap *positions)
{
	bitmap_add_slice(positions, rewrite->view->deleted, anchor->first_address, anchor->row_count);
	deletion_vector_writer_add(rewrite->writer, anchor->file_name, positions);
}

/*
 * A data file can have only one deletion vector, and an index file never changes. So all vectors of
 * this index file move to new ones, with the new deletions merged in (AppendDeleteFileMaintainer).
 */
static void
rewrite_index_file(const IndexRewrite *rewrite, const IndexEntry *index)
{
	const TableView *view = rewrite->view;
	const Origin *origin = index_file_origin(view->table, view->schema, index);
	InputFile *file = input_open(view->table->catalog.storage, origin);
	MemoryContext caller = MemoryContextSwitchTo(rewrite->scratch);

	array_each(range, index->ranges)
	{
		const Anchor *anchor =
			map_get(rewrite->touched->anchors_by_name, bytes_of_string(range->data_file));
		Bytes record = deletion_vector_read_record(file, range);

		if (anchor != NULL)
			write_deletion_vector(rewrite, anchor,
								  deletion_vector_decode(record, anchor->row_count, origin));
		else
			deletion_vector_writer_copy(rewrite->writer, range, record);
		MemoryContextReset(rewrite->scratch);
	}
	MemoryContextSwitchTo(caller);
}

static bool
holds_touched_deletion_vector(const TouchedPartition *touched, const IndexEntry *index)
{
	if (strcmp(index->type, DELETION_VECTOR_INDEX) != 0)
		return false;
	array_each(range, index->ranges)
		if (map_get(touched->anchors_by_name, bytes_of_string(range->data_file)) != NULL)
			return true;
	return false;
}

static Map *
files_by_name(const PartitionState *partition)
{
	Map *files = map_create();

	array_each(entry, partition->files)
		map_put(files, bytes_of_string(entry->file.name), entry);
	return files;
}

static PartitionChange *
delete_in_partition(const TableView *view, FileMaker *maker, const PartitionState *partition,
					const TouchedPartition *touched, Premise premise)
{
	PartitionChange *change = change_create(partition, premise.conditions);
	IndexRewrite rewrite = {
		view, touched,
		deletion_vector_writer_create(maker, partition->row, 0, &change->indexes_added),
		context_create("Paimon deletion vector")};
	Map *old_places = partition_deletion_vectors(partition);
	Map *live_files = files_by_name(partition);

	change->premise.guarded = premise.guarded;
	array_each(index, partition->indexes)
		if (holds_touched_deletion_vector(touched, index))
		{
			rewrite_index_file(&rewrite, index);
			array_push(change->indexes_removed, index);
		}
	array_each(anchor, touched->anchors)
	{
		Bytes name = bytes_of_string(anchor->file_name);
		MemoryContext caller;

		/* The transaction may have dropped the file, or restored its row ids under another name. */
		if (map_get(live_files, name) == NULL)
			continue;
		caller = MemoryContextSwitchTo(rewrite.scratch);
		if (anchor->bucket != 0)
			fail_unsupported("delete from", view->table->name,
							 "a file in bucket " INT64_FORMAT " of a table without buckets",
							 anchor->bucket);
		if (map_get(old_places, name) == NULL)
			write_deletion_vector(&rewrite, anchor, bitmap_create());
		MemoryContextSwitchTo(caller);
		MemoryContextReset(rewrite.scratch);
	}
	deletion_vector_writer_finish(rewrite.writer);
	MemoryContextDelete(rewrite.scratch);
	return change;
}

PartitionChangeArray
write_deletions(const TableView *view, FileMaker *maker, OperationSet guarded)
{
	/* By default, a row that was inserted meanwhile might be one that the user wants gone. */
	Premise premise = {settings.delete_tolerates_inserts ? PREMISE_ONLY_INSERTS
														 : PREMISE_PARTITION_UNCHANGED,
					   .guarded = guarded};
	const TableSchema *schema = view->schema;
	PartitionSet wanted = {.by_row = map_create()};
	Map *touched_by_partition = map_create();
	PartitionChangeArray changes = {0};
	PartitionQuery query;
	PartitionSet found;

	array_each(anchor, view->addresses->anchors)
	{
		TouchedPartition *touched = map_get(touched_by_partition, anchor->partition);

		if (!is_touched(anchor, view->deleted))
			continue;
		if (touched == NULL)
		{
			touched = palloc0(sizeof(TouchedPartition));
			touched->anchors_by_name = map_create();
			map_put(touched_by_partition, anchor->partition, touched);
			partitions_provide(&wanted, schema, anchor->partition, schema->origin);
		}
		array_push(touched->anchors, anchor);
		map_put(touched->anchors_by_name, bytes_of_string(anchor->file_name), anchor);
	}

	query = partition_query_for(schema, wanted.all);
	found = view_partitions(view, &query);
	array_each(partition, found.all)
	{
		const TouchedPartition *touched = map_get(touched_by_partition, partition->row);

		/*
		 * Even a partition that the transaction has expired gets a change. Its premise keeps the
		 * commit from sparing the partition, which would bring the deleted rows back.
		 */
		if (touched != NULL)
			array_push(changes, delete_in_partition(view, maker, partition, touched, premise));
	}
	return changes;
}

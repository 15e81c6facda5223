#include "action/mark/mark.h"

#include "action/mark/task.h"
#include "base/settings.h"
#include "table/manifest/deletion_vector.h"

typedef struct TouchedPartition
{
	ArrayOf(const Anchor *) anchors;
	Map *anchors_by_name;
} TouchedPartition;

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

/* It has no anchors if the index file can stay. */
static VectorMove
move_of_index_file(const TouchedPartition *touched, const IndexEntry *index,
				   PartitionChange *change)
{
	VectorMove move = {index, .change = change};

	if (strcmp(index->type, DELETION_VECTOR_INDEX) != 0)
		return move;
	array_each(range, index->ranges)
	{
		const Anchor *anchor = map_get(touched->anchors_by_name, bytes_of_string(range->data_file));

		if (anchor != NULL)
			array_push(move.anchors, anchor);
	}
	return move;
}

/* The change still lacks its new index files, which the moves will give it. */
static PartitionChange *
plan_partition_delete(const TableView *view, const PartitionState *partition,
					  const TouchedPartition *touched, Premise premise, VectorMoveArray *moves)
{
	PartitionChange *change = change_create(partition, premise.conditions);
	Map *old_places = partition_deletion_vectors(partition);
	Map *live_files = entries_by_name(partition->files);

	change->premise.guarded = premise.guarded;
	change->premise.conditions_without_job = premise.conditions_without_job;
	array_each(index, partition->indexes)
	{
		VectorMove move = move_of_index_file(touched, index, change);

		if (move.anchors.count == 0)
			continue;
		array_push(*moves, move);
		array_push(change->indexes_removed, index);
	}
	for (int i = 0; i < touched->anchors.count; i++)
	{
		const Anchor *anchor = touched->anchors.items[i];
		Bytes name = bytes_of_string(anchor->file_name);

		/* The transaction may have dropped the file, or restored its row ids under another name. */
		if (map_get(live_files, name) == NULL)
			continue;
		if (anchor->bucket != 0)
			fail_unsupported("delete from", view->table->name,
							 "a file in bucket " INT64_FORMAT " of a table without buckets",
							 anchor->bucket);
		if (map_get(old_places, name) == NULL)
			array_push(*moves, (VectorMove){NULL, {&touched->anchors.items[i], 1}, change});
	}
	return change;
}

uint32
conditions_of_delete(void)
{
	return settings.delete_tolerates_inserts ? PREMISE_ONLY_INSERTS : PREMISE_PARTITION_UNCHANGED;
}

PartitionChangeArray
write_deletions(const TableView *view, FileMaker *maker, Premise premise, int process_count)
{
	const TableSchema *schema = view->schema;
	PartitionSet wanted = {.by_row = map_create()};
	Map *touched_by_partition = map_create();
	PartitionChangeArray changes = {0};
	VectorMoveArray moves = {0};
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
			array_push(changes, plan_partition_delete(view, partition, touched, premise, &moves));
	}
	write_vector_moves(maker, view->deleted, moves, process_count);
	return changes;
}

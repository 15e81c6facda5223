#include "action/hash_files.h"

#include "commit/conflict.h"

static int
by_bucket_then_place(const void *a, const void *b, void *unused)
{
	const HashRun *left = a;
	const HashRun *right = b;

	return left->bucket != right->bucket ? THREE_WAY(left->bucket, right->bucket)
										 : THREE_WAY(left->place, right->place);
}

/* An index file never changes, so the new one repeats the old. */
static void
replace_file(const TableView *view, FileMaker *maker, const IndexEntry *old, HashRunArray runs,
			 PartitionChange *change)
{
	HashFileWriter *writer = hash_file_create(maker, change->partition, runs.items[0].bucket);

	if (old != NULL)
	{
		hash_file_visit(view->table, view->schema, old, hash_file_append, writer);
		array_push(change->indexes_removed, old);
	}
	hash_runs_visit(own_hash_log(view->own), runs, hash_file_append, writer);
	array_push(change->indexes_added, hash_file_finish(writer));
}

static PartitionChange *
write_partition(const TableView *view, FileMaker *maker, const PartitionState *partition)
{
	PartitionChange *change = change_create(partition, 0);
	IndexEntryArray files = partition_hash_files(partition);
	HashRunArray runs = {0};

	array_push_all(runs, own_new_hashes(view->own, partition->row));
	array_sort(runs, by_bucket_then_place, NULL);
	for (int start = 0, end; start < runs.count; start = end)
	{
		int bucket = runs.items[start].bucket;

		for (end = start + 1; end < runs.count && runs.items[end].bucket == bucket;)
			end++;
		replace_file(view, maker, hash_file_of(files, bucket),
					 (HashRunArray){runs.items + start, end - start}, change);
	}
	return change;
}

PartitionChangeArray
write_hash_files(const TableView *view, FileMaker *maker)
{
	PartitionArray wanted = own_partitions_with_new_hashes(view->own);
	PartitionChangeArray changes = {0};
	PartitionQuery query = partition_query_for(view->schema, wanted);
	PartitionSet found;

	require_base_snapshot(view->table, view->snapshot);
	found = view_partitions(view, &query);
	array_each(partition, wanted)
		array_push(changes, write_partition(view, maker, map_get(found.by_row, partition->row)));
	return changes;
}

#include "commit/compaction_rebase.h"

#include "table/manifest/deletion_vector.h"

static IndexEntryArray
indexes_without(IndexEntryArray indexes, IndexEntryArray others)
{
	Map *names = map_create();
	IndexEntryArray rest = {0};

	array_each(other, others)
		map_put(names, bytes_of_string(other->name), other);
	array_each(index, indexes)
		if (map_get(names, bytes_of_string(index->name)) == NULL)
			array_push(rest, index);
	return rest;
}

/* A reassignment gives the same files other row ids. */
static bool
are_still_live(EntryArray files, const PartitionState *now)
{
	Map *live = entries_by_identity(now->files);
	StringInfo identity = makeStringInfo();

	array_each(entry, files)
	{
		const ManifestEntry *found = map_get(live, entry_identity(entry, identity));

		if (found == NULL || found->file.first_row_id != entry->file.first_row_id)
			return false;
	}
	return true;
}

/* An index file never changes, so a new vector is always in a new one. */
static bool
indexes_allow(const PartitionChange *change, EntryArray removed, const PartitionState *now)
{
	IndexEntryArray replaced = indexes_without(change->seen->indexes, change->indexes);
	PartitionState arrived = {.indexes = indexes_without(now->indexes, change->seen->indexes)};
	Map *new_vectors = partition_deletion_vectors(&arrived);

	if (indexes_without(replaced, now->indexes).count > 0)
		return false;
	array_each(entry, removed)
		if (map_get(new_vectors, bytes_of_string(entry->file.name)) != NULL)
			return false;
	array_each(index, arrived.indexes)
		if (index->global_index != NULL && change->renumbers_rows)
			return false;
	return true;
}

/* The runs above level 0 depend on each other, and only a compaction changes them. */
static bool
changes_levels(EntryArray removed, EntryArray arrived)
{
	Map *buckets = map_create();

	array_each(entry, removed)
		map_put(buckets, bytes_of(&entry->bucket, sizeof(entry->bucket)), entry);
	array_each(entry, arrived)
		if (entry->file.level > 0 &&
			map_get(buckets, bytes_of(&entry->bucket, sizeof(entry->bucket))) != NULL)
			return true;
	return false;
}

static bool
updates_columns(EntryArray removed, EntryArray arrived)
{
	int64 reach = 0;

	array_each(entry, removed)
		reach = Max(reach, entry->file.first_row_id + entry->file.row_count);
	array_each(late, arrived)
	{
		CHECK_FOR_INTERRUPTS();
		if (late->file.first_row_id >= reach)
			continue;
		array_each(entry, removed)
			if (late->file.first_row_id < entry->file.first_row_id + entry->file.row_count &&
				entry->file.first_row_id < late->file.first_row_id + late->file.row_count)
				return true;
	}
	return false;
}

bool
compaction_holds(const TableSchema *schema, const PartitionChange *change,
				 const PartitionState *now)
{
	MemoryContext scratch = context_create("Paimon conflict check");
	MemoryContext caller = MemoryContextSwitchTo(scratch);
	EntryArray removed = entries_without(change->seen->files, change->files);
	EntryArray arrived = entries_without(now->files, change->seen->files);
	bool holds = are_still_live(removed, now) && indexes_allow(change, removed, now) &&
				 !(schema_has_primary_key(schema) && changes_levels(removed, arrived)) &&
				 !(schema->data_evolution && updates_columns(removed, arrived));

	MemoryContextSwitchTo(caller);
	MemoryContextDelete(scratch);
	return holds;
}

PartitionChange *
compaction_rebase(const PartitionChange *change, const PartitionState *now)
{
	const PartitionState *seen = change->seen;
	PartitionChange *rebased = change_create(EDIT_COMPACT, now);
	EntryArray added_files = entries_without(change->files, seen->files);
	IndexEntryArray added_indexes = indexes_without(change->indexes, seen->indexes);

	rebased->renumbers_rows = change->renumbers_rows;
	rebased->files = entries_without(now->files, entries_without(seen->files, change->files));
	rebased->indexes =
		indexes_without(now->indexes, indexes_without(seen->indexes, change->indexes));
	array_each(entry, added_files)
		array_push(rebased->files, entry);
	array_each(index, added_indexes)
		array_push(rebased->indexes, index);
	return rebased;
}

#include "table/change.h"

#include "table/schema/options.h"

bool
sequences_are_snapshot_ids(const TableSchema *schema)
{
	return schema->row_tracking || option_boolean(schema, OPTION_SEQUENCE_SNAPSHOT_ORDERING);
}

PartitionChange *
change_create(const PartitionState *seen, uint32 conditions)
{
	PartitionChange *change = palloc(sizeof(PartitionChange));

	*change = (PartitionChange){.partition = seen->row, .premise = {conditions, seen}};
	return change;
}

PartitionChange *
change_create_write(Bytes partition)
{
	PartitionChange *change = palloc(sizeof(PartitionChange));

	*change = (PartitionChange){partition, CHANGE_WRITE, .premise = {PREMISE_BUCKET_COUNT}};
	return change;
}

PartitionChange *
change_shallow_copy(const PartitionChange *change)
{
	return memcpy(palloc(sizeof(*change)), change, sizeof(*change));
}

PartitionChange *
change_create_drop(const PartitionState *seen)
{
	PartitionChange *change = change_create(seen, PREMISE_PARTITION_UNCHANGED);

	change->kind = CHANGE_DROP;
	array_push_all(change->removed, seen->files);
	array_push_all(change->indexes_removed, seen->indexes);
	return change;
}

IndexEntryArray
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

void
change_apply(const PartitionChange *change, PartitionState *state)
{
	if (change->removed.count > 0)
		state->files = entries_without(state->files, change->removed);
	if (change->indexes_removed.count > 0)
		state->indexes = indexes_without(state->indexes, change->indexes_removed);
	array_push_all(state->files, change->added);
	array_push_all(state->indexes, change->indexes_added);
	array_each(entry, change->added)
		state->last_update = Max(state->last_update, entry->file.creation_time);
}

static void
add_updated_rows(PartitionChange *sum, const PartitionChange *change)
{
	if (change->updated_rows == NULL)
		return;
	if (sum->updated_rows == NULL)
		sum->updated_rows = bitmap_create();
	bitmap_unite(sum->updated_rows, change->updated_rows);
}

static void
add_difference(PartitionChange *sum, const PartitionChange *change)
{
	if (!change_removes_nothing(change))
	{
		EntryArray old_files = entries_without(change->removed, sum->added);
		IndexEntryArray old_indexes = indexes_without(change->indexes_removed, sum->indexes_added);

		sum->added = entries_without(sum->added, change->removed);
		sum->indexes_added = indexes_without(sum->indexes_added, change->indexes_removed);
		array_push_all(sum->removed, old_files);
		array_push_all(sum->indexes_removed, old_indexes);
	}
	array_push_all(sum->added, change->added);
	array_push_all(sum->changelog, change->changelog);
	array_push_all(sum->indexes_added, change->indexes_added);
	array_push_all(sum->provisional, change->provisional);
	array_push_all(sum->revised, change->revised);
	add_updated_rows(sum, change);
	array_push_all(sum->written, change->written);
	array_push_all(sum->floors_needed, change->floors_needed);
	if (change->kind == CHANGE_DROP)
		sum->new_hashes.count = 0;
	array_push_all(sum->new_hashes, change->new_hashes);
}

PartitionChangeArray
changes_combine(PartitionChangeArray changes)
{
	PartitionChangeArray combined = {0};
	Map *by_partition = map_create();

	array_each(change, changes)
	{
		PartitionChange *sum = map_get(by_partition, change->partition);

		CHECK_FOR_INTERRUPTS();
		if (sum == NULL)
		{
			/* Only the first saw the partition as other writers can have seen it. */
			sum = palloc(sizeof(PartitionChange));
			*sum = (PartitionChange){.partition = change->partition, .premise = change->premise};
			map_put(by_partition, change->partition, sum);
			array_push(combined, sum);
		}
		else
		{
			sum->premise.conditions |= change->premise.conditions;
			sum->premise.conditions_without_job |= change->premise.conditions_without_job;
			sum->premise.guarded |= change->premise.guarded;

			/* To spare the partition would undo the other change as well. */
			sum->premise.if_overtaken = OVERTAKEN_FAILS;
		}
		add_difference(sum, change);
	}
	return combined;
}

static Cursor
encoded_copy(const AvroRecord *record, const void *fields, const Origin *origin)
{
	StringInfoData text;
	Bytes copy;

	initStringInfo(&text);
	avro_encode(record, fields, &text);
	copy = bytes_copy(bytes_of_buffer(&text));
	pfree(text.data);
	return cursor_over(copy, origin);
}

static EntryArray
copy_entries(EntryArray entries, const Origin *origin)
{
	EntryArray copies = {0};

	array_each(entry, entries)
	{
		Cursor cursor = encoded_copy(&manifest_entry_record, entry, origin);
		ManifestEntry *copy = entry_decode(&cursor);

		copy->provenance.unknown_field = string_copy_if_any(entry->provenance.unknown_field);
		array_push(copies, copy);
	}
	return copies;
}

static IndexEntryArray
copy_indexes(IndexEntryArray indexes, const Origin *origin)
{
	IndexEntryArray copies = {0};

	array_each(index, indexes)
	{
		Cursor cursor = encoded_copy(&index_entry_record, index, origin);

		array_push(copies, index_entry_decode(&cursor));
	}
	return copies;
}

PartitionChange *
change_copy(const PartitionChange *change, const Origin *origin)
{
	PartitionChange *copy = palloc(sizeof(PartitionChange));

	*copy = (PartitionChange){.partition = bytes_copy(change->partition),
							  .kind = change->kind,
							  .replaces_rows = change->replaces_rows,
							  .added = copy_entries(change->added, origin),
							  .removed = copy_entries(change->removed, origin),
							  .changelog = copy_entries(change->changelog, origin),
							  .indexes_added = copy_indexes(change->indexes_added, origin),
							  .indexes_removed = copy_indexes(change->indexes_removed, origin),
							  .revised = copy_entries(change->revised, origin),
							  .premise = change->premise};
	copy->provisional = change->provisional.count == change->added.count
							? copy->added
							: copy_entries(change->provisional, origin);
	array_push_all(copy->new_hashes, change->new_hashes);
	array_push_all(copy->floors_needed, change->floors_needed);
	add_updated_rows(copy, change);
	copy->premise.seen = NULL;
	return copy;
}

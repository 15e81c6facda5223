#include "table/change.h"

PartitionChange *
change_create(PartitionEdit edit, const PartitionState *seen)
{
	PartitionChange *change = palloc(sizeof(PartitionChange));

	*change = (PartitionChange){.edit = edit, .seen = seen};
	return change;
}

static void
apply_to_lists(const PartitionChange *change, EntryArray *files, IndexEntryArray *indexes)
{
	if (replaces_files(change))
		files->count = 0;
	if (change->edit != EDIT_APPEND)
		indexes->count = 0;
	array_each(entry, change->files)
		array_push(*files, entry);
	array_each(index, change->indexes)
		array_push(*indexes, index);
}

void
change_apply(const PartitionChange *change, PartitionState *state)
{
	apply_to_lists(change, &state->files, &state->indexes);
	array_each(entry, change->files)
		state->last_update = Max(state->last_update, entry->file.creation_time);
}

PartitionChangeArray
changes_fold(PartitionChangeArray changes)
{
	PartitionChangeArray folded = {0};
	Map *by_partition = map_create();

	array_each(change, changes)
	{
		PartitionChange *sum = map_get(by_partition, change->seen->row);

		CHECK_FOR_INTERRUPTS();
		if (sum == NULL)
		{
			sum = change_create(change->edit, change->seen);
			sum->if_overtaken = change->if_overtaken;
			map_put(by_partition, change->seen->row, sum);
			array_push(folded, sum);
		}
		else
			sum->if_overtaken = OVERTAKEN_FAILS;
		sum->edit = Max(sum->edit, change->edit);
		sum->guarded |= change->guarded;
		sum->guards_keys |= change->guards_keys;
		sum->guards_table |= change->guards_table;
		sum->renumbers_rows |= change->renumbers_rows;
		apply_to_lists(change, &sum->files, &sum->indexes);
		array_each(entry, change->changelog)
			array_push(sum->changelog, entry);
	}
	return folded;
}

static EntryArray
copy_entries(EntryArray entries, const Origin *origin)
{
	EntryArray copies = {0};
	StringInfoData text;

	initStringInfo(&text);
	array_each(entry, entries)
	{
		Cursor cursor;

		resetStringInfo(&text);
		avro_encode(&manifest_entry_record, entry, &text);
		cursor = cursor_over(bytes_copy(bytes_of_buffer(&text)), origin);
		array_push(copies, entry_decode(&cursor));
	}
	pfree(text.data);
	return copies;
}

PartitionChange *
change_copy_append(const TableSchema *schema, const PartitionChange *change)
{
	PartitionChange *copy =
		change_create(EDIT_APPEND, partition_create(schema, change->seen->row, schema->origin));

	copy->guarded = change->guarded;
	copy->files = copy_entries(change->files, schema->origin);
	copy->changelog = copy_entries(change->changelog, schema->origin);
	return copy;
}

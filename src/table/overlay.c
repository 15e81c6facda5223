#include "table/overlay.h"

#include "table/key_index.h"

typedef struct ChangedPartition
{
	const PartitionState *name; /* its row and values, without files */
	IntegerArray layers;		/* places in the stack, ascending */

	/* The shortcuts. They are of use only while every change does no more than add data files. */
	int other_change_count;
	ArrayOf(EntryArray *) buckets; /* the files added to each, by ascending sequence number */
	Map *by_bucket;
	KeyIndex *keys; /* NULL without a primary key */
} ChangedPartition;

/* One change in the stack. */
typedef struct Layer
{
	const PartitionChange *change;
	ChangedPartition *partition;
	CommandId command;

	/*
	 * The highest in this layer and those below it. Commands are not in order: a trigger's come
	 * between the changes of its statement.
	 */
	CommandId last_command;
	int64 next_row_id;
} Layer;

struct Overlay
{
	MemoryContext context;
	const TableSchema *schema;
	ArrayOf(Layer) layers;
	ArrayOf(ChangedPartition *) partitions; /* a rollback may leave one without changes */
	Map *by_partition;
};

Overlay *
overlay_create(const TableSchema *schema)
{
	Overlay *overlay = palloc(sizeof(Overlay));

	*overlay = (Overlay){CurrentMemoryContext, schema, .by_partition = map_create()};
	return overlay;
}

static ChangedPartition *
provide_partition(Overlay *overlay, Bytes row)
{
	const TableSchema *schema = overlay->schema;
	ChangedPartition *partition = map_get(overlay->by_partition, row);

	if (partition != NULL)
		return partition;
	partition = palloc(sizeof(ChangedPartition));
	*partition = (ChangedPartition){
		.name = partition_create(schema, row, schema->origin),
		.by_bucket = map_create(),
		.keys = schema_has_primary_key(schema) ? key_index_create(schema) : NULL};
	array_push(overlay->partitions, partition);
	map_put(overlay->by_partition, partition->name->row, partition);
	return partition;
}

static void
add_to_shortcuts(ChangedPartition *partition, const ManifestEntry *entry)
{
	EntryArray *files = map_get(partition->by_bucket, entry_bucket_key(entry));

	if (files == NULL)
	{
		files = palloc0(sizeof(EntryArray));
		array_push(partition->buckets, files);
		map_put(partition->by_bucket, bytes_copy(entry_bucket_key(entry)), files);
	}

	/* Without a key, two writers in one statement number their files from the same start. */
	if (files->count == 0 || array_last(*files)->file.max_sequence <= entry->file.max_sequence)
		array_push(*files, entry);
	if (partition->keys != NULL)
		key_index_add(partition->keys, entry);
}

static void
take_back_from_shortcuts(ChangedPartition *partition, const ManifestEntry *entry)
{
	EntryArray *files = map_get(partition->by_bucket, entry_bucket_key(entry));

	if (files != NULL && files->count > 0 && array_last(*files) == entry)
		files->count--;
	if (partition->keys != NULL)
		key_index_take_back(partition->keys, entry);
}

/* Only a write's files come in the order of their sequence numbers; a restore's do not. */
static bool
only_adds_new_records(const PartitionChange *change)
{
	return change->premise.seen == NULL && change_removes_nothing(change) &&
		   change->indexes_added.count == 0;
}

void
overlay_push(Overlay *overlay, const PartitionChange *change, CommandId command)
{
	MemoryContext caller = MemoryContextSwitchTo(overlay->context);
	ChangedPartition *partition = provide_partition(overlay, change->partition);
	Layer below = overlay->layers.count > 0 ? array_last(overlay->layers) : (Layer){0};
	Layer layer = {change, partition, command, Max(below.last_command, command), below.next_row_id};

	array_each(entry, change->provisional)
		layer.next_row_id =
			Max(layer.next_row_id, entry->file.first_row_id + entry->file.row_count);

	/* The layer comes first, so that overlay_truncate() finds whatever follows it. */
	array_push(overlay->layers, layer);
	if (only_adds_new_records(change))
		array_each(entry, change->added)
			add_to_shortcuts(partition, entry);
	else
		partition->other_change_count++;
	array_push(partition->layers, overlay->layers.count - 1);
	MemoryContextSwitchTo(caller);
}

void
overlay_truncate(Overlay *overlay, int count)
{
	while (overlay->layers.count > count)
	{
		const Layer *layer = &overlay->layers.items[--overlay->layers.count];
		ChangedPartition *partition = layer->partition;

		if (partition->layers.count > 0 && array_last(partition->layers) == overlay->layers.count)
			partition->layers.count--;
		if (only_adds_new_records(layer->change))
			for (int i = layer->change->added.count - 1; i >= 0; i--)
				take_back_from_shortcuts(partition, layer->change->added.items[i]);
		else
			partition->other_change_count--;
	}
}

OwnChanges
overlay_before(const Overlay *overlay, CommandId command)
{
	int count = overlay->layers.count;

	/* So that the reader does not depend on a later command, which may be rolled back. */
	while (count > 0 && overlay->layers.items[count - 1].command >= command)
		count--;
	return (OwnChanges){overlay, count, command};
}

static const ChangedPartition *
find_partition(OwnChanges own, Bytes row)
{
	return own.count > 0 ? map_get(own.overlay->by_partition, row) : NULL;
}

static bool
can_take_shortcuts(OwnChanges own, const ChangedPartition *partition)
{
	return partition->other_change_count == 0 && own.count == own.overlay->layers.count &&
		   array_last(own.overlay->layers).last_command < own.command;
}

PartitionChangeArray
own_changes_of(OwnChanges own, Bytes row)
{
	const ChangedPartition *partition = find_partition(own, row);
	PartitionChangeArray changes = {0};

	if (partition != NULL)
		array_each(place, partition->layers)
			if (place < own.count && own.overlay->layers.items[place].command < own.command)
				array_push(changes, own.overlay->layers.items[place].change);
	return changes;
}

static void
apply_one_by_one(OwnChanges own, PartitionState *state)
{
	PartitionChangeArray changes = own_changes_of(own, state->row);

	array_each(change, changes)
	{
		CHECK_FOR_INTERRUPTS();
		change_apply(change, state);
	}
}

/* Returns how many files it has left out. */
static int64
add_files_by_key(const ChangedPartition *partition, const Filter *filter, FieldArray columns,
				 PartitionState *state)
{
	int64 file_count = state->files.count;

	/* With a key, sequence numbers only rise, so these lists have every file. */
	array_each(files, partition->buckets)
		file_count += files->count;
	key_index_search(partition->keys, filter, columns, &state->files);
	return file_count - state->files.count;
}

/* Without a filter it leaves nothing out. Returns how many files it has left out. */
static int64
apply_to_set(OwnChanges own, const PartitionQuery *query, const Filter *filter, PartitionSet *set)
{
	int64 skipped = 0;

	if (own.count == 0)
		return 0;
	array_each(partition, own.overlay->partitions)
	{
		const TableSchema *schema = own.overlay->schema;
		PartitionState *state;

		if (partition->layers.count == 0 ||
			!partition_may_match(schema, query, partition->name->values))
			continue;
		state = partitions_provide(set, schema, partition->name->row, schema->origin);
		if (filter != NULL && partition->keys != NULL && can_take_shortcuts(own, partition))
			skipped += add_files_by_key(partition, filter, query->columns, state);
		else
			apply_one_by_one(own, state);
	}
	return skipped;
}

void
own_changes_apply(OwnChanges own, const PartitionQuery *query, PartitionSet *set)
{
	(void) apply_to_set(own, query, NULL, set);
}

void
own_changes_apply_for_scan(OwnChanges own, PartitionQuery *query, const Filter *filter,
						   PartitionSet *set)
{
	query->files_skipped += apply_to_set(own, query, filter, set);
}

const PartitionState *
own_changes_outline(OwnChanges own, const PartitionState *stored)
{
	const ChangedPartition *partition = find_partition(own, stored->row);
	PartitionState *outline;

	if (partition == NULL)
		return stored;
	outline = palloc(sizeof(PartitionState));
	*outline = (PartitionState){stored->row, stored->values, .last_update = stored->last_update};
	array_push_all(outline->files, stored->files);
	if (!can_take_shortcuts(own, partition))
		apply_one_by_one(own, outline);
	else
		array_each(files, partition->buckets)
			if (files->count > 0)
				array_push(outline->files, array_last(*files));
	return outline;
}

int64
own_changes_next_row_id(OwnChanges own)
{
	return own.count > 0 ? own.overlay->layers.items[own.count - 1].next_row_id : 0;
}

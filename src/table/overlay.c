#include "table/overlay.h"

#include "table/key_index.h"

/* What a streak of writes has added to one bucket. */
typedef struct WrittenBucket
{
	EntryArray newest; /* its files, by ascending sequence number; but see add_to_shortcuts() */
	int64 record_count;
} WrittenBucket;

/* The shortcuts over a streak of writes to one partition, with no other change in between. */
typedef struct Streak
{
	int first; /* where it begins in the partition's layers */
	int64 file_count;
	ArrayOf(WrittenBucket *) buckets;
	Map *by_bucket;
	KeyIndex *keys; /* NULL without a primary key */
} Streak;

typedef struct ChangedPartition
{
	const PartitionState *name; /* its row and values, without files */
	IntegerArray layers;		/* places in the stack, ascending */
	Streak *streak;				/* that the layers end with; NULL if they end with no write */
	HashRunArray new_hashes;
	int dropped_runs; /* the first so many of those went when the partition was emptied */
	bool is_overwritten;

	/* What the first so many layers come to. Each of many UPDATEs may replace the same file. */
	int summed_layers;
	const PartitionChange *sum;
	MemoryContext sum_context; /* NULL until there is a sum */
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

	/* The partition as it was before, and how far overlay_push() has come. */
	Streak *streak_before;
	int runs_before;
	int dropped_runs_before;
	bool was_overwritten;
	int files_pushed;
} Layer;

struct Overlay
{
	MemoryContext context;
	const TableSchema *schema;
	ArrayOf(Layer) layers;
	ArrayOf(ChangedPartition *) partitions; /* a rollback may leave one without changes */
	Map *by_partition;
	HashLog *hash_log;
	Map *hash_caches; /* by partition */
};

Overlay *
overlay_create(const TableSchema *schema)
{
	Overlay *overlay = palloc(sizeof(Overlay));

	*overlay = (Overlay){CurrentMemoryContext, schema, .by_partition = map_create(),
						 .hash_log = hash_log_create(), .hash_caches = map_create()};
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
	*partition = (ChangedPartition){partition_create(schema, row, schema->origin)};
	array_push(overlay->partitions, partition);
	map_put(overlay->by_partition, partition->name->row, partition);
	return partition;
}

static Streak *
streak_create(const TableSchema *schema, int first)
{
	Streak *streak = palloc(sizeof(Streak));

	*streak = (Streak){first, .by_bucket = map_create(),
					   .keys = schema_has_primary_key(schema) ? key_index_create(schema) : NULL};
	return streak;
}

static void
add_to_shortcuts(Streak *streak, const ManifestEntry *entry, int *files_pushed)
{
	WrittenBucket *bucket = map_get(streak->by_bucket, entry_bucket_key(entry));

	if (bucket == NULL)
	{
		bucket = palloc0(sizeof(WrittenBucket));
		array_push(streak->buckets, bucket);
		map_put(streak->by_bucket, bytes_copy(entry_bucket_key(entry)), bucket);
	}
	bucket->record_count += entry->file.row_count;
	streak->file_count++;
	++*files_pushed;

	/* Without a key, two writers in one statement number their files from the same start. */
	if (bucket->newest.count == 0 ||
		array_last(bucket->newest)->file.max_sequence <= entry->file.max_sequence)
		array_push(bucket->newest, entry);
	if (streak->keys != NULL)
		key_index_add(streak->keys, entry);
}

static void
take_back_from_shortcuts(Streak *streak, const ManifestEntry *entry)
{
	WrittenBucket *bucket = map_get(streak->by_bucket, entry_bucket_key(entry));

	bucket->record_count -= entry->file.row_count;
	streak->file_count--;
	if (bucket->newest.count > 0 && array_last(bucket->newest) == entry)
		bucket->newest.count--;
	if (streak->keys != NULL)
		key_index_take_back(streak->keys, entry);
}

static Layer
layer_create(const Overlay *overlay, ChangedPartition *partition, const PartitionChange *change,
			 CommandId command)
{
	Layer below = overlay->layers.count > 0 ? array_last(overlay->layers) : (Layer){0};
	Layer layer = {.change = change,
				   .partition = partition,
				   .command = command,
				   .last_command = Max(below.last_command, command),
				   .next_row_id = below.next_row_id,
				   .streak_before = partition->streak,
				   .runs_before = partition->new_hashes.count,
				   .dropped_runs_before = partition->dropped_runs,
				   .was_overwritten = partition->is_overwritten};

	array_each(entry, change->provisional)
		layer.next_row_id = Max(layer.next_row_id, end_row_id(&entry->file));
	return layer;
}

void
overlay_push(Overlay *overlay, const PartitionChange *change, CommandId command)
{
	MemoryContext caller = MemoryContextSwitchTo(overlay->context);
	ChangedPartition *partition = provide_partition(overlay, change->partition);

	/* The layer comes first, so that overlay_truncate() finds whatever follows it. */
	array_push(overlay->layers, layer_create(overlay, partition, change, command));
	if (change->kind != CHANGE_WRITE)
		partition->streak = NULL;
	else
	{
		Assert(change_removes_nothing(change) && change->indexes_added.count == 0);
		if (partition->streak == NULL)
			partition->streak = streak_create(overlay->schema, partition->layers.count);
		array_each(entry, change->added)
			add_to_shortcuts(partition->streak, entry, &array_last(overlay->layers).files_pushed);
	}
	partition->is_overwritten |= change->kind == CHANGE_DROP ||
								 (change->kind == CHANGE_WRITE &&
								  (change->premise.conditions & PREMISE_PARTITION_UNCHANGED) != 0);
	if (change->kind == CHANGE_DROP)
		partition->dropped_runs = partition->new_hashes.count;
	array_push_all(partition->new_hashes, change->new_hashes);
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
		for (int i = layer->files_pushed - 1; i >= 0; i--)
			take_back_from_shortcuts(partition->streak, layer->change->added.items[i]);
		partition->streak = layer->streak_before;
		partition->new_hashes.count = layer->runs_before;
		partition->dropped_runs = layer->dropped_runs_before;
		partition->is_overwritten = layer->was_overwritten;
		if (partition->summed_layers > partition->layers.count)
			partition->summed_layers = 0;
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
	return partition->streak != NULL && own.count == own.overlay->layers.count &&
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

/* Only the difference, since the other lists would grow with every layer. */
static const PartitionChange *
difference_of(const PartitionChange *change)
{
	PartitionChange *difference = palloc(sizeof(PartitionChange));

	*difference = (PartitionChange){.partition = change->partition,
									.added = change->added,
									.removed = change->removed,
									.indexes_added = change->indexes_added,
									.indexes_removed = change->indexes_removed};
	return difference;
}

static void
sum_layers(const Overlay *overlay, ChangedPartition *partition, int count)
{
	MemoryContext context =
		AllocSetContextCreate(CurrentMemoryContext, "Paimon own changes", ALLOCSET_SMALL_SIZES);
	MemoryContext caller = MemoryContextSwitchTo(context);
	PartitionChangeArray changes = {0};

	if (partition->summed_layers > 0)
		array_push(changes, partition->sum);
	for (int i = partition->summed_layers; i < count; i++)
		array_push(changes,
				   difference_of(overlay->layers.items[partition->layers.items[i]].change));
	partition->sum = changes_combine(changes).items[0];
	partition->summed_layers = count;
	MemoryContextSwitchTo(caller);

	MemoryContextSetParent(context, overlay->context);
	if (partition->sum_context != NULL)
		MemoryContextDelete(partition->sum_context);
	partition->sum_context = context;
}

/* Only for a reader that sees every layer. Returns how many of the partition's it has applied. */
static int
apply_those_before_streak(OwnChanges own, const ChangedPartition *partition, PartitionState *state)
{
	int count = partition->streak != NULL ? partition->streak->first : partition->layers.count;

	if (count == 0)
		return 0;
	Assert(partition->summed_layers <= count);
	if (partition->summed_layers < count)
		sum_layers(own.overlay, unconstify(ChangedPartition *, partition), count);
	change_apply(partition->sum, state);
	return count;
}

static void
apply_one_by_one(OwnChanges own, PartitionState *state)
{
	const ChangedPartition *partition = find_partition(own, state->row);
	PartitionChangeArray changes = own_changes_of(own, state->row);
	int first = 0;

	if (changes.count == 0)
		return;
	if (changes.count == partition->layers.count)
		first = apply_those_before_streak(own, partition, state);
	for (int i = first; i < changes.count; i++)
	{
		CHECK_FOR_INTERRUPTS();
		change_apply(changes.items[i], state);
	}
}

/* Returns how many files it has left out. */
static int64
add_files_by_key(OwnChanges own, const ChangedPartition *partition, const Filter *filter,
				 FieldArray columns, PartitionState *state)
{
	int64 file_count;

	apply_those_before_streak(own, partition, state);
	file_count = state->files.count + partition->streak->file_count;
	key_index_search(partition->streak->keys, filter, columns, &state->files);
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
		if (filter != NULL && schema_has_primary_key(schema) && can_take_shortcuts(own, partition))
			skipped += add_files_by_key(own, partition, filter, query->columns, state);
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
	array_push_all(outline->indexes, stored->indexes);
	if (!can_take_shortcuts(own, partition))
	{
		apply_one_by_one(own, outline);
		return outline;
	}
	apply_those_before_streak(own, partition, outline);
	array_each(bucket, partition->streak->buckets)
		if (bucket->newest.count > 0)
			array_push(outline->files, array_last(bucket->newest));
	return outline;
}

EntryArray
own_changes_newest_files(OwnChanges own, const PartitionState *stored, const Filter *filter)
{
	const ChangedPartition *partition = find_partition(own, stored->row);
	PartitionState state = {stored->row};

	if (partition == NULL)
		return stored->files;
	array_push_all(state.files, stored->files);
	if (!can_take_shortcuts(own, partition))
		apply_one_by_one(own, &state);
	else
	{
		apply_those_before_streak(own, partition, &state);
		key_index_search_newest(partition->streak->keys, filter, own.overlay->schema->sort_keys,
								&state.files);
	}
	return state.files;
}

int64
own_records_beyond_outline(OwnChanges own, Bytes row, int64 bucket)
{
	const ChangedPartition *partition = find_partition(own, row);
	const WrittenBucket *written =
		partition != NULL && can_take_shortcuts(own, partition)
			? map_get(partition->streak->by_bucket, bytes_of(&bucket, sizeof(bucket)))
			: NULL;

	return written != NULL && written->newest.count > 0
			   ? written->record_count - array_last(written->newest)->file.row_count
			   : 0;
}

HashLog *
own_hash_log(OwnChanges own)
{
	return own.overlay->hash_log;
}

HashCache *
own_hash_cache(OwnChanges own, Bytes row)
{
	MemoryContext caller = MemoryContextSwitchTo(own.overlay->context);
	HashCache *cache = map_get(own.overlay->hash_caches, row);

	if (cache == NULL)
		map_put(own.overlay->hash_caches, bytes_copy(row), cache = hash_cache_create());
	MemoryContextSwitchTo(caller);
	return cache;
}

HashRunArray
own_new_hashes(OwnChanges own, Bytes row)
{
	const ChangedPartition *partition = find_partition(own, row);

	Assert(own.count == own.overlay->layers.count);
	if (partition == NULL || partition->new_hashes.count == 0)
		return (HashRunArray){0};
	return (HashRunArray){partition->new_hashes.items + partition->dropped_runs,
						  partition->new_hashes.count - partition->dropped_runs};
}

PartitionArray
own_partitions_with_new_hashes(OwnChanges own)
{
	PartitionArray partitions = {0};

	if (own.count > 0)
		array_each(partition, own.overlay->partitions)
			if (partition->new_hashes.count > partition->dropped_runs)
				array_push(partitions, unconstify(PartitionState *, partition->name));
	return partitions;
}

int64
own_changes_next_row_id(OwnChanges own)
{
	return own.count > 0 ? own.overlay->layers.items[own.count - 1].next_row_id : 0;
}

bool
own_changes_overwrite(OwnChanges own, Bytes row)
{
	const ChangedPartition *partition = find_partition(own, row);

	return partition != NULL && partition->is_overwritten;
}

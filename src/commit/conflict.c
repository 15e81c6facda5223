/*
 * A change is judged by comparing the partition that it saw with the partition now. Unlike reading
 * each later commit's delta, that stays right when snapshots expire or are rolled back, and when a
 * commit rewrites the base manifests.
 */
#include "commit/conflict.h"

#include "commit/compaction_rebase.h"
#include "table/manifest/lineage.h"
#include "table/schema/features.h"
#include "table/schema/options.h"
#include "table/value/binary_row.h"

typedef enum Difference
{
	DIFFERENCE_NONE,
	DIFFERENCE_INSERTS, /* only new rows */
	DIFFERENCE_OTHER
} Difference;

static bool
same_indexes(const PartitionState *seen, const PartitionState *now)
{
	Map *names;

	if (seen->indexes.count != now->indexes.count || now->indexes.count == 0)
		return seen->indexes.count == now->indexes.count;
	names = map_create();
	array_each(index, seen->indexes)
		map_put(names, bytes_of_string(index->name), index);
	array_each(index, now->indexes)
		if (map_get(names, bytes_of_string(index->name)) == NULL)
			return false;
	return true;
}

/* A column update's file is new too, but it reuses row ids. */
static bool
holds_new_rows(const ChangeSet *set, const DataFile *file)
{
	return file->source != SOURCE_COMPACT && (!set->schema->data_evolution || set->base == NULL ||
											  file->first_row_id >= set->base->next_row_id);
}

static Difference
compare_states(const ChangeSet *set, const PartitionState *seen, const PartitionState *now)
{
	StringInfo identity = makeStringInfo();
	Map *files = entries_by_identity(seen->files);
	int still_there = 0;

	array_each(entry, now->files)
	{
		const ManifestEntry *old = map_get(files, entry_identity(entry, identity));

		if (old != NULL ? old->file.first_row_id != entry->file.first_row_id
						: !holds_new_rows(set, &entry->file))
			return DIFFERENCE_OTHER;
		still_there += old != NULL;
	}
	if (still_there != seen->files.count || !same_indexes(seen, now))
		return DIFFERENCE_OTHER;
	return now->files.count > still_there ? DIFFERENCE_INSERTS : DIFFERENCE_NONE;
}

/* Pending files of a postpone table have no bucket yet, and a rescale passes them through. */
static PartitionState
without_pending_files(const PartitionState *partition)
{
	PartitionState placed = *partition;

	placed.files = (EntryArray){0};
	array_each(entry, partition->files)
		if (entry->bucket != POSTPONED_BUCKET)
			array_push(placed.files, entry);
	return placed;
}

static PartitionState
only_buckets_of(EntryArray files, const PartitionState *partition)
{
	Map *buckets = map_create();
	PartitionState part = {0};

	array_each(entry, files)
		map_put(buckets, bytes_of(&entry->bucket, sizeof(entry->bucket)), entry);
	array_each(entry, partition->files)
		if (map_get(buckets, bytes_of(&entry->bucket, sizeof(entry->bucket))) != NULL)
			array_push(part.files, entry);
	return part;
}

static Difference
find_difference(const ChangeSet *set, const PartitionChange *change, const PartitionState *now)
{
	MemoryContext scratch = context_create("Paimon conflict check");
	MemoryContext caller = MemoryContextSwitchTo(scratch);
	Difference difference;

	if (change->edit == EDIT_APPEND)
	{
		/* Even a compaction counts: it may have swallowed a delete, leaving no trace of it. */
		PartitionState seen_buckets = only_buckets_of(change->files, change->seen);
		PartitionState now_buckets = only_buckets_of(change->files, now);

		difference = compare_states(set, &seen_buckets, &now_buckets);
	}
	else if (change->edit == EDIT_REPLACE && change->files.count > 0)
	{
		PartitionState seen_placed = without_pending_files(change->seen);
		PartitionState now_placed = without_pending_files(now);

		difference = compare_states(set, &seen_placed, &now_placed);
	}
	else
		difference = compare_states(set, change->seen, now);
	MemoryContextSwitchTo(caller);
	MemoryContextDelete(scratch);
	return difference;
}

static bool
appended_files_fit(const PartitionChange *change, const PartitionState *now)
{
	int bucket_count = partition_bucket_count(now);

	array_each(entry, change->files)
		if (entry->total_buckets > 0 && bucket_count != NO_BUCKET_COUNT &&
			bucket_count != entry->total_buckets)
			return false;
	return true;
}

static bool
key_precedes(const TableSchema *schema, Bytes a, Bytes b, const Origin *origin)
{
	FieldArray keys = schema->sort_keys;

	return values_compare(keys, binary_row_values(a, keys, origin),
						  binary_row_values(b, keys, origin)) < 0;
}

static bool
overlaps_keys(const TableSchema *schema, const ManifestEntry *entry, Bytes min_key, Bytes max_key)
{
	return !key_precedes(schema, entry->file.max_key, min_key, entry->provenance.origin) &&
		   !key_precedes(schema, max_key, entry->file.min_key, entry->provenance.origin);
}

/*
 * Our records are numbered above all that we saw. Another's that is numbered as high would win
 * although it was committed first, while a streaming reader would keep ours.
 */
static bool
is_outranked(const TableSchema *schema, const PartitionChange *change, const PartitionState *now)
{
	int64 lowest = PG_INT64_MAX;

	if (!schema_has_primary_key(schema) ||
		option_boolean(schema, OPTION_SEQUENCE_SNAPSHOT_ORDERING))
		return false;
	array_each(ours, change->files)
		lowest = Min(lowest, ours->file.min_sequence);
	array_each(theirs, now->files)
	{
		CHECK_FOR_INTERRUPTS();
		if (theirs->file.max_sequence < lowest)
			continue;
		array_each(ours, change->files)
			if (theirs->bucket == ours->bucket &&
				theirs->file.max_sequence >= ours->file.min_sequence &&
				overlaps_keys(schema, theirs, ours->file.min_key, ours->file.max_key))
				return true;
	}
	return false;
}

static bool
change_holds(const ChangeSet *set, const PartitionChange *change, const PartitionState *now)
{
	Difference difference;

	if (change->edit == EDIT_COMPACT)
		return compaction_holds(set->schema, change, now);
	if (change->edit == EDIT_APPEND)
		return appended_files_fit(change, now) && !is_outranked(set->schema, change, now) &&
			   (!change->guards_keys || find_difference(set, change, now) == DIFFERENCE_NONE);
	difference = find_difference(set, change, now);
	return difference == DIFFERENCE_NONE || (difference == DIFFERENCE_INSERTS &&
											 change->edit == EDIT_VECTORS && set->tolerate_inserts);
}

static const PartitionState *
partition_at(const ChangeSet *set, const TableSnapshot *snapshot, const PartitionState *seen)
{
	PartitionState *wanted = unconstify(PartitionState *, seen);
	PartitionQuery query = partition_query_for(set->schema, (PartitionArray){&wanted, 1, 1});
	PartitionSet found = partitions_read(set->table, set->schema, snapshot, &query);

	return partitions_provide(&found, set->schema, seen->row, set->schema->origin);
}

/* The first snapshot in which the change no longer holds, by bisection. */
static const TableSnapshot *
find_culprit(const ChangeSet *set, const PartitionChange *change, const TableSnapshot *latest)
{
	const TableSnapshot *culprit = latest;

	for (int64 innocent = set->base != NULL ? set->base->id : 0; innocent + 1 < culprit->id;)
	{
		int64 middle = innocent + (culprit->id - innocent) / 2;
		const TableSnapshot *snapshot = snapshot_read(set->table, middle);

		if (snapshot == NULL ||
			change_holds(set, change, partition_at(set, snapshot, change->seen)))
			innocent = middle;
		else
			culprit = snapshot;
	}
	return culprit;
}

static void
fail_conflict(const ChangeSet *set, const PartitionChange *change, const PartitionState *now,
			  const TableSnapshot *latest)
{
	const TableSnapshot *culprit = find_culprit(set, change, latest);
	bool only_inserts =
		change->edit == EDIT_VECTORS && find_difference(set, change, now) == DIFFERENCE_INSERTS;

	ereport(
		ERROR, errcode(ERRCODE_T_R_SERIALIZATION_FAILURE),
		errmsg("could not commit to Paimon table \"%s\": snapshot " INT64_FORMAT " changed %s",
			   set->table->name, culprit->id, partition_describe(set->schema, now)),
		errdetail("Snapshot " INT64_FORMAT
				  " is of the kind %s, and came after this transaction read the table.",
				  culprit->id, culprit->commit_kind),
		only_inserts
			? errhint(
				  "Run the transaction again. To delete while rows are being inserted, set paimon_fdw.delete_tolerates_inserts; the new rows are then not examined.")
			: errhint("Run the transaction again."));
}

static bool
keeps_structural_options(const TableSchema *before, const TableSchema *after)
{
	StringArray keys = differing_option_keys(before, after);

	array_each(key, keys)
		if (option_change_conflicts(key))
			return false;
	return true;
}

/* A replacement under way has emptied the table, and has yet to add its schema. */
static bool
is_replaced(const ChangeSet *set, Table *fresh, int64 schema_id, const TableSnapshot *latest)
{
	return (snapshot_begins_replacement(latest) && !snapshots_are_same(set->base, latest)) ||
		   lineage_is_broken(fresh, set->schema->id, schema_id);
}

/* Returns the latest schema. New columns and most options do a change no harm. */
static const TableSchema *
require_same_table(const ChangeSet *set, const TableSnapshot *latest)
{
	Table *fresh = table_copy(set->table);
	const TableSchema *schema;
	int64 id;

	storage_prefetch(fresh->catalog.storage, table_schema_file(fresh, set->schema->id),
					 UNKNOWN_SIZE);
	id = table_latest_schema_id(fresh);
	schema = id >= set->schema->id ? table_schema(fresh, id) : NULL;

	/* A table that was dropped and made again has our schema's id too, but of another time. */
	if (schema == NULL || (latest == NULL && set->base != NULL) ||
		!json_equal(table_schema(fresh, set->schema->id)->document, set->schema->document) ||
		!keeps_structural_options(set->schema, schema) || is_replaced(set, fresh, id, latest))
		ereport(
			ERROR, errcode(ERRCODE_T_R_SERIALIZATION_FAILURE),
			errmsg(
				"could not commit to Paimon table \"%s\": it was altered after this transaction read it",
				set->table->name),
			errhint("Run the transaction again."));
	require_committable(schema);
	return schema;
}

void
require_base_snapshot(const Table *table, const TableSnapshot *base)
{
	if (base != NULL && !storage_exists(table->catalog.storage, snapshot_file(table, base->id)))
		ereport(ERROR, errcode(ERRCODE_T_R_SERIALIZATION_FAILURE),
				errmsg("could not commit to Paimon table \"%s\": snapshot " INT64_FORMAT
					   ", which this transaction read, has expired",
					   table->name, base->id),
				errhint("Run the transaction again."));
}

static bool
any_guards_keys(PartitionChangeArray changes)
{
	array_each(change, changes)
		if (change->guards_keys)
			return true;
	return false;
}

/* Our records have no value in a new column, so an upsert could blank one that was just written. */
static bool
could_blank_column(const TableSchema *ours, const TableSchema *latest)
{
	array_each(field, latest->fields)
		if (fields_find(ours->fields, field->id) < 0)
			return schema_has_primary_key(ours);
	return false;
}

/* An append does not remember the files that it saw, and guarding its keys needs them. */
static PartitionChangeArray
recall_seen_files(const ChangeSet *set, PartitionQuery *query, bool guards_all)
{
	PartitionChangeArray changes = {0};
	PartitionSet base;

	require_base_snapshot(set->table, set->base);
	base = partitions_read(set->table, set->schema, set->base, query);
	array_each(change, set->changes)
	{
		PartitionChange *copy = palloc(sizeof(PartitionChange));

		*copy = *change;
		copy->guards_keys |= guards_all;
		copy->seen = partitions_provide(&base, set->schema, change->seen->row, set->schema->origin);
		array_push(changes, copy);
	}
	return changes;
}

/* The keys that guard the table were in no other partition, but a new file could hold one. */
static void
require_no_new_files(const ChangeSet *set, const TableSnapshot *latest)
{
	const TableSchema *schema = set->schema;
	PartitionQuery query = {0};
	PartitionSet base, current;
	Bytes min_key = {0}, max_key = {0};

	array_each(change, set->changes)
	{
		if (!change->guards_table)
			continue;
		array_each(entry, change->files)
		{
			if (min_key.data == NULL ||
				key_precedes(schema, entry->file.min_key, min_key, schema->origin))
				min_key = entry->file.min_key;
			if (max_key.data == NULL ||
				key_precedes(schema, max_key, entry->file.max_key, schema->origin))
				max_key = entry->file.max_key;
		}
	}
	if (min_key.data == NULL)
		return;
	require_base_snapshot(set->table, set->base);
	base = partitions_read(set->table, schema, set->base, &query);
	current = partitions_read(set->table, schema, latest, &query);
	array_each(now, current.all)
	{
		const PartitionState *seen = partitions_provide(&base, schema, now->row, schema->origin);
		EntryArray arrived = entries_without(now->files, seen->files);

		CHECK_FOR_INTERRUPTS();
		array_each(entry, arrived)
			if (overlaps_keys(schema, entry, min_key, max_key))
				fail_conflict(set, change_create(EDIT_REPLACE, seen), now, latest);
	}
}

static RebasedChanges
rebase_files(const ChangeSet *set, const TableSnapshot *latest)
{
	const TableSchema *latest_schema = require_same_table(set, latest);
	bool guards_all = could_blank_column(set->schema, latest_schema);
	RebasedChanges rebased = {.schema_id = latest_schema->id};
	PartitionChangeArray changes = set->changes;
	PartitionArray touched = {0};
	PartitionQuery query;
	PartitionSet current;

	if (snapshots_are_same(set->base, latest) || changes.count == 0)
		return (RebasedChanges){rebased.schema_id, set->changes};

	require_no_new_files(set, latest);
	array_each(change, set->changes)
		array_push(touched, unconstify(PartitionState *, change->seen));
	query = partition_query_for(set->schema, touched);
	current = partitions_read(set->table, set->schema, latest, &query);
	if (guards_all || any_guards_keys(changes))
		changes = recall_seen_files(set, &query, guards_all);

	array_each(change, changes)
	{
		PartitionState *now =
			partitions_provide(&current, set->schema, change->seen->row, set->schema->origin);

		CHECK_FOR_INTERRUPTS();
		if (change->if_overtaken == OVERTAKEN_FAILS)
		{
			if (!change_holds(set, change, now))
				fail_conflict(set, change, now, latest);
			array_push(rebased.changes,
					   change->edit == EDIT_COMPACT ? compaction_rebase(change, now) : change);
		}
		else if (now->files.count > 0 &&
				 (change->if_overtaken == OVERTAKEN_DROPS_ANYWAY || change_holds(set, change, now)))
		{
			PartitionChange *drop = change_create(EDIT_REPLACE, now);

			drop->guarded = change->guarded;
			array_push(rebased.changes, drop);
		}
		else if (now->files.count > 0)
			array_push(rebased.spared, now);
	}
	return rebased;
}

/*
 * A job records a key's bucket only once. If its record went with an expired partition, a late row
 * of that key could end up in two buckets after a restart.
 */
static const PartitionChange *
keep_hashes(const PartitionChange *drop)
{
	PartitionChange *change = change_create(EDIT_REPLACE, drop->seen);

	array_each(index, drop->seen->indexes)
		if (strcmp(index->type, HASH_INDEX) == 0)
			array_push(change->indexes, index);
	return change;
}

RebasedChanges
rebase_changes(const ChangeSet *set, const TableSnapshot *latest, Guard *guard)
{
	RebasedChanges rebased = rebase_files(set, latest);
	PartitionChangeArray changes = rebased.changes;

	rebased.changes = (PartitionChangeArray){0};
	array_each(change, changes)
	{
		bool only_expires =
			change->guarded == ONLY(OP_EXPIRE_PARTITIONS) && change->files.count == 0;

		CHECK_FOR_INTERRUPTS();
		if (only_expires && guard_refusal(guard, OP_EXPIRE_PARTITIONS, change->seen) != NULL)
		{
			array_push(rebased.spared, unconstify(PartitionState *, change->seen));
			continue;
		}
		for (int operation = 0; change->guarded >> operation != 0; operation++)
			if ((change->guarded & ONLY(operation)) != 0)
				refuse(guard_refusal(guard, operation, change->seen));
		array_push(rebased.changes, only_expires && set->schema->bucket_mode == BUCKETS_DYNAMIC &&
											guard_sees_open_buckets(guard, change->seen)
										? keep_hashes(change)
										: change);
	}
	return rebased;
}

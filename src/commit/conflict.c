#include "commit/conflict.h"

#include "commit/key_range.h"
#include "commit/premise.h"
#include "table/manifest/lineage.h"
#include "table/schema/features.h"
#include "table/schema/options.h"

typedef struct Rebase
{
	const TableView *base;
	const TableSnapshot *latest;
	Guard *guard;
} Rebase;

static bool
keeps_structural_options(const TableSchema *before, const TableSchema *after)
{
	StringArray keys = differing_option_keys(before, after);

	array_each(key, keys)
		if (option_change_conflicts(key))
			return false;
	return true;
}

/* REPLACE TABLE first empties the table, and then adds its schema. We may come in between. */
static bool
is_replaced(const TableView *base, Table *fresh, int64 schema_id, const TableSnapshot *latest)
{
	return (snapshot_begins_replacement(latest) && !snapshots_are_same(base->snapshot, latest)) ||
		   lineage_is_broken(fresh, base->schema->id, schema_id);
}

const TableSchema *
require_same_table(const TableView *base, const TableSnapshot *latest)
{
	Table *fresh = table_copy(base->table);
	const TableSchema *schema;
	int64 id;

	storage_prefetch(fresh->catalog.storage, table_schema_file(fresh, base->schema->id),
					 UNKNOWN_SIZE);
	id = table_latest_schema_id(fresh);
	schema = id >= base->schema->id ? table_schema(fresh, id) : NULL;

	/* A table that was dropped and made again has our schema's id too, but of another time. */
	if (schema == NULL || (latest == NULL && base->snapshot != NULL) ||
		!json_equal(table_schema(fresh, base->schema->id)->document, base->schema->document) ||
		!keeps_structural_options(base->schema, schema) || is_replaced(base, fresh, id, latest))
		ereport(
			ERROR, errcode(ERRCODE_T_R_SERIALIZATION_FAILURE),
			errmsg(
				"could not commit to Paimon table \"%s\": it was altered after this transaction read it",
				base->table->name),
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

static PartitionState *
provide_partition(const Rebase *rebase, PartitionSet *set, Bytes row)
{
	return partitions_provide(set, rebase->base->schema, row, rebase->base->schema->origin);
}

static PartitionSet
read_partitions(const Rebase *rebase, const TableSnapshot *snapshot, PartitionQuery query)
{
	PartitionSet set = partitions_read(rebase->base->table, rebase->base->schema, snapshot, &query);

	if (snapshot == rebase->base->snapshot)
		own_changes_apply(rebase->base->own, &query, &set);
	return set;
}

static PartitionSet
read_changed_partitions(const Rebase *rebase, const TableSnapshot *snapshot,
						PartitionChangeArray changes)
{
	PartitionSet wanted = {.by_row = map_create()};

	array_each(change, changes)
		provide_partition(rebase, &wanted, change->partition);
	return read_partitions(rebase, snapshot, partition_query_for(rebase->base->schema, wanted.all));
}

/* The first snapshot in which the premise no longer holds, by bisection. */
static const TableSnapshot *
find_culprit(const Rebase *rebase, const PartitionChange *change)
{
	const TableSnapshot *culprit = rebase->latest;

	for (int64 innocent = Max(view_snapshot_id(rebase->base), 0); innocent + 1 < culprit->id;)
	{
		int64 middle = innocent + (culprit->id - innocent) / 2;
		const TableSnapshot *snapshot = snapshot_read(rebase->base->table, middle);
		PartitionSet then;

		if (snapshot != NULL)
			then = read_changed_partitions(rebase, snapshot, (PartitionChangeArray){&change, 1, 1});
		if (snapshot == NULL || premise_holds(rebase->base, change,
											  provide_partition(rebase, &then, change->partition)))
			innocent = middle;
		else
			culprit = snapshot;
	}
	return culprit;
}

static void
fail_conflict(const Rebase *rebase, const PartitionChange *change, const PartitionState *now)
{
	const TableView *base = rebase->base;
	const TableSnapshot *culprit = find_culprit(rebase, change);
	bool only_inserts =
		(change->premise.conditions_without_job & PREMISE_PARTITION_UNCHANGED) != 0 &&
		premise_holds(base, change_create(change->premise.seen, PREMISE_ONLY_INSERTS), now);

	ereport(
		ERROR, errcode(ERRCODE_T_R_SERIALIZATION_FAILURE),
		errmsg("could not commit to Paimon table \"%s\": snapshot " INT64_FORMAT " changed %s",
			   base->table->name, culprit->id, partition_describe(base->schema, now)),
		errdetail("Snapshot " INT64_FORMAT
				  " is of the kind %s, and came after this transaction read the table.",
				  culprit->id, culprit->commit_kind),
		only_inserts
			? errhint(
				  "Run the transaction again. To delete while rows are being inserted, set paimon_fdw.delete_tolerates_inserts; the new rows are then not examined.")
			: errhint("Run the transaction again."));
}

/*
 * The statement found its keys in no other partition, but a new file anywhere could hold one. A
 * pending file is not sorted, so its entry has no range of keys to go by.
 */
static void
require_unchanged_key_range(const Rebase *rebase, PartitionChangeArray changes)
{
	const TableView *base = rebase->base;
	KeyRange range = {0};
	PartitionSet before, current;

	array_each(change, changes)
		if ((change->premise.conditions & PREMISE_KEY_RANGE_UNCHANGED) != 0)
			array_each(entry, change->added)
				key_range_extend(&range, base->schema, entry);
	if (range.min.data == NULL)
		return;
	require_base_snapshot(base->table, base->snapshot);
	before = read_partitions(rebase, base->snapshot, (PartitionQuery){0});
	current = read_partitions(rebase, rebase->latest, (PartitionQuery){0});
	array_each(now, current.all)
	{
		const PartitionState *seen = provide_partition(rebase, &before, now->row);
		Map *known = entries_by_name(seen->files);

		/* By name, since a file that has only got another entry has no new key. */
		CHECK_FOR_INTERRUPTS();
		array_each(entry, now->files)
			if (map_get(known, bytes_of_string(entry->file.name)) == NULL &&
				(entry->bucket == POSTPONED_BUCKET ||
				 key_range_overlaps(range, base->schema, entry)))
				fail_conflict(rebase, change_create(seen, PREMISE_PARTITION_UNCHANGED), now);
	}
}

static bool
has_new_column(const TableSchema *ours, const TableSchema *latest)
{
	array_each(field, latest->fields)
		if (fields_find(ours->fields, field->id) < 0)
			return true;
	return false;
}

/* Under snapshot ordering, a write need not care who else has written its keys. */
static bool
writes_keys_blindly(const TableSchema *schema, const Premise *premise)
{
	return schema_has_primary_key(schema) && (premise->conditions & PREMISE_BUCKET_COUNT) != 0 &&
		   (premise->conditions & (PREMISE_KEYS_UNWRITTEN | PREMISE_ROWS_KEPT)) == 0;
}

/*
 * Copies the changes and completes their premises: it reads "seen" where that was left out, and
 * requires unchanged buckets if the table has got a column.
 */
static PartitionChangeArray
complete_premises(const Rebase *rebase, PartitionChangeArray changes, const TableSchema *latest)
{
	const TableView *base = rebase->base;
	bool lacks_column = has_new_column(base->schema, latest);
	PartitionChangeArray copies = {0};
	PartitionSet before = {0};

	array_each(change, changes)
	{
		PartitionChange *copy = change_shallow_copy(change);
		Premise *premise = &copy->premise;

		if (premise->conditions_without_job != 0 &&
			guard_company(rebase->guard, change->partition, false).kind == JOB_NONE)
			premise->conditions |= premise->conditions_without_job;

		/* Our records have no value there, and could blank one that another writer has just set. */
		if (lacks_column && writes_keys_blindly(base->schema, premise))
			premise->conditions |= PREMISE_BUCKETS_UNCHANGED;
		if (premise->seen == NULL && (premise->conditions & CONDITIONS_ON_SEEN) != 0)
		{
			if (before.by_row == NULL)
			{
				require_base_snapshot(base->table, base->snapshot);
				before = read_changed_partitions(rebase, base->snapshot, changes);
			}
			premise->seen = provide_partition(rebase, &before, change->partition);
		}
		array_push(copies, copy);
	}
	return copies;
}

static void
check_premises(const Rebase *rebase, PartitionChangeArray changes, const TableSchema *latest,
			   RebasedChanges *result)
{
	PartitionSet current;

	require_unchanged_key_range(rebase, changes);
	current = read_changed_partitions(rebase, rebase->latest, changes);
	changes = complete_premises(rebase, changes, latest);
	array_each(change, changes)
	{
		PartitionState *now = provide_partition(rebase, &current, change->partition);
		IfOvertaken if_overtaken = change->premise.if_overtaken;

		CHECK_FOR_INTERRUPTS();
		if (if_overtaken == OVERTAKEN_FAILS)
		{
			if (!premise_holds(rebase->base, change, now))
				fail_conflict(rebase, change, now);
			array_push(result->changes, change);
		}
		else if (now->files.count == 0)
			continue; /* another writer has dropped it for us */
		else if (if_overtaken == OVERTAKEN_DROPS_ANYWAY || premise_holds(rebase->base, change, now))
		{
			PartitionChange *drop = change_create_drop(now);

			drop->premise.guarded = change->premise.guarded;
			array_push(result->changes, drop);
		}
		else
			array_push(result->spared, now);
	}
}

/*
 * With dynamic buckets, a job records a key's bucket only when it first meets the key
 * (PartitionIndex). If that record went with an expired partition while the job still remembers the
 * key, a late row could end up in two buckets after a restart.
 */
static const PartitionChange *
keep_hash_indexes(const PartitionChange *drop)
{
	PartitionChange *change = change_shallow_copy(drop);

	change->indexes_removed = (IndexEntryArray){0};
	array_each(index, drop->indexes_removed)
		if (strcmp(index->type, HASH_INDEX) != 0)
			array_push(change->indexes_removed, index);
	return change;
}

/* An expiry gives way to a job for the one partition. Any other change fails the commit. */
static void
ask_guard(Guard *guard, RebasedChanges *result)
{
	const TableSchema *schema = guard->schema;
	PartitionChangeArray changes = result->changes;

	result->changes = (PartitionChangeArray){0};
	array_each(change, changes)
	{
		OperationSet guarded = change->premise.guarded;
		bool only_expires = guarded == ONLY(OP_EXPIRE_PARTITIONS) && change->added.count == 0;
		const PartitionState *partition =
			change->premise.seen != NULL
				? change->premise.seen
				: partition_create(schema, change->partition, schema->origin);

		CHECK_FOR_INTERRUPTS();
		if (only_expires && guard_refusal(guard, OP_EXPIRE_PARTITIONS, partition) != NULL)
		{
			array_push(result->spared, unconstify(PartitionState *, partition));
			continue;
		}
		guard_require_again(guard, guarded, partition);
		if (only_expires && schema->bucket_mode == BUCKETS_DYNAMIC &&
			guard_sees_open_buckets(guard, partition))
			change = keep_hash_indexes(change);
		array_push(result->changes, change);
	}
}

RebasedChanges
rebase_changes(const TableView *base, PartitionChangeArray changes, Guard *guard)
{
	Rebase rebase = {base, guard->snapshot, guard};
	const TableSchema *latest_schema = require_same_table(base, rebase.latest);
	RebasedChanges result = {latest_schema->id};

	if (snapshots_are_same(base->snapshot, rebase.latest) || changes.count == 0)
		result.changes = changes;
	else
		check_premises(&rebase, changes, latest_schema, &result);
	ask_guard(guard, &result);
	return result;
}

#include "action/lift/sequel.h"

#include "action/lift/lift.h"
#include "table/schema/options.h"

static bool
is_new(const ManifestEntry *entry)
{
	return entry->bucket >= 0 && entry->file.level == 0;
}

bool
needs_sequel(const TableSchema *schema, PartitionChangeArray change)
{
	array_each(part, change)
	{
		if (part->caps.count > 0)
			return true;
		array_each(entry, part->added)
			if (is_new(entry) && table_needs_lifting(schema))
				return true;
	}
	return false;
}

/*
 * What a job has added to a capped bucket since our change must stay out: its numbers follow the
 * floor, and so may equal ours until those are lowered.
 */
static const PartitionState *
without_later_files(const PartitionChange *change, const PartitionState *now)
{
	PartitionState *rest = memcpy(palloc(sizeof(*now)), now, sizeof(*now));
	Map *capped = map_create();
	Map *earlier = map_create();

	array_each(cap, change->caps)
		array_each(entry, cap.files)
		{
			map_put(capped, entry_bucket_key(entry), entry);
			map_put(earlier, bytes_of_string(entry->file.name), entry);
		}
	rest->files = (EntryArray){0};
	array_each(entry, now->files)
		if (!is_new(entry) || map_get(capped, entry_bucket_key(entry)) == NULL ||
			map_get(earlier, bytes_of_string(entry->file.name)) != NULL)
			array_push(rest->files, entry);
	return rest;
}

/* Those that have a cap, and those that the change has left new records in. */
static LiftRequestArray
choose_buckets(const TableSchema *schema, const PartitionChange *change, const PartitionState *now)
{
	LiftRequestArray waiting = buckets_to_lift(schema, now);
	LiftRequestArray chosen = {0};
	Map *written = map_create();

	array_each(entry, change->added)
		if (is_new(entry))
			map_put(written, entry_bucket_key(entry), entry);
	array_each(cap, change->caps)
	{
		array_push(chosen, (LiftRequest){now, cap.bucket, cap.floor});
		map_remove(written, bytes_of(&cap.bucket, sizeof(cap.bucket)));
	}
	array_each(request, waiting)
		if (map_get(written, bytes_of(&request.bucket, sizeof(request.bucket))) != NULL)
			array_push(chosen, request);
	return chosen;
}

/* A cap was given when no compactor was to be seen, and is needed whoever has come since. */
static bool
is_left_to_us(const TableView *view, const PartitionChange *change)
{
	return change->caps.count > 0 ||
		   leaves_compaction_to_us(
			   guard_company(view->guard, change->partition, change->premise.guarded == 0));
}

static void
report_delay(const TableView *view)
{
	if (hides_level_zero(view->schema))
		ereport(NOTICE,
				errmsg("the change to Paimon table \"%s\" shows when its compaction job has run",
					   view->table->name),
				errdetail("Readers of this table skip new files until they are compacted."));
}

PartitionChangeArray
write_sequel(const TableView *view, PartitionChangeArray change, StagedFiles *staged)
{
	const TableSchema *schema = view->schema;
	PartitionSet wanted = {.by_row = map_create()};
	Map *ours = map_create();
	LiftRequestArray requests = {0};
	PartitionChangeArray lifts;
	PartitionQuery query;
	PartitionSet now;

	array_each(part, change)
		if (is_left_to_us(view, part))
		{
			partitions_provide(&wanted, schema, part->partition, schema->origin);
			map_put(ours, part->partition, part);
		}
	if (wanted.all.count < change.count)
		report_delay(view);
	if (wanted.all.count == 0)
		return (PartitionChangeArray){0};

	query = partition_query_for(schema, wanted.all);
	now = view_partitions(view, &query);
	array_each(partition, wanted.all)
	{
		const PartitionChange *part = map_get(ours, partition->row);
		const PartitionState *state =
			partitions_provide(&now, schema, partition->row, schema->origin);

		array_push_all(requests, choose_buckets(schema, part, without_later_files(part, state)));
	}
	lifts = lift_buckets(view, requests, staged);
	array_each(lift, lifts)
	{
		const PartitionChange *part = map_get(ours, lift->partition);

		unconstify(PartitionChange *, lift)->premise.guarded =
			part->premise.guarded != 0 ? ONLY(OP_COMPACT) : 0;
	}
	return lifts;
}

#include "action/lookup/sequel.h"

#include "action/lookup/lift.h"
#include "base/settings.h"

static bool
is_new(const ManifestEntry *entry)
{
	return entry->bucket >= 0 && entry->file.level == 0;
}

bool
needs_sequel(const TableSchema *schema, PartitionChangeArray change)
{
	if (!table_needs_lifting(schema))
		return false;
	array_each(part, change)
		array_each(entry, part->added)
			if (is_new(entry))
				return true;
	return false;
}

/* Those that the change has written to, unless a job compacts the partition. */
static LiftRequestArray
choose_buckets(const TableView *view, const PartitionChange *change, const PartitionState *now)
{
	LiftRequestArray waiting = buckets_to_lift(view->schema, now);
	LiftRequestArray chosen = {0};
	Map *written = map_create();

	if (!settings.jobs_are_stopped && guard_refusal(view->guard, OP_COMPACT, now) != NULL)
		return chosen;
	array_each(entry, change->added)
		if (is_new(entry))
			map_put(written, entry_bucket_key(entry), entry);
	array_each(request, waiting)
		if (map_get(written, bytes_of(&request.bucket, sizeof(request.bucket))) != NULL)
			array_push(chosen, request);
	return chosen;
}

PartitionChangeArray
write_sequel(const TableView *view, PartitionChangeArray change, StagedFiles *staged)
{
	const TableSchema *schema = view->schema;
	PartitionSet wanted = {.by_row = map_create()};
	LiftRequestArray requests = {0};
	PartitionChangeArray lifts;
	PartitionQuery query;
	PartitionSet now;

	array_each(part, change)
		partitions_provide(&wanted, schema, part->partition, schema->origin);
	query = partition_query_for(schema, wanted.all);
	now = view_partitions(view, &query);
	array_each(part, change)
		array_push_all(requests, choose_buckets(view, part,
												partitions_provide(&now, schema, part->partition,
																   schema->origin)));

	lifts = lift_buckets(view, requests, staged);
	array_each(lift, lifts)
		unconstify(PartitionChange *, lift)->premise.guarded =
			settings.jobs_are_stopped ? 0 : ONLY(OP_COMPACT);
	return lifts;
}

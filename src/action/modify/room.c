#include "action/modify/room.h"

#include "table/jobs/floor.h"

typedef ArrayOf(PartitionChange *) ChangeArray;

static Company
company_of(const TableView *view, const PartitionChange *change)
{
	return guard_company(view->guard, change->partition, change->premise.guarded == 0);
}

static int
by_bucket_then_highest(const void *a, const void *b, void *unused)
{
	const BucketNumber *left = a;
	const BucketNumber *right = b;

	return left->bucket != right->bucket ? THREE_WAY(left->bucket, right->bucket)
										 : THREE_WAY(right->number, left->number);
}

static void
fail_without_room(const TableView *view, const PartitionState *partition)
{
	ereport(
		ERROR, errcode(ERRCODE_T_R_SERIALIZATION_FAILURE),
		errmsg(
			"could not commit to Paimon table \"%s\": a streaming job has just written one of the keys in %s",
			view->table->name, partition_describe(view->schema, partition)),
		errdetail(
			"No sequence number is free between the key's last record and the job's next, and only a compaction could free one."),
		errhint(
			"Run the transaction again when the job has written another row to that bucket. Or stop the job and any compactor with savepoints, and set paimon_fdw.jobs_are_stopped."));
}

static BucketCap
cap_bucket(const PartitionChange *change, const PartitionState *stored, int64 bucket, int64 floor)
{
	BucketCap cap = {bucket, floor};
	PartitionState after = {0};

	array_push_all(after.files, stored->files);
	change_apply(change, &after);
	array_each(entry, after.files)
		if (entry->bucket == bucket)
			array_push(cap.files, entry);
	return cap;
}

static void
review_partition(const TableView *latest, PartitionChange *change, const PartitionState *stored)
{
	BucketNumberArray needs = {0};

	array_push_all(needs, change->floors_needed);
	array_sort(needs, by_bucket_then_highest, NULL);
	for (int i = 0; i < needs.count; i++)
	{
		BucketNumber need = needs.items[i];
		int64 floor;

		if (i > 0 && need.bucket == needs.items[i - 1].bucket)
			continue;
		CHECK_FOR_INTERRUPTS();
		floor = bucket_floor(latest->guard, stored, need.bucket);
		if (need.number <= floor)
			continue;
		if (!leaves_compaction_to_us(company_of(latest, change)))
			fail_without_room(latest, stored);
		array_push(change->caps, cap_bucket(change, stored, need.bucket, floor));
	}
}

/* Running the transaction again is no remedy for what the guard will refuse. */
static void
require_no_hazard(const TableView *latest, const PartitionChange *change)
{
	guard_require_again(
		latest->guard, change->premise.guarded,
		partition_create(latest->schema, change->partition, latest->schema->origin));
}

/*
 * Point lookups go by level. A job that compacts moves its later records above level 0, where our
 * file stays until the job opens the bucket anew.
 */
static void
warn_of_stale_lookups(const TableView *view, ChangeArray changes)
{
	bool job_compacts = false;

	array_each(change, changes)
		job_compacts |= company_of(view, change).kind == JOB_COMPACTING;
	if (job_compacts)
		ereport(
			WARNING,
			errmsg("a streaming job that compacts is writing Paimon table \"%s\" too",
				   view->table->name),
			errdetail(
				"If it writes one of the changed keys again, queries see that, but Flink's lookup joins may not until it has restarted and compacted."),
			errhint(
				"To rule that out, set the table's option write-only, submit the job again, and call paimon.compact() regularly."));
}

void
review_room(const Review *review)
{
	const TableView *latest = review->latest;
	const TableSchema *schema = latest->schema;
	PartitionSet wanted = {.by_row = map_create()};
	ChangeArray changes = {0};
	PartitionQuery query;
	PartitionSet stored;

	array_each(change, review->changes)
		if (change->floors_needed.count > 0 && company_of(latest, change).has_writer)
		{
			require_no_hazard(latest, change);
			partitions_provide(&wanted, schema, change->partition, schema->origin);
			array_push(changes, change);
		}
	if (changes.count == 0)
		return;
	query = partition_query_for(schema, wanted.all);
	stored = view_partitions(latest, &query);
	array_each(change, changes)
		review_partition(latest, change,
						 partitions_provide(&stored, schema, change->partition, schema->origin));
	if (review->reviewed == review->base->snapshot)
		warn_of_stale_lookups(latest, changes);
}

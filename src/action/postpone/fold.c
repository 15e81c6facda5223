#include "action/postpone/fold.h"

#include "action/lift/lift.h"
#include "action/postpone/replay.h"
#include "action/refusal.h"
#include "base/settings.h"
#include "write/router/postponed_router.h"

/* A rescale and a restore keep pending files, and a drop takes them along. */
#define CONDITIONS_OF_MAINTENANCE (PREMISE_ONLY_POSTPONED_WRITES | PREMISE_PARTITION_UNCHANGED)

/* A partition to fold, and the bucket count that it is to have. */
typedef struct Fold
{
	const PartitionState *partition;
	int bucket_count;
} Fold;

typedef ArrayOf(Fold) FoldArray;

static FoldArray
plan_folds(const TableView *view, PartitionArray partitions)
{
	FoldArray folds = {0};

	array_each(partition, partitions)
	{
		/* The fold is published first, so it cannot build on a rescale, for example. */
		if (own_changes_of(view->own, partition->row).count > 0)
			ereport(
				ERROR, errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
				errmsg(
					"cannot fold the pending files of %s of Paimon table \"%s\": this transaction has changed it",
					partition_describe(view->schema, partition), view->table->name),
				errhint("Commit first."));
		array_push(folds, (Fold){partition, postponed_bucket_count(view, partition)});
	}
	return folds;
}

static PartitionChangeArray
run_folds(const TableView *view, FoldArray folds, StagedFiles *staged)
{
	FileMaker *maker = file_maker_create(view->table, view->schema, staged);
	PartitionChangeArray changes = {0};
	EntryArray pending = {0};
	Map *arrivals;

	if (folds.count == 0)
		return changes;
	refuse(schema_refusal(view->schema, OP_COMPACT));
	array_each(fold, folds)
	{
		PartitionChange *change = change_create(fold.partition, PREMISE_REMOVED_FILES_UNCHANGED |
																	PREMISE_ONLY_POSTPONED_WRITES);

		change->removed = pending_files(view->schema, fold.partition);
		if (change->removed.count > 1)
			array_push_all(pending, change->removed);
		array_push(changes, change);
	}
	arrivals = find_arrivals(view, pending);
	for (int i = 0; i < folds.count; i++)
		replay_pending_files(view, arrivals, folds.items[i].bucket_count, maker,
							 unconstify(PartitionChange *, changes.items[i]));
	return changes;
}

PartitionChangeArray
fold_pending_files(const TableView *view, PartitionArray partitions, StagedFiles *staged)
{
	return run_folds(view, plan_folds(view, partitions), staged);
}

PartitionState *
partition_after_fold(const PartitionChange *fold)
{
	const PartitionState *before = fold->premise.seen;
	PartitionState *after = palloc(sizeof(PartitionState));

	*after = (PartitionState){before->row, before->values, .last_update = before->last_update};
	array_push_all(after->files, before->files);
	array_push_all(after->indexes, before->indexes);
	change_apply(fold, after);
	return after;
}

static PartitionChangeArray
fold_and_lift(const TableView *view, FoldArray folds, bool jobs_are_stopped, StagedFiles *staged)
{
	LiftRequestArray requests = {0};
	PartitionChangeArray changes;
	OperationSet guarded = 0;

	array_each(fold, folds)
		guarded = guard_require(view->guard, OP_INSERT, fold.partition, jobs_are_stopped);
	changes = run_folds(view, folds, staged);
	array_each(change, changes)
	{
		unconstify(PartitionChange *, change)->premise.guarded = guarded;
		if (leaves_compaction_to_us(
				guard_company(view->guard, change->partition, jobs_are_stopped)))
			array_push_all(requests, buckets_to_lift(view->schema, partition_after_fold(change)));
	}
	array_push_all(changes, lift_buckets(view, requests, staged));
	return changes;
}

PartitionChangeArray
fold_for_change(const TableView *view, PartitionArray partitions, StagedFiles *staged)
{
	return fold_and_lift(view, plan_folds(view, partitions), settings.jobs_are_stopped, staged);
}

/*
 * Most changes have had their keys searched for in the pending files (action/modify/rivals.h),
 * which can then do them no harm. Such a change folds them once, and does not chase a busy job. If
 * it has rewritten a bucket it leaves them, since the fold would conflict with it. Under snapshot
 * ordering there is no such search, and no file may be left.
 */
static bool
must_fold_before(const Review *review, const PartitionChange *change)
{
	uint32 conditions = change->premise.conditions;

	if ((conditions & CONDITIONS_OF_MAINTENANCE) != 0)
		return false;
	if ((conditions & (PREMISE_KEYS_UNWRITTEN | PREMISE_ROWS_KEPT)) == 0)
		return true;
	return snapshots_are_same(review->reviewed, review->base->snapshot) &&
		   change_removes_nothing(change) && change->indexes_added.count == 0;
}

/* A partition that has no count yet must get the one that the change has hashed its rows with. */
static int
bucket_count_for(const TableView *view, const PartitionState *partition,
				 const PartitionChange *change)
{
	return partition_bucket_count(partition) == NO_BUCKET_COUNT && change->added.count > 0
			   ? (int) change->added.items[0]->total_buckets
			   : postponed_bucket_count(view, partition);
}

void
review_pending_files(Review *review)
{
	const TableView *latest = review->latest;
	const TableSchema *schema = latest->schema;
	PartitionSet wanted = {.by_row = map_create()};
	bool jobs_are_stopped = true;
	FoldArray folds = {0};
	PartitionQuery query;
	PartitionSet now;

	if (schema->bucket_mode != BUCKETS_POSTPONED ||
		snapshots_are_same(review->base->snapshot, latest->snapshot))
		return;
	array_each(change, review->changes)
		if (must_fold_before(review, change))
			partitions_provide(&wanted, schema, change->partition, schema->origin);
	if (wanted.all.count == 0)
		return;
	query = partition_query_for(schema, wanted.all);
	now = view_partitions(latest, &query);
	array_each(change, review->changes)
	{
		const PartitionState *partition = map_get(now.by_row, change->partition);

		if (!must_fold_before(review, change) || partition == NULL ||
			pending_files(schema, partition).count == 0)
			continue;
		array_push(folds, (Fold){partition, bucket_count_for(latest, partition, change)});
		jobs_are_stopped &= change->premise.guarded == 0;
	}
	array_push_all(review->prelude, fold_and_lift(latest, folds, jobs_are_stopped, review->staged));
}

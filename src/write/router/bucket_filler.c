#include "write/router/bucket_filler.h"

#include "base/settings.h"
#include "table/hash/hash_index.h"
#include "table/schema/options.h"

struct BucketFiller
{
	const TableView *view;
	IntegerArray counts;
	int64 target_count;
	int limit; /* on the buckets' numbers */
	bool may_overfill;

	/* No bucket below the first is used and has room, and none below the second is unused. */
	int next_with_room;
	int next_unused;

	int bucket;
	int64 room; /* the keys that it gets before another is picked */
};

BucketFiller *
bucket_filler_create(const TableView *view, const PartitionTarget *target, IntegerArray counts)
{
	const TableSchema *schema = view->schema;
	int64 limit = option_integer(schema, OPTION_DYNAMIC_BUCKET_MAX_BUCKETS);
	BucketFiller *filler = palloc(sizeof(BucketFiller));

	if (limit < 1 && limit != -1)
		fail_bad_option(schema, option_key(schema, OPTION_DYNAMIC_BUCKET_MAX_BUCKETS),
						"-1 or positive");
	target->change->premise.guarded |=
		guard_require(view->guard, OP_PLACE_KEYS, target->state, settings.jobs_are_stopped);
	*filler = (BucketFiller){
		.view = view,
		.counts = counts,
		.target_count = Max(option_integer(schema, OPTION_DYNAMIC_BUCKET_TARGET_ROW_NUM), 1),
		.limit = limit == -1 ? LAST_DYNAMIC_BUCKET : (int) Min(limit, LAST_DYNAMIC_BUCKET),
		.may_overfill = limit != -1};
	return filler;
}

static int
emptiest_bucket(const BucketFiller *filler)
{
	int emptiest = 0;

	if (!filler->may_overfill)
		ereport(ERROR, errcode(ERRCODE_PROGRAM_LIMIT_EXCEEDED),
				errmsg("a partition of Paimon table \"%s\" would have more than %d buckets",
					   filler->view->table->name, filler->limit),
				errhint("Raise the table's option \"%s\".",
						option_key(filler->view->schema, OPTION_DYNAMIC_BUCKET_TARGET_ROW_NUM)));
	for (int bucket = 1; bucket < filler->limit; bucket++)
		if (filler->counts.items[bucket] < filler->counts.items[emptiest])
			emptiest = bucket;
	return emptiest;
}

/* A bucket with room, or else a new one, or else one that is full. */
static int
pick_bucket(BucketFiller *filler)
{
	const int64 *counts = filler->counts.items;
	int end = Min(filler->counts.count, filler->limit);

	for (; filler->next_with_room < end; filler->next_with_room++)
		if (counts[filler->next_with_room] > 0 &&
			counts[filler->next_with_room] < filler->target_count)
			return filler->next_with_room;
	while (filler->next_unused < end && counts[filler->next_unused] > 0)
		filler->next_unused++;
	return filler->next_unused < filler->limit ? filler->next_unused : emptiest_bucket(filler);
}

int
bucket_filler_next(BucketFiller *filler)
{
	if (filler->room == 0)
	{
		filler->bucket = pick_bucket(filler);
		count_in_bucket(&filler->counts, filler->bucket, 0);
		filler->room = filler->target_count - filler->counts.items[filler->bucket];
		if (filler->room <= 0)
			filler->room = Min(filler->target_count, MAX_RUN_HASHES);
	}
	filler->room--;
	filler->counts.items[filler->bucket]++;
	return filler->bucket;
}

int
dynamic_bucket_count(const TableView *view, const PartitionState *partition)
{
	return UNHASHED_BUCKETS;
}

#include "action/modify/rivals.h"

#include "commit/conflict.h"
#include "table/jobs/snapshot_walk.h"
#include "table/manifest/manifest_reader.h"
#include "write/key/key_search.h"

#define CONDITIONS_ON_KEYS (PREMISE_KEYS_UNWRITTEN | PREMISE_ROWS_KEPT)

/* What we keep of another writer's snapshot that may have changed rows. */
typedef struct Rival
{
	int64 id;
	const char *kind;
	ManifestListName delta;
	const char *index_manifest; /* or NULL, as is the next */
	const char *parent_index_manifest;
} Rival;

typedef struct ContestedBucket
{
	EntryArray ours;
	EntryArray theirs;
} ContestedBucket;

typedef struct ContestedPartition
{
	const PartitionChange *change;
	EntryArray ours; /* the files that have its keys */
	ArrayOf(ContestedBucket *) buckets;
	Map *by_bucket;
	EntryArray postponed; /* of theirs, which may have keys of any bucket */
} ContestedPartition;

typedef struct Contest
{
	const Review *review;
	Table *table;
	ArrayOf(ContestedPartition *) partitions;
	Map *by_partition;
	ArrayOf(Rival *) rivals;
	Map *rivals_by_file;
} Contest;

static void
add_partition(Contest *contest, const PartitionChange *change)
{
	ContestedPartition *partition = palloc(sizeof(ContestedPartition));

	*partition =
		(ContestedPartition){change, change->written.count > 0 ? change->written : change->added,
							 .by_bucket = map_create()};
	array_each(entry, partition->ours)
	{
		ContestedBucket *bucket = map_get(partition->by_bucket, entry_bucket_key(entry));

		if (bucket == NULL)
		{
			bucket = palloc0(sizeof(ContestedBucket));
			array_push(partition->buckets, bucket);
			map_put(partition->by_bucket, entry_bucket_key(entry), bucket);
		}
		array_push(bucket->ours, entry);
	}
	array_push(contest->partitions, partition);
	map_put(contest->by_partition, change->partition, partition);
}

static bool
relies_on_rows(const ContestedPartition *partition)
{
	return (partition->change->premise.conditions & PREMISE_ROWS_KEPT) != 0;
}

static const char *
describe_partition(const Contest *contest, const ContestedPartition *partition)
{
	const TableSchema *schema = contest->review->base->schema;

	return partition_describe(
		schema, partition_create(schema, partition->change->partition, schema->origin));
}

/* No key is named: it may be one that the user must not read. */
static void
fail_conflict(const Contest *contest, const ContestedPartition *partition, const Rival *rival,
			  const char *deed)
{
	ereport(ERROR, errcode(ERRCODE_T_R_SERIALIZATION_FAILURE),
			errmsg("could not commit to Paimon table \"%s\": snapshot " INT64_FORMAT " changed %s",
				   contest->table->name, rival->id, describe_partition(contest, partition)),
			errdetail("Snapshot " INT64_FORMAT
					  " is of the kind %s, came after this transaction read the table, and %s.",
					  rival->id, rival->kind, deed),
			errhint("Run the transaction again."));
}

static void
require_rows_kept(const Contest *contest, const Rival *rival, Bytes row, int64 bucket)
{
	const ContestedPartition *partition = map_get(contest->by_partition, row);

	if (partition != NULL && relies_on_rows(partition) &&
		map_get(partition->by_bucket, bytes_of(&bucket, sizeof(bucket))) != NULL)
		fail_conflict(contest, partition, rival, "removed rows from a bucket that it writes");
}

/* Returns false unless the table's history leads back to the snapshot that was reviewed last. */
static bool
find_rivals(Contest *contest)
{
	const Review *review = contest->review;
	const TableSnapshot *snapshot = review->latest->snapshot;
	int64 reviewed_id = review->reviewed != NULL ? review->reviewed->id : 0;
	SnapshotWalk walk = snapshot_walk_begin(contest->table, snapshot);
	int64 unread_id = snapshot->id;
	bool is_whole;

	while (snapshot != NULL && snapshot->id > reviewed_id)
	{
		Rival *rival = NULL;

		if (strcmp(snapshot->commit_kind, "COMPACT") != 0 &&
			strcmp(snapshot->commit_user, review->user) != 0)
		{
			rival = palloc(sizeof(Rival));
			*rival = (Rival){snapshot->id,
							 pstrdup(snapshot->commit_kind),
							 {pstrdup(snapshot->delta.name), snapshot->delta.size},
							 string_copy_if_any(snapshot->index_manifest)};
			array_push(contest->rivals, rival);
		}
		unread_id--;
		snapshot = snapshot_walk_next(&walk);
		if (rival != NULL && snapshot != NULL)
			rival->parent_index_manifest = string_copy_if_any(snapshot->index_manifest);
	}
	is_whole = unread_id == reviewed_id && snapshots_are_same(snapshot, review->reviewed);
	snapshot_walk_end(&walk);
	return is_whole;
}

/* Where an added file of theirs belongs; NULL if it can have none of our keys. */
static EntryArray *
list_for(const Contest *contest, const ManifestEntry *entry)
{
	ContestedPartition *partition = map_get(contest->by_partition, entry->partition);
	ContestedBucket *bucket =
		partition != NULL ? map_get(partition->by_bucket, entry_bucket_key(entry)) : NULL;

	if (partition != NULL && entry->bucket == POSTPONED_BUCKET)
		return &partition->postponed;
	return bucket != NULL ? &bucket->theirs : NULL;
}

/* A file that the snapshot removes and adds again has no new record. The removals come first. */
static void
note_entries(Contest *contest, const Rival *rival, ManifestReader *reader, Map *removed)
{
	for (const ManifestEntry *entry; (entry = manifest_next(reader)) != NULL;)
	{
		EntryArray *list = list_for(contest, entry);

		if (entry->kind != ENTRY_ADD)
		{
			require_rows_kept(contest, rival, entry->partition, entry->bucket);
			if (list != NULL)
				map_put(removed, bytes_of_string(pstrdup(entry->file.name)), rival);
		}
		else if (list != NULL && map_get(removed, bytes_of_string(entry->file.name)) == NULL)
		{
			array_push(*list, manifest_keep(reader));
			map_put(contest->rivals_by_file, bytes_of_string(array_last(*list)->file.name), rival);
		}
	}
}

/* Spark and we delete from some tables by marking rows, which changes no data file. */
static bool
note_deletion_vectors(const Contest *contest, const Rival *rival)
{
	IndexEntryArray before = {0};
	IndexEntryArray after = {0};

	if (!contest->review->base->schema->deletion_vectors || rival->index_manifest == NULL ||
		(rival->parent_index_manifest != NULL &&
		 strcmp(rival->index_manifest, rival->parent_index_manifest) == 0))
		return true;
	if (!index_entries_read_if_present(contest->table, rival->index_manifest, &after) ||
		(rival->parent_index_manifest != NULL &&
		 !index_entries_read_if_present(contest->table, rival->parent_index_manifest, &before)))
		return false;
	after = indexes_without(after, before);
	array_each(index, after)
		if (strcmp(index->type, DELETION_VECTOR_INDEX) == 0)
			require_rows_kept(contest, rival, index->partition, index->bucket);
	return true;
}

/* Returns false if the snapshot is being expired. */
static bool
note_rival(Contest *contest, const Rival *rival)
{
	MemoryContext context = context_create("Paimon rival's manifests");
	MemoryContext caller = MemoryContextSwitchTo(context);
	ManifestMetaArray manifests = {0};
	Map *removed = map_create();
	bool is_whole = manifest_list_read_if_present(contest->table, rival->delta, &manifests) &&
					note_deletion_vectors(contest, rival);

	for (int i = 0; is_whole && i < manifests.count; i++)
	{
		ManifestReader *reader;

		MemoryContextSwitchTo(context);
		manifests_prefetch(contest->table, manifests, i);
		reader = manifest_open_if_present(contest->table, manifests.items[i]);
		is_whole = reader != NULL;
		MemoryContextSwitchTo(caller);
		if (is_whole)
			note_entries(contest, rival, reader, removed);
	}
	MemoryContextSwitchTo(caller);
	MemoryContextDelete(context);
	return is_whole;
}

/* The oldest first, so that an error names the first that is in the way. */
static bool
note_history(Contest *contest)
{
	if (!find_rivals(contest))
		return false;
	for (int i = contest->rivals.count - 1; i >= 0; i--)
		if (!note_rival(contest, contest->rivals.items[i]))
			return false;
	return true;
}

static void
fail_lost_history(const Contest *contest)
{
	require_base_snapshot(contest->table, contest->review->base->snapshot);
	ereport(
		ERROR, errcode(ERRCODE_T_R_SERIALIZATION_FAILURE),
		errmsg(
			"could not commit to Paimon table \"%s\": snapshots were removed after this transaction read it",
			contest->table->name),
		errhint("Run the transaction again."));
}

/*
 * Without the history, only a write that relied on no row can go on. It needs no more than that its
 * records win, so any live file whose numbers reach up to ours is taken for a rival's.
 */
static void
note_live_files(Contest *contest, ContestedPartition *partition)
{
	const TableView *latest = contest->review->latest;
	const TableSchema *schema = latest->schema;
	PartitionState *now = partition_create(schema, partition->change->partition, schema->origin);
	PartitionQuery query = partition_query_for(schema, (PartitionArray){&now, 1, 1});
	PartitionSet set = view_partitions(latest, &query);
	int64 least = PG_INT64_MAX;

	if (relies_on_rows(partition))
		fail_lost_history(contest);
	now = partitions_provide(&set, schema, now->row, schema->origin);
	array_each(entry, partition->ours)
		least = Min(least, entry->file.min_sequence);
	partition->postponed.count = 0;
	array_each(bucket, partition->buckets)
		bucket->theirs.count = 0;
	array_each(entry, now->files)
	{
		EntryArray *list = list_for(contest, entry);

		if (list != NULL &&
			(entry->file.max_sequence >= least || entry->bucket == POSTPONED_BUCKET))
			array_push(*list, entry);
	}
}

static void
require_other_keys(const Contest *contest, const ContestedPartition *partition, EntryArray ours,
				   EntryArray theirs)
{
	const ManifestEntry *file = find_file_with_shared_key(contest->review->latest, ours, theirs);
	const Rival *rival =
		file != NULL ? map_get(contest->rivals_by_file, bytes_of_string(file->file.name)) : NULL;

	if (rival != NULL)
		fail_conflict(contest, partition, rival, "wrote one of its keys");
	if (file != NULL)
		fail_lost_history(contest);
}

void
review_keys(const Review *review)
{
	Contest contest = {review, review->base->table, .by_partition = map_create(),
					   .rivals_by_file = map_create()};
	bool has_history;

	if (snapshots_are_same(review->reviewed, review->latest->snapshot))
		return;
	array_each(change, review->changes)
		if ((change->premise.conditions & CONDITIONS_ON_KEYS) != 0)
			add_partition(&contest, change);
	if (contest.partitions.count == 0)
		return;

	has_history = note_history(&contest);
	array_each(partition, contest.partitions)
	{
		if (!has_history)
			note_live_files(&contest, partition);
		array_each(bucket, partition->buckets)
			require_other_keys(&contest, partition, bucket->ours, bucket->theirs);
		require_other_keys(&contest, partition, partition->ours, partition->postponed);
	}
}

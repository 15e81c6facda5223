/*
 * What a transaction does to one partition, before it is committed.
 *
 * A change says two things apart. The difference is the files to add and to remove; it can be laid
 * over any snapshot. The premise is what the change took for granted when it was made; the commit
 * checks it against the latest snapshot (commit/premise.h). What kind of snapshot results is the
 * business of neither (commit/commit.h).
 */
#ifndef PAIMON_TABLE_CHANGE_H
#define PAIMON_TABLE_CHANGE_H

#include "table/hash/hash_log.h"
#include "table/manifest/partition.h"
#include "table/options/operation.h"
#include "vector/bitmap.h"

/* What other writers must not have done to the partition. A change can have several. */
typedef enum PremiseCondition
{
	/* It still has the bucket count that the added files were hashed with. */
	PREMISE_BUCKET_COUNT = 1 << 0,

	/* Nobody has written a key that the added files have. See action/modify/rivals.h. */
	PREMISE_KEYS_UNWRITTEN = 1 << 1,

	/* The buckets of the added files have the same files as before. */
	PREMISE_BUCKETS_UNCHANGED = 1 << 2,

	/* No partition of the table has got a file in the key range of the added ones. */
	PREMISE_KEY_RANGE_UNCHANGED = 1 << 3,

	/* The removed files are live, and nothing new, such as a deletion vector, depends on them. */
	PREMISE_REMOVED_FILES_UNCHANGED = 1 << 4,

	/* No global index has been built. It would hold row ids that the change gives up. */
	PREMISE_NO_NEW_GLOBAL_INDEX = 1 << 5,

	/* Nothing has happened to it, except that rows may have been inserted. */
	PREMISE_ONLY_INSERTS = 1 << 6,

	/* Nothing has happened to it, except in the postponed bucket. */
	PREMISE_ONLY_POSTPONED_WRITES = 1 << 7,

	/* Nothing has happened to it at all. */
	PREMISE_PARTITION_UNCHANGED = 1 << 8,

	/* The files that get deletion vectors are live, and their rows are as they were. */
	PREMISE_MARKED_FILES_UNCHANGED = 1 << 9,

	/*
	 * The rows of the revised files still form groups, and have no other news in those columns.
	 * None of the updated rows has been deleted.
	 */
	PREMISE_COLUMNS_UNCHANGED = 1 << 10,

	/* The dynamic buckets of the added files still have every hash that they had. */
	PREMISE_HASHES_KEPT = 1 << 11,

	/* It has the same hash index files as before. */
	PREMISE_HASHES_UNCHANGED = 1 << 12,

	/* Nobody has written such a key, or dropped, marked or replaced rows in its bucket. */
	PREMISE_ROWS_KEPT = 1 << 13,

	/* Nothing has happened to the buckets of the written files, except new files at level 0. */
	PREMISE_BUCKETS_ONLY_APPENDED = 1 << 14
} PremiseCondition;

/* What to do if a condition no longer holds. Only the expiry of a partition has a choice. */
typedef enum IfOvertaken
{
	OVERTAKEN_FAILS,
	OVERTAKEN_DROPS_ANYWAY, /* it has expired by its values, and so have the new rows */
	OVERTAKEN_SPARES		/* it had expired by its last update, and now has a later one */
} IfOvertaken;

typedef struct Premise
{
	uint32 conditions; /* PremiseCondition bits */

	/*
	 * The partition that the change was made from. A statement that only adds files leaves it NULL
	 * to save memory, and the commit reads it from the base snapshot if a condition needs it.
	 */
	const PartitionState *seen;

	OperationSet guarded; /* the operations that must still be safe beside the table's jobs */
	IfOvertaken if_overtaken;

	/* More conditions, which would never hold where a streaming job is active, and lapse there. */
	uint32 conditions_without_job;
} Premise;

/* What the overlay may assume of a change. */
typedef enum ChangeKind
{
	CHANGE_OTHER,

	/*
	 * It only adds data files, changelog files and hashes, and its records are the newest of their
	 * keys. A restore adds files too, but in no such order.
	 */
	CHANGE_WRITE,

	CHANGE_DROP /* it leaves nothing, not even the hashes that earlier changes have added */
} ChangeKind;

typedef struct BucketNumber
{
	int64 bucket;
	int64 number;
} BucketNumber;

typedef ArrayOf(BucketNumber) BucketNumberArray;

/* A bucket whose records are to be rewritten with no sequence number above the floor. */
typedef struct BucketCap
{
	int64 bucket;
	int64 floor;
	EntryArray files; /* as the change left it; a job's later ones must stay as they are */
} BucketCap;

typedef struct PartitionChange
{
	Bytes partition;
	ChangeKind kind;
	bool replaces_rows; /* it adds only the files of action/replace/edits.h; changes_combine()
						   forgets that */
	EntryArray added;
	EntryArray removed;
	EntryArray changelog;
	IndexEntryArray indexes_added;
	IndexEntryArray indexes_removed;

	/* Those of the added files whose row ids and sequence numbers only the commit can settle. */
	EntryArray provisional;

	/* Those that keep their row ids, but whose changed rows are numbered by the commit. */
	EntryArray revised;

	/* The row ids of the stored rows that column files update; or NULL. */
	Bitmap *updated_rows;

	/*
	 * Where rows are replaced, the added files have other keys too, and lack the deleted ones. A
	 * premise about keys then goes by these, the files that the statements wrote. Otherwise empty.
	 */
	EntryArray written;

	/* In the overlay's log. COMMIT turns them into index files, once for all changes. */
	HashRunArray new_hashes;

	/* See action/modify/room.h. */
	BucketNumberArray floors_needed; /* it may repeat a bucket */
	ArrayOf(BucketCap) caps;		 /* only the commit sets them */

	Premise premise;
} PartitionChange;

typedef ArrayOf(const PartitionChange *) PartitionChangeArray;

/* Are the sequence numbers of new files the id of the snapshot that adds them? */
extern bool sequences_are_snapshot_ids(const TableSchema *schema);

/* A change with no difference yet. The partition must last as long as it does. */
extern PartitionChange *change_create(const PartitionState *seen, uint32 conditions);

/* A CHANGE_WRITE with no files yet. The row must last as long as it does. */
extern PartitionChange *change_create_write(Bytes partition);

/* It shares its arrays and entries with the original. */
extern PartitionChange *change_shallow_copy(const PartitionChange *change);

/* Removes all of the partition's data files and index files. */
extern PartitionChange *change_create_drop(const PartitionState *seen);

/* Does it leave every file in place that was there, data and index files alike? */
static inline bool
change_removes_nothing(const PartitionChange *change)
{
	return change->removed.count == 0 && change->indexes_removed.count == 0;
}

/* The state must own its arrays, and still does afterwards. */
extern void change_apply(const PartitionChange *change, PartitionState *state);

/*
 * One change for each partition, with the effect of all those given, in their order, and all their
 * premises. A file that one adds and a later one removes is in neither list of the result.
 */
extern PartitionChangeArray changes_combine(PartitionChangeArray changes);

/* A copy that needs nothing else to last. It leaves out Premise.seen. */
extern PartitionChange *change_copy(const PartitionChange *change, const Origin *origin);

/* The index files that none of the others has the name of, in their order. */
extern IndexEntryArray indexes_without(IndexEntryArray indexes, IndexEntryArray others);

#endif

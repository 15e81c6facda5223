/*
 * Lifting: the compaction that takes a bucket's new records out of level 0, and writes the deletion
 * vectors and the changelog that go with them.
 *
 * A lookup table promises its readers that each record above level 0 has met its key's older one.
 * So for each key with a new record, "before" is its record at the lowest level above 0, and
 * "after" is what the merge engine makes of that and the new records (Java's
 * LookupChangelogMergeFunctionWrapper). After goes to the output level, and the pair to the
 * changelog. If before lies in a file that stays, a deletion vector marks it. Under the changelog
 * producer full-compaction it is the same, except that all below the top level counts as new
 * (FullChangelogMergeFunctionWrapper).
 *
 * lift_plan.h chooses the files, key_walk.h reads them key by key, level_search.h finds before in
 * the levels that stay, and bucket_lift.h puts these together. Each bucket is a task for one
 * process.
 *
 * What must stay true:
 *
 * - All of a bucket's level 0 is lifted at once. A record left behind could be older than one that
 *   was taken, and would then beat it.
 * - A record is logged in the very snapshot that lifts it. A new stream starts from the upper
 *   levels of one snapshot, and goes on with the changelog of the next.
 * - A bucket has at most one index file of deletion vectors, since Java keeps only one.
 */
#ifndef PAIMON_ACTION_LIFT_LIFT_H
#define PAIMON_ACTION_LIFT_LIFT_H

#include "table/view.h"

#define NO_SEQUENCE_CAP PG_INT64_MAX

typedef struct LiftRequest
{
	const PartitionState *partition; /* as the view has it, or as it is about to be */
	int64 bucket;
	int64 sequence_cap; /* a record that is numbered higher is written with this number */
} LiftRequest;

typedef ArrayOf(LiftRequest) LiftRequestArray;

/* Do the table's new records reach readers, or the changelog, only by a compaction? */
extern bool table_needs_lifting(const TableSchema *schema);

/* A request for each of the partition's buckets that has such records. */
extern LiftRequestArray buckets_to_lift(const TableSchema *schema, const PartitionState *partition);

/*
 * Writes the files, and returns a change for each partition that had something to do. No bucket may
 * be named twice. A table that needs no lookup, or logs at full compactions, has all levels merged
 * into the top one. It does not ask the guard, and pays no heed to the view's deleted rows.
 */
extern PartitionChangeArray lift_buckets(const TableView *view, LiftRequestArray requests,
										 StagedFiles *staged);

/*
 * For a caller that merges the partitions' buckets by itself: adds to each change the changelog
 * that its partition still awaits. The changes must have Premise.seen. With drops_expired, it goes
 * by what is left after record-level expiry.
 */
extern void add_awaited_changelog(const TableView *view, PartitionChange *const *changes, int count,
								  bool drops_expired, StagedFiles *staged);

#endif

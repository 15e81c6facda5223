/*
 * A transaction's own changes to a table, kept ready to be laid over the snapshot that they were
 * made from.
 *
 * The changes form a stack: a statement pushes its own, and a rollback pops them. The overlay sorts
 * them by partition as they come. For the writes (CHANGE_WRITE) since a partition's last change of
 * another kind, it also knows the newest file of each bucket and indexes the files by key. So
 * neither a write nor a lookup has to look at all the files that came before it.
 *
 * Those shortcuts describe the whole stack. A reader that must not see all of it, such as a cursor
 * opened earlier, gets the same rows by applying its changes one by one.
 */
#ifndef PAIMON_TABLE_OVERLAY_H
#define PAIMON_TABLE_OVERLAY_H

#include "table/change.h"
#include "table/hash/hash_index.h"

typedef struct Overlay Overlay;

/* The part of an overlay that one reader sees. A zeroed one has no changes. */
typedef struct OwnChanges
{
	const Overlay *overlay;
	int count;		   /* only the first so many, so that later ones do not appear in mid-scan */
	CommandId command; /* and only those that earlier commands made */
} OwnChanges;

/* It lives in the current context. */
extern Overlay *overlay_create(const TableSchema *schema);

/* The change must last until it is popped. After an error, the caller must pop it all the same. */
extern void overlay_push(Overlay *overlay, const PartitionChange *change, CommandId command);

/* Pops all but the first so many changes. It raises no error, so that an abort can call it. */
extern void overlay_truncate(Overlay *overlay, int count);

/* The result can be used until one of the changes that it sees is popped. */
extern OwnChanges overlay_before(const Overlay *overlay, CommandId command);

/* Applies the changes to those of the snapshot's partitions that the query has picked. */
extern void own_changes_apply(OwnChanges own, const PartitionQuery *query, PartitionSet *set);

/*
 * The same, but it may leave out files that cannot bear on a row that passes the filter, which is
 * on the query's columns. It counts them as skipped.
 */
extern void own_changes_apply_for_scan(OwnChanges own, PartitionQuery *query, const Filter *filter,
									   PartitionSet *set);

/*
 * What a writer needs to know of one of the snapshot's partitions. Of the transaction's files the
 * result may have only the one with the highest sequence number in each bucket. That tells the
 * bucket count and the next number.
 */
extern const PartitionState *own_changes_outline(OwnChanges own, const PartitionState *stored);

/*
 * The files of one of the snapshot's partitions, with the changes applied. It may leave out those
 * that lack the newest record of every key that passes the filter, which is on the sort keys.
 */
extern EntryArray own_changes_newest_files(OwnChanges own, const PartitionState *stored,
										   const Filter *filter);

/* How many records the outline leaves out of one bucket of the partition that has this row. */
extern int64 own_records_beyond_outline(OwnChanges own, Bytes row, int64 bucket);

/* These are for a writer, which sees every change. The array is borrowed until the next push. */
extern HashLog *own_hash_log(OwnChanges own);
extern HashCache *own_hash_cache(OwnChanges own, Bytes row);
extern HashRunArray own_new_hashes(OwnChanges own, Bytes row);
extern PartitionArray own_partitions_with_new_hashes(OwnChanges own);

/* Those of the partition that has this row, the oldest first. */
extern PartitionChangeArray own_changes_of(OwnChanges own, Bytes row);

/* Above all provisional row ids; 0 if there are none. */
extern int64 own_changes_next_row_id(OwnChanges own);

/* Has any change dropped the partition, or written it as part of an overwrite? */
extern bool own_changes_overwrite(OwnChanges own, Bytes row);

#endif

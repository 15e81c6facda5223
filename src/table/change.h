/* What a transaction does to a table, before it is committed. */
#ifndef PAIMON_TABLE_CHANGE_H
#define PAIMON_TABLE_CHANGE_H

#include "table/manifest/partition.h"
#include "table/options/operation.h"

/* In the order of how much of the partition each depends on. */
typedef enum PartitionEdit
{
	EDIT_APPEND,  /* adds files */
	EDIT_VECTORS, /* replaces the index entries */
	EDIT_COMPACT, /* replaces the files and the index entries by others that hold the same rows */
	EDIT_REPLACE  /* replaces the files and the index entries */
} PartitionEdit;

/* What to do if another commit changes the partition first. Only a drop has a choice. */
typedef enum IfOvertaken
{
	OVERTAKEN_FAILS,
	OVERTAKEN_DROPS_ANYWAY, /* it has expired by its values, and so have the new rows */
	OVERTAKEN_SPARES		/* it had expired by its last update */
} IfOvertaken;

typedef struct PartitionChange
{
	PartitionEdit edit;
	const PartitionState *seen; /* what the change was made from */
	EntryArray files;
	IndexEntryArray indexes;
	EntryArray changelog; /* of an append */
	IfOvertaken if_overtaken;
	OperationSet guarded; /* what the commit must ask table/jobs/guard.h about again */
	bool guards_keys;	  /* of an append: its buckets must still be as they were in the base */
	bool guards_table;	  /* of an append: no partition may have got a file in its range of keys */
	bool renumbers_rows;  /* of a compaction: the commit gives its new files new row ids */
} PartitionChange;

typedef ArrayOf(const PartitionChange *) PartitionChangeArray;

static inline bool
replaces_files(const PartitionChange *change)
{
	return change->edit == EDIT_COMPACT || change->edit == EDIT_REPLACE;
}

extern PartitionChange *change_create(PartitionEdit edit, const PartitionState *seen);

/* The state must own its arrays, and still does afterwards. */
extern void change_apply(const PartitionChange *change, PartitionState *state);

/* One change for each partition, with the effect of all those given, in their order. */
extern PartitionChangeArray changes_fold(PartitionChangeArray changes);

/* A copy of an append that shares nothing with the original, and remembers no files that it saw. */
extern PartitionChange *change_copy_append(const TableSchema *schema,
										   const PartitionChange *change);

#endif

/*
 * The units in which a scan is planned and read.
 *
 * A segment is one range of rows. It is one data file, except with Data Evolution, where several
 * files hold different columns of the same rows (column_group.h).
 *
 * A split is work that needs nothing from any other split, so that splits can be read in any order,
 * or by different processes. It is either one segment, or the segments of a primary-key table that
 * must be merged (section.h). A split of one segment can be cut into pieces by row position; a
 * merge cannot.
 */
#ifndef PAIMON_READ_PLAN_SPLIT_H
#define PAIMON_READ_PLAN_SPLIT_H

#include "read/plan/spec.h"
#include "table/manifest/deletion_vector.h"

typedef struct Segment
{
	EntryArray files;			 /* the newest first */
	const ManifestEntry *anchor; /* the file that positions and the deletion vector refer to */
	DeletionVectorPlace deletion_vector; /* index is NULL if there is none */
	int64 first_address; /* the first row's, as in table/manifest/row_address.h; or NO_ADDRESS */

	/* In a merge: the number of its sorted run, whose segments follow each other in key order. */
	int run;

	/*
	 * No other run's sequence numbers overlap those of its run. The file's least sequence number
	 * then orders its records as well as their own do, and that column need not be read.
	 */
	bool ranked_by_file;
} Segment;

typedef ArrayOf(Segment *) SegmentArray;

typedef struct Split
{
	SegmentArray segments;
	int run_count;	 /* 1 unless it is a merge */
	int64 first_row; /* with one segment only, as is end_row */
	int64 end_row;
	bool in_second_branch; /* see table/second_branch.h */
} Split;

typedef ArrayOf(Split *) SplitArray;

/* Returns the next split to read, or NULL. It may allocate it in the current context. */
typedef const Split *(*SplitSupplier)(void *argument);

extern Segment *segment_of_file(const ManifestEntry *entry);
extern Split *split_of_segment(Segment *segment);

/*
 * Can a row match although none of its records does? Otherwise a split may be dropped if none of
 * its files has a match. Never drop only some of them: that would uncover older records. Java's
 * KeyValueFileStoreScan does the same for a bucket.
 */
extern bool split_combines_records(const TableSchema *schema, const Split *split);

static inline const ManifestEntry *
split_first_anchor(const Split *split)
{
	return split->segments.items[0]->anchor;
}

/* Rows before deletions, filters and merging. */
extern int64 split_row_count(const Split *split);

/*
 * The rows that reading it would give without a filter, or UNKNOWN_COUNT if only reading can tell.
 */
extern int64 split_live_row_count(const TableView *view, const Split *split);

/* Cuts large splits into pieces for so many processes, and puts the largest first. */
extern SplitArray splits_balance(SplitArray splits, int process_count);

/* For passing to a parallel worker. */
extern void split_serialize(const Split *split, StringInfo out);

/* The result borrows from the bytes. */
extern Split *split_deserialize(Cursor cursor);

#endif

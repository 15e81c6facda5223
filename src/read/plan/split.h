/* What a scan asks for, and the pieces of work that answer it. */
#ifndef PAIMON_READ_PLAN_SPLIT_H
#define PAIMON_READ_PLAN_SPLIT_H

#include "read/plan/spec.h"
#include "table/manifest/deletion_vector.h"

/* The files that hold one range of rows. Only Data Evolution has more than one. */
typedef struct Segment
{
	EntryArray files;					 /* the newest first */
	const ManifestEntry *anchor;		 /* the one that positions refer to */
	DeletionVectorPlace deletion_vector; /* index is NULL if there is none */
	int64 first_address;				 /* or NO_ADDRESS */

	/* In a merge, the segments of one run follow each other in key order. */
	int run;

	/* No other run has sequence numbers within this one's range, so they need not be read. */
	bool ranked_by_file;
} Segment;

typedef ArrayOf(Segment *) SegmentArray;

/* Work that needs nothing from any other split: some rows of a segment, or segments to merge. */
typedef struct Split
{
	SegmentArray segments;
	int run_count;
	int64 first_row; /* with one segment only, as is end_row */
	int64 end_row;
	bool in_second_branch;
} Split;

typedef ArrayOf(Split *) SplitArray;

/* Returns the next split to read, or NULL. It may allocate it in the current context. */
typedef const Split *(*SplitSupplier)(void *argument);

extern Segment *segment_of_file(const ManifestEntry *entry);
extern Split *split_of_segment(Segment *segment);

/* Rows before deletions, filters and merging. */
extern int64 split_row_count(const Split *split);

/*
 * The rows that reading it would give without a filter, or UNKNOWN_COUNT if only reading can tell.
 */
extern int64 split_live_row_count(const TableView *view, const Split *split);

/* Cuts large splits into ranges of rows, and puts the largest first. */
extern SplitArray splits_balance(SplitArray splits, int process_count);

/* For passing to a parallel worker. */
extern void split_serialize(const Split *split, StringInfo out);

/* The result borrows from the bytes. */
extern Split *split_deserialize(Cursor cursor);

#endif

/* Writes data files anew, without the records that the transaction has taken away. */
#ifndef PAIMON_ACTION_REPLACE_REWRITE_H
#define PAIMON_ACTION_REPLACE_REWRITE_H

#include "read/plan/split.h"

/* Files of one bucket that become part of one sorted run. No two have a live record of one key. */
typedef struct RunRewrite
{
	int64 level;
	SegmentArray stored;	   /* they do not overlap, and ascend */
	SegmentArray replacements; /* these may overlap anything */
	SegmentArray staying; /* the run's other files, ascending; no new file reaches around one */
} RunRewrite;

/*
 * Records are copied as they are, retractions too. The view has the deleted rows, and the segments
 * their addresses and deletion vectors.
 */
extern EntryArray rewrite_run(const TableView *view, FileMaker *maker, const RunRewrite *rewrite);

#endif

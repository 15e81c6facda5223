/* What a scan asks for, and what it counts for EXPLAIN. */
#ifndef PAIMON_READ_PLAN_SPEC_H
#define PAIMON_READ_PLAN_SPEC_H

#include "table/view.h"

typedef struct ScanCounters
{
	int64 manifests_read;
	int64 manifests_skipped;
	int64 files_read;
	int64 files_skipped;
	int64 files_skipped_by_index; /* among those */
	int64 row_groups_read;
	int64 row_groups_skipped;
	int64 rows_in_skipped_pages;
	int64 rows_examined;	 /* that were not skipped by statistics */
	HttpUsage workers_usage; /* the leader's own is counted by its storage */
} ScanCounters;

typedef struct ScanSpec
{
	const TableView *view;
	FieldArray columns; /* the first columns of each batch; more may follow */
	Filter *filter;		/* an AND, on those columns */
	ScanCounters *counters;

	/*
	 * For a compaction or a rescale: also read the level-0 files that queries must not see, and
	 * keep each bucket in key order.
	 */
	bool for_rewrite;

	/* For the scans of a statement that changes the table: read those level-0 files too. */
	bool for_change;

	/* Also yield a key whose merged record is a DELETE or an UPDATE_BEFORE. */
	bool keeps_retractions;

	bool top_level_only;  /* of a primary-key table, only what a full compaction has written */
	bool filters_records; /* the filter applies before the merge, and so can uncover old versions */

	int64 row_limit;	/* no more rows than this will be fetched; 0 if that is not known */
	bool shares_splits; /* with other processes */
	bool for_estimate; /* it is planned only for an estimate, so mixed bucket counts are no error */
} ScanSpec;

#endif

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
	int64 row_groups_read;
	int64 row_groups_skipped;
	int64 rows_in_skipped_pages;
	int64 rows_examined;
	HttpUsage workers_usage; /* the leader's own is counted by its storage */
} ScanCounters;

typedef struct ScanSpec
{
	const TableView *view;
	FieldArray columns; /* the first columns of each batch; more may follow */
	Filter *filter;		/* an AND */
	ScanCounters *counters;

	/* Also read the level-0 files that queries must not see, and keep each bucket in key order. */
	bool for_rewrite;
	bool keeps_retractions;
	bool top_level_only;  /* of a primary-key table, only what a full compaction has written */
	bool filters_records; /* the filter applies before the merge, and so can uncover old versions */

	int64 row_limit;	/* no more rows than this will be read; 0 if that is not known */
	bool shares_splits; /* with other processes */
	bool is_quiet;		/* it is planned only for an estimate */
} ScanSpec;

#endif

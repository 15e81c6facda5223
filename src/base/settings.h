/* The extension's settings. fdw/module.c registers and describes them. */
#ifndef PAIMON_BASE_SETTINGS_H
#define PAIMON_BASE_SETTINGS_H

#include "base/base.h"

typedef struct Settings
{
	bool filter_pushdown;
	bool semijoin_pushdown;
	bool partition_pruning;
	bool bucket_pruning;
	bool file_pruning;
	bool row_group_pruning;
	bool page_pruning;
	bool bloom_filters;
	bool file_indexes;
	bool merge_skipping;
	bool bulk_merge;
	bool simd;
	bool rescan_index;
	bool hash_directory;
	bool read_ahead;
	bool limit_pushdown;
	bool aggregate_pushdown;
	bool metadata_aggregates;
	bool require_pushdown;
	int manifest_cache_kilobytes;
	bool delete_tolerates_inserts;
	bool allow_delayed_writes;
	bool jobs_are_stopped;
} Settings;

extern Settings settings;

/* work_mem and maintenance_work_mem, in bytes. */
extern size_t query_memory_limit(void);
extern size_t maintenance_memory_limit(void);

#endif

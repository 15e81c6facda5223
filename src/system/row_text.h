/* Partitions, keys and statistics as Java's system tables print them. */
#ifndef PAIMON_SYSTEM_ROW_TEXT_H
#define PAIMON_SYSTEM_ROW_TEXT_H

#include "table/view.h"

/* {2024-01-02, null} */
extern Bytes partition_row_text(const TableView *view, Bytes row, const Origin *origin);

/* day=2024-01-02/region=__DEFAULT_PARTITION__ */
extern Bytes partition_path_text(const TableView *view, const PartitionState *partition);

/* [1, a], or NULL in a table without keys. */
extern Value key_text(const TableView *view, Bytes key, const Origin *origin);

/* Each is {a=1, b=null}, with the current schema's columns in the order of their names. */
typedef struct StatsText
{
	Bytes null_counts;
	Bytes min;
	Bytes max;
} StatsText;

extern StatsText file_stats_text(const TableView *view, const ManifestEntry *entry);

#endif

/*
 * For a scan that is run again and again with another key, as under a correlated subquery.
 *
 * Once the rescans have cost about as much as reading the whole table, its rows are dealt out by
 * the key's hash to a spool, and each further rescan reads one short run. It lasts for one
 * statement.
 */
#ifndef PAIMON_FDW_EXEC_RESCAN_INDEX_H
#define PAIMON_FDW_EXEC_RESCAN_INDEX_H

#include "read/plan/split.h"

#define NO_KEY_COLUMN (-1)

typedef struct RescanIndex RescanIndex;

extern bool rescan_index_pays(const ScanSpec *spec, int key_column, int64 rescans);

/* Reads the rows that pass the spec's filter. The index lives in the current context. */
extern RescanIndex *rescan_index_build(const ScanSpec *spec, int key_column);

/* Yields the rows that pass the spec's filter; or returns NULL if that allows too many keys. */
extern BatchSource *rescan_index_search(const RescanIndex *index, const ScanSpec *spec);

extern void rescan_index_close(RescanIndex *index);

#endif

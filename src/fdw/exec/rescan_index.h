/*
 * A temporary index, for a scan that is run again and again with another key, as under a
 * correlated subquery or a nested loop.
 *
 * Each rescan would plan the files and decode whole pages for a few rows. Once the rescans have
 * cost about as much as spooling the table would, we read it once, and divide its rows among the
 * runs of a spool by the hash of the key. A further rescan reads only the runs of its keys, and
 * applies its whole filter to them. Waiting that long bounds the loss if no more rescans come. A
 * small table needs no key, and becomes one run.
 *
 * The index lasts as long as the plan node, whose snapshot does not change. It spills to a
 * temporary file.
 */
#ifndef PAIMON_FDW_EXEC_RESCAN_INDEX_H
#define PAIMON_FDW_EXEC_RESCAN_INDEX_H

#include "read/plan/split.h"

#define NO_KEY_COLUMN (-1)

typedef struct RescanIndex RescanIndex;

/* Is it time to build one? The spec's filter is that of the rescan which is about to run. */
extern bool rescan_index_pays(const ScanSpec *spec, int key_column, int64 rescans);

/*
 * Reads the rows that pass the spec's filter, which must hold for every rescan. The index lives in
 * the current context.
 */
extern RescanIndex *rescan_index_build(const ScanSpec *spec, int key_column);

/*
 * Yields the rows that pass the spec's filter. Returns NULL if that allows too many keys, and the
 * caller must then scan the table.
 */
extern BatchSource *rescan_index_search(const RescanIndex *index, const ScanSpec *spec);

extern void rescan_index_close(RescanIndex *index);

#endif

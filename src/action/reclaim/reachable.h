/*
 * Decides which files nothing needs. Callers propose files; the census reads every holder of the
 * table, on all branches, and gives back the proposed files that none of them uses. Each manifest
 * is read once.
 */
#ifndef PAIMON_ACTION_RECLAIM_REACHABLE_H
#define PAIMON_ACTION_RECLAIM_REACHABLE_H

#include "action/reclaim/references.h"
#include "table/catalog/gc_root.h"

/* The data files that the latest snapshot does not use, and something else does. */
typedef struct Pinned
{
	int64 file_count;
	int64 bytes;
	GcRootArray gc_roots; /* also those that keep only statistics which the latest lacks */
} Pinned;

typedef struct Reachable Reachable;

/* A strict one refuses manifests with a field that we do not know. */
extern Reachable *reachable_create(Table *table, const TableSchema *schema, bool is_strict);

/*
 * Reads the holders that the census has not seen yet, and fails if one cannot be read. The
 * branch's snapshots before first_id are left out or, if they are to become changelogs, read as
 * such.
 */
extern void reachable_mark(Reachable *reachable, int64 first_id, bool as_changelogs);

/* With an owner, the file is needed exactly if that data file is. */
extern void reachable_propose(Reachable *reachable, Candidate candidate,
							  const ManifestEntry *owner);

/* Ends the census. It visits each unneeded file once, tier by tier. */
extern Pinned reachable_sweep(Reachable *reachable, CandidateVisitor visit, void *argument);

#endif

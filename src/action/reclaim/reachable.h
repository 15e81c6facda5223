/*
 * Decides which files nothing needs, as a mark-and-sweep garbage collector does.
 *
 * The roots are the snapshots, tags and long-lived changelogs of every branch
 * (table/catalog/gc_root.h). A root names manifest lists, those name manifests, and those name data
 * files. Callers only propose candidates: snapshot expiry the files that the expired snapshots
 * name, and orphan removal those that it finds in the table's folder. Marking reads the roots and
 * each of their manifests once. The sweep then yields the candidates that no root reaches.
 *
 * We cannot stop the world: Java commits, tags and expires meanwhile. So what must stay true is:
 *
 * - A root that cannot be read is an error, never a root without files.
 * - If a root goes while we mark, we list the roots again, since a newer one has taken over its
 *   files.
 * - A caller marks again just before it sweeps. That reads manifests only for the new roots.
 */
#ifndef PAIMON_ACTION_RECLAIM_REACHABLE_H
#define PAIMON_ACTION_RECLAIM_REACHABLE_H

#include "action/reclaim/references.h"
#include "table/catalog/gc_root.h"

/*
 * What the sweep keeps only for the sake of older roots: the data files that the latest snapshot
 * does not use. Users see this as pinned_bytes and pinned_by.
 */
typedef struct Pinned
{
	int64 file_count;
	int64 bytes;
	GcRootArray gc_roots; /* those roots, and any that keep old statistics */
} Pinned;

typedef struct Reachable Reachable;

/*
 * A strict one refuses manifests with a field that we do not know, since that could name files.
 * Orphan removal needs this, because it proposes files that no manifest led it to.
 */
extern Reachable *reachable_create(Table *table, const TableSchema *schema, bool is_strict);

/*
 * Marks from the roots that it has not seen yet. This branch's snapshots before first_id are about
 * to expire: they are left out or, if they are to become changelogs, read as such. NO_ID leaves
 * none out.
 */
extern void reachable_mark(Reachable *reachable, int64 first_id, bool as_changelogs);

/*
 * The owner, which may be NULL, is the entry of the data file that the candidate stays or goes
 * with.
 */
extern void reachable_propose(Reachable *reachable, Candidate candidate,
							  const ManifestEntry *owner);

/* Visits each unneeded candidate once, tier by tier. This is the last call. */
extern Pinned reachable_sweep(Reachable *reachable, CandidateVisitor visit, void *argument);

#endif

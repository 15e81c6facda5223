/*
 * Publishes the compaction that follows a change (action/lift/sequel.h).
 *
 * The change is out by then, and a client that saw an error would make it again. So no error gets
 * past here, not even a cancel: it becomes a warning. The records stay at level 0, where the next
 * compaction of their buckets finds them.
 */
#ifndef PAIMON_FDW_XACT_SEQUEL_H
#define PAIMON_FDW_XACT_SEQUEL_H

#include "commit/commit.h"

/* The committer has just published the change. */
extern void publish_sequel(const Committer *committer, PartitionChangeArray change);

#endif

/*
 * Removes the files that one step of a transaction wrote and a later one replaced. No snapshot
 * names them, so no expiry would, and they may hold the very rows that were deleted.
 */
#ifndef PAIMON_FDW_XACT_SUPERSEDED_H
#define PAIMON_FDW_XACT_SUPERSEDED_H

#include "fdw/xact/write_set.h"

/* "last" are the changes that COMMIT itself has made, and "published" is all that went out. */
extern void discard_superseded_files(const WriteSet *set, PartitionChangeArray last,
									 PartitionChangeArray published);

/* The same among the changes of a reviewer's prelude. */
extern void discard_superseded_in_review(const Review *review);

#endif

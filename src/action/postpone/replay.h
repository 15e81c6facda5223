/* Writes the records of pending files to their buckets, in the order of their commits. */
#ifndef PAIMON_ACTION_POSTPONE_REPLAY_H
#define PAIMON_ACTION_POSTPONE_REPLAY_H

#include "table/manifest/paths.h"
#include "table/view.h"

/* Finds out which snapshot has added each of these pending files, as far as those are retained. */
extern Map *find_arrivals(const TableView *view, EntryArray files);

/*
 * The change must remove the pending files, and have Premise.seen. This adds the new files, and the
 * changelog of the producer "input". Only those stay in the current context.
 */
extern void replay_pending_files(const TableView *view, Map *arrivals, int bucket_count,
								 FileMaker *maker, PartitionChange *change);

#endif

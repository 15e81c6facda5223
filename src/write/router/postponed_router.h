/*
 * Postponed buckets. We hash rows straight into real buckets, as a batch job does under
 * "postpone.batch-write-fixed-bucket". Each partition has a count of its own, which the first rows
 * that reach its buckets decide.
 */
#ifndef PAIMON_WRITE_ROUTER_POSTPONED_ROUTER_H
#define PAIMON_WRITE_ROUTER_POSTPONED_ROUTER_H

#include "write/router/router.h"

extern Router *postponed_router_create(WriteState *state);

/* Those that a fold would take. A table that has stopped postponing has none, whatever is left. */
extern EntryArray pending_files(const TableSchema *schema, const PartitionState *partition);

/*
 * The count of the partition's buckets, or else the one that a fold gives it (Java's
 * PostponeUtils). NO_BUCKET_COUNT if that depends on rows, and none is pending.
 */
extern int postponed_bucket_count(const TableView *view, const PartitionState *partition);

#endif

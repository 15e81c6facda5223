/*
 * Picks the bucket of each record that a statement writes. There is a router for each way in which
 * Paimon does that (Java's BucketMode), and each has a file of its own.
 *
 * A key must never get a second bucket: readers merge only within one, and would show it twice.
 */
#ifndef PAIMON_WRITE_ROUTER_ROUTER_H
#define PAIMON_WRITE_ROUTER_ROUTER_H

#include "write/bucket/dispatch.h"

/* It lives, and its methods run, in the state's context. */
typedef struct Router
{
	Dispatch *dispatch;

	/* Hands a record to the dispatch, or holds it back. The arguments are table_writer_add()'s. */
	void (*route)(struct Router *router, const Value *fields, RowKind kind, int stored_bucket);

	/* Hands over what it has held back. The state's view is up to date by then. May be NULL. */
	void (*finish)(struct Router *router);
} Router;

extern Router *unaware_router_create(WriteState *state);
extern Router *fixed_router_create(WriteState *state, BucketCounter count_buckets);
extern Router *dynamic_router_create(WriteState *state);
extern Router *spanning_router_create(WriteState *state);

/* As partition_bucket_count(), but it fails if there are several. */
extern int stored_bucket_count(const TableView *view, const PartitionState *partition);

/* The count of the partition's files or, if it has none, the table's. */
extern int fixed_bucket_count(const TableView *view, const PartitionState *partition);

#endif

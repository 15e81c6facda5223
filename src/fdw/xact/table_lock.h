/*
 * The lock on a Paimon table that makes this cluster's writers take turns. Paimon needs none, but
 * without it they would fail each other at COMMIT. Flink and Spark know nothing of it.
 *
 * Each is held until the transaction ends.
 */
#ifndef PAIMON_FDW_XACT_TABLE_LOCK_H
#define PAIMON_FDW_XACT_TABLE_LOCK_H

#include "table/catalog/table.h"

#include "nodes/plannodes.h"

/* The one name of the table's branch, whatever server or symbolic link leads to it. */
extern const char *table_true_location(const Table *table);

/* Waits for the table's other writers. Returns its true location, which names the lock. */
extern const char *lock_out_writers(const Table *table);

/* For FOR UPDATE and FOR SHARE, since a single row cannot be locked. */
extern void lock_all_rows(const Table *table, const PlanRowMark *mark);

#endif

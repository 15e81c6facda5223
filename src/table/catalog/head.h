/*
 * A table's head is its latest snapshot and schema. Reading it from files takes five requests, each
 * waiting for the one before: LATEST, the snapshot after that (to prove it absent), the snapshot,
 * the list of schemas, and the schema. On a slow store we guess that the ids are what this process
 * saw last time, and send all five at once. A wrong guess only wastes requests: no reply is kept.
 */
#ifndef PAIMON_TABLE_CATALOG_HEAD_H
#define PAIMON_TABLE_CATALOG_HEAD_H

#include "table/catalog/snapshot.h"

/* Reads the latest snapshot, and a schema that is at least as new. */
extern const TableSchema *table_read_head(Table *table, const TableSnapshot **snapshot);

/* As snapshot_latest(), for a caller that has just read the head or committed. */
extern const TableSnapshot *table_reread_snapshot(const Table *table);

/* Improves the next guess. */
extern void table_note_commit(const Table *table, int64 snapshot_id);

#endif

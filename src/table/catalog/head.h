/*
 * Finding a table's latest snapshot and schema takes five requests in a row. They can all be sent
 * at once if the ids are what they were last time. The ids are only guesses: no answer is kept.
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

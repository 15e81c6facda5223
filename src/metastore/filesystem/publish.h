/*
 * Publishes a schema or snapshot by creating its file, unless that exists: whoever creates
 * snapshot-N has won that id (Java: RenamingSnapshotCommit). They serve any catalog that leaves
 * commits to the table's files.
 */
#ifndef PAIMON_METASTORE_FILESYSTEM_PUBLISH_H
#define PAIMON_METASTORE_FILESYSTEM_PUBLISH_H

#include "table/catalog/snapshot.h"

extern bool filesystem_publish_schema(const Table *table, const TableSchema *schema,
									  bool *may_be_visible);
extern bool filesystem_publish_snapshot(const Table *table, const TableSchema *schema,
										const TableSnapshot *parent, const TableSnapshot *snapshot,
										bool *may_be_visible);

#endif

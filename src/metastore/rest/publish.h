/* The methods of table/catalog/catalog.h by which a REST catalog is changed. */
#ifndef PAIMON_METASTORE_REST_PUBLISH_H
#define PAIMON_METASTORE_REST_PUBLISH_H

#include "metastore/rest/table.h"
#include "table/catalog/snapshot.h"

extern bool rest_publish_schema(const Table *table, const TableSchema *schema,
								bool *may_be_visible);
extern bool rest_publish_snapshot(const Table *table, const TableSchema *schema,
								  const TableSnapshot *parent, const TableSnapshot *snapshot,
								  bool *may_be_visible);

#endif

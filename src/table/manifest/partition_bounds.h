/* Gathers the bounds of each partition column over some entries, as a manifest list has them. */
#ifndef PAIMON_TABLE_MANIFEST_PARTITION_BOUNDS_H
#define PAIMON_TABLE_MANIFEST_PARTITION_BOUNDS_H

#include "table/manifest/manifest.h"
#include "table/schema/schema.h"

typedef struct PartitionBounds PartitionBounds;

extern PartitionBounds *partition_bounds_create(const TableSchema *schema);
extern void partition_bounds_add(PartitionBounds *bounds, const ManifestEntry *entry);

/* Of the entries added since the last call. */
extern RowStats partition_bounds_take(PartitionBounds *bounds);

#endif

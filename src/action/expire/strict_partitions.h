/*
 * The option partition.timestamp-format.strict: only partitions that stand for a time are written.
 * Java's AbstractFileStoreWrite throws whenever it opens another, even to compact it.
 */
#ifndef PAIMON_ACTION_EXPIRE_STRICT_PARTITIONS_H
#define PAIMON_ACTION_EXPIRE_STRICT_PARTITIONS_H

#include "table/catalog/table.h"
#include "vector/value.h"

typedef struct StrictPartitions StrictPartitions;

/* NULL if the table takes any partition. It lives in the current context. */
extern StrictPartitions *strict_partitions_create(const Table *table, const TableSchema *schema);

/* Takes a value for each of the table's fields. */
extern void require_strict_partition(StrictPartitions *strict, const Value *fields);

#endif

/* Partitions as the SQL functions return them. */
#ifndef PAIMON_FDW_FUNCTIONS_PARTITION_RESULT_H
#define PAIMON_FDW_FUNCTIONS_PARTITION_RESULT_H

#include "table/manifest/partition.h"

/* A jsonb object that partition_argument() turns back into exactly these values. */
extern Datum partition_jsonb(const TableSchema *schema, const PartitionState *partition);

#endif

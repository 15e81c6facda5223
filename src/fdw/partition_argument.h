/* Partitions as the SQL functions take and return them. */
#ifndef PAIMON_FDW_PARTITION_ARGUMENT_H
#define PAIMON_FDW_PARTITION_ARGUMENT_H

#include "table/view.h"

#include "fmgr.h"

/* Values for some of the partition columns. */
typedef struct PartitionChoice
{
	const char *text; /* as it was given */
	bool *given;	  /* by partition column, as is values */
	Value *values;
	int given_count;
} PartitionChoice;

/* Takes "k=v,k2=v2" or a JSON object, as text or jsonb. NULL for a NULL argument. */
extern const PartitionChoice *partition_argument(FunctionCallInfo fcinfo, int number,
												 const TableSchema *schema);

/* The partitions that have files and match, in order; all of them if the spec is NULL. */
extern PartitionArray find_partitions(const TableView *view, const PartitionChoice *spec);

/* The same, but fails if a spec matches nothing. */
extern PartitionArray require_partitions(const TableView *view, const PartitionChoice *spec);

/* A jsonb object that partition_argument() turns back into exactly these values. */
extern Datum partition_jsonb(const TableSchema *schema, const PartitionState *partition);

#endif

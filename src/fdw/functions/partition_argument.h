/* Partitions as the SQL functions take them. */
#ifndef PAIMON_FDW_FUNCTIONS_PARTITION_ARGUMENT_H
#define PAIMON_FDW_FUNCTIONS_PARTITION_ARGUMENT_H

#include "table/view.h"

#include "fmgr.h"

/* Values for some of the partition columns. */
typedef struct PartitionChoice
{
	const char *text;	 /* as it was given */
	bool *given;		 /* by partition column, as is values */
	const char **values; /* NULL for a NULL; they are parsed once the table's time zone is known */
	int given_count;
	bool may_lack_commas; /* as in a=1/b=2, which gives only a */
} PartitionChoice;

/* Takes "k=v,k2=v2" or a JSON object, as text or jsonb. NULL for a NULL argument. */
extern const PartitionChoice *partition_argument(FunctionCallInfo fcinfo, int number,
												 const TableSchema *schema);

/* For an error about the choice: this hint, unless a likelier slip explains it. */
extern int errhint_on_partition(const PartitionChoice *choice, const char *hint);

/* The partitions that have files and match, in order; all of them if the choice is NULL. */
extern PartitionArray find_partitions(const TableView *view, const PartitionChoice *choice);

/* The same, but fails if a choice matches nothing. */
extern PartitionArray require_partitions(const TableView *view, const PartitionChoice *choice);

#endif

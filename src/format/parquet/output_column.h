/* A column of a Parquet file that is to be written. */
#ifndef PAIMON_FORMAT_PARQUET_OUTPUT_COLUMN_H
#define PAIMON_FORMAT_PARQUET_OUTPUT_COLUMN_H

#include "vector/type.h"

typedef struct OutputColumn
{
	const char *name;
	int field_id;
	const DataType *type;
	int repeats; /* an earlier scalar column with the same values, or -1 */
} OutputColumn;

typedef ArrayOf(OutputColumn) OutputColumnArray;

#endif

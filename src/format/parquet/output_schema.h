/* The tree of Parquet fields in which Paimon stores its columns (Java's ParquetSchemaConverter). */
#ifndef PAIMON_FORMAT_PARQUET_OUTPUT_SCHEMA_H
#define PAIMON_FORMAT_PARQUET_OUTPUT_SCHEMA_H

#include "format/parquet/levels.h"
#include "format/parquet/metadata.h"
#include "format/parquet/output_column.h"

#define NO_FIELD_ID (-1)

typedef struct OutputField
{
	StringArray path; /* its own name is the last */
	int id;
	Repetition repetition;
	const DataType *type; /* NULL for the repeated group of a list or a map */
	Levels levels;		  /* of an entry in which it is present */
	ArrayOf(const struct OutputField *) children;
	int first_leaf;
	int end_leaf;
} OutputField;

typedef ArrayOf(const OutputField *) OutputFieldArray;

typedef struct OutputSchema
{
	OutputFieldArray columns;
	OutputFieldArray fields; /* at every depth, each before its children */
	OutputFieldArray leaves;
} OutputSchema;

extern PhysicalType parquet_physical_type(const DataType *type);

/* The size of a FIXED_LEN_BYTE_ARRAY decimal. */
extern int parquet_decimal_size(const DataType *type);

extern OutputSchema output_schema_create(OutputColumnArray columns);

#endif

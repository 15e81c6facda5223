/* Reads a column of a nested type, by putting its leaves' entries together into rows. */
#ifndef PAIMON_FORMAT_PARQUET_NESTED_COLUMN_H
#define PAIMON_FORMAT_PARQUET_NESTED_COLUMN_H

#include "format/parquet/metadata.h"
#include "format/reader.h"

extern ColumnReader *parquet_nested_open(InputFile *file, const ParquetFooter *footer,
										 const ParquetField *field, const DataType *type);

#endif

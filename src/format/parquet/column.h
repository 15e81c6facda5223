/*
 * Reads one column of a Parquet file. A page is fetched and expanded only if a row of it is read.
 */
#ifndef PAIMON_FORMAT_PARQUET_COLUMN_H
#define PAIMON_FORMAT_PARQUET_COLUMN_H

#include "format/parquet/page_window.h"
#include "format/reader.h"

extern ColumnReader *parquet_column_open(InputFile *file, const ParquetFooter *footer,
										 const ParquetField *field, const DataType *type,
										 PageOverflow *overflow);

#endif

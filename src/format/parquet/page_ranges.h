/* Which bytes of a column hold certain rows, so that they can be fetched before they are read. */
#ifndef PAIMON_FORMAT_PARQUET_PAGE_RANGES_H
#define PAIMON_FORMAT_PARQUET_PAGE_RANGES_H

#include "format/parquet/metadata.h"
#include "format/reader.h"

/* For a column that is not nested. */
extern void parquet_expect_rows(InputFile *file, const ParquetFooter *footer,
								const ParquetField *column, RowRangeArray rows);

#endif

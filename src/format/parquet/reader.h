/*
 * Reads a Parquet file.
 *
 * A file is a series of row groups. A row group has a chunk for each leaf column, and a chunk is a
 * series of pages, which are compressed one by one. The footer says where the chunks lie
 * (metadata.h). pages.h walks a chunk, and column.h and nested_column.h make vectors of it.
 */
#ifndef PAIMON_FORMAT_PARQUET_READER_H
#define PAIMON_FORMAT_PARQUET_READER_H

#include "format/reader.h"

extern FileReader *parquet_open(InputFile *file);

#endif

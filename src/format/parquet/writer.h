/* Writes Parquet as Java Paimon does by default: zstd, dictionaries, checksums and page indexes. */
#ifndef PAIMON_FORMAT_PARQUET_WRITER_H
#define PAIMON_FORMAT_PARQUET_WRITER_H

#include "format/parquet/output_column.h"
#include "storage/storage.h"
#include "vector/batch.h"

typedef struct ParquetOptions
{
	int zstd_level;
	size_t row_group_size; /* the most that is held in memory */
	int open_files; /* that are written at the same time, and share the memory for open pages */
} ParquetOptions;

typedef struct ParquetWriter ParquetWriter;

/* The writer lives in the current context. */
extern ParquetWriter *parquet_writer_open(OutputFile *file, OutputColumnArray columns,
										  ParquetOptions options);

/* Takes a vector for each column. */
extern void parquet_writer_append(ParquetWriter *writer, const Vector *const *vectors,
								  const Selection *selection);

/* About the size that the file would have if it ended now. */
extern int64 parquet_writer_size(const ParquetWriter *writer);

/* Returns the file's size. */
extern int64 parquet_writer_finish(ParquetWriter *writer);

/* Exact bounds over the finished file; none if the column has a NaN, or is nested. */
extern ColumnStats parquet_writer_stats(const ParquetWriter *writer, int column);

#endif

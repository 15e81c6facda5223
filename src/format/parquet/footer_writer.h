/* Writes what follows a Parquet file's pages: the page indexes and the footer. */
#ifndef PAIMON_FORMAT_PARQUET_FOOTER_WRITER_H
#define PAIMON_FORMAT_PARQUET_FOOTER_WRITER_H

#include "format/parquet/chunk_writer.h"
#include "format/parquet/output_schema.h"

typedef struct WrittenRowGroup
{
	int64 row_count;
	WrittenChunk *chunks; /* by leaf */
} WrittenRowGroup;

typedef ArrayOf(WrittenRowGroup) WrittenRowGroupArray;

extern void parquet_write_footer(OutputFile *file, const OutputSchema *schema,
								 WrittenRowGroupArray row_groups);

#endif

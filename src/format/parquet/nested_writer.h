/* Takes the values of a nested column apart, into the entries of its leaves. */
#ifndef PAIMON_FORMAT_PARQUET_NESTED_WRITER_H
#define PAIMON_FORMAT_PARQUET_NESTED_WRITER_H

#include "format/parquet/chunk_writer.h"
#include "format/parquet/output_schema.h"

typedef struct NestedWriter NestedWriter;

extern NestedWriter *nested_writer_create(const OutputField *column);

/* "chunks" has a writer for each leaf of the file, not just of this column. */
extern void nested_writer_append(NestedWriter *writer, ChunkWriter *const *chunks,
								 const Vector *vector, const Selection *selection);

#endif

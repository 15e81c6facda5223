/* A BLOB column, put together row by row from the blob files of a segment. */
#ifndef PAIMON_READ_COLUMN_BLOB_COLUMN_H
#define PAIMON_READ_COLUMN_BLOB_COLUMN_H

#include "format/blob/reader.h"
#include "format/reader.h"
#include "read/plan/split.h"

/* A batch ends with the blob that takes it past this. */
#define BLOB_BATCH_BYTES (INT64CONST(4) * 1024 * 1024)

/* Fails for a column of references, which could name any file or address, or of a strange type. */
extern void require_stored_blobs(const TableSchema *schema, const Field *field);

/* ColumnReader.describe() for blobs, of which nothing is known. */
extern int64 describe_blobs(ColumnReader *reader, int64 position, Granularity granularity,
							ColumnStats *stats);

extern ColumnReader *blob_column_open(const ScanSpec *spec, const Segment *segment,
									  const Field *field);

/* Where the blob of one of such a column's rows lies. */
extern BlobPlace blob_column_locate(ColumnReader *reader, int64 position);

#endif

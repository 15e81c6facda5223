/* A BLOB column, put together row by row from the blob files of a segment. */
#ifndef PAIMON_READ_COLUMN_BLOB_COLUMN_H
#define PAIMON_READ_COLUMN_BLOB_COLUMN_H

#include "format/blob/reader.h"
#include "format/reader.h"
#include "read/plan/split.h"

/* A batch ends with the blob that takes it past this. */
#define BLOB_BATCH_BYTES (INT64CONST(4) * 1024 * 1024)

/* The blobs of one batch. */
typedef struct BlobBatch
{
	MemoryContext context;
	VectorSpace space;
} BlobBatch;

/* Reads one row's value into the current context. */
typedef Value (*BlobFetcher)(ColumnReader *reader, int64 position);

/* Does the work of ColumnReader.read(): frees the last batch, and fetches the selected rows. */
extern void blob_batch_read(BlobBatch *batch, BlobFetcher fetch, ColumnReader *reader,
							int64 position, int count, const Selection *selection, Vector *out);

/*
 * Fails unless the column's blobs are stored in the table itself, in a type that we read. A column
 * that holds references instead could name any file or address.
 */
extern void require_stored_blobs(const TableSchema *schema, const Field *field);

extern ColumnReader *blob_column_open(const ScanSpec *spec, const Segment *segment,
									  const Field *field);

/* Where a row's blob lies, for copying it unread. The reader is one from blob_column_open(). */
extern BlobPlace blob_column_locate(ColumnReader *reader, int64 position);

/* Has any of its files a blob or a NULL for the row, and not just a placeholder? */
extern bool blob_column_settles(ColumnReader *reader, int64 position);

#endif

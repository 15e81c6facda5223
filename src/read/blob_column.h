/* A BLOB column, put together row by row from the blob files of a segment. */
#ifndef PAIMON_READ_BLOB_COLUMN_H
#define PAIMON_READ_BLOB_COLUMN_H

#include "format/blob/reader.h"
#include "format/reader.h"
#include "read/split.h"

extern ColumnReader *blob_column_open(const ScanSpec *spec, const Segment *segment,
									  const Field *field);

/* Where the blob of one of such a column's rows lies. */
extern BlobPlace blob_column_locate(ColumnReader *reader, int64 position);

#endif

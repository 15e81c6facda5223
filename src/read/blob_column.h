/* A BLOB column, put together row by row from the blob files of a segment. */
#ifndef PAIMON_READ_BLOB_COLUMN_H
#define PAIMON_READ_BLOB_COLUMN_H

#include "format/reader.h"
#include "read/split.h"

extern ColumnReader *blob_column_open(const ScanSpec *spec, const Segment *segment,
									  const Field *field);

#endif

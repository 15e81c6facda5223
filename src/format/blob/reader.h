/* Reads a .blob file. */
#ifndef PAIMON_FORMAT_BLOB_READER_H
#define PAIMON_FORMAT_BLOB_READER_H

#include "format/blob/layout.h"
#include "storage/storage.h"
#include "vector/type.h"

typedef struct BlobFile BlobFile;

extern BlobFile *blob_open(InputFile *file, int64 row_count);

/* The size of a row's value, or BLOB_NULL or BLOB_PLACEHOLDER. */
extern int64 blob_size(const BlobFile *blobs, int64 row);

/* The type is BLOB, or a collection of those. The result is allocated in the current context. */
extern Bytes blob_read(const BlobFile *blobs, int64 row, const DataType *type);

#endif

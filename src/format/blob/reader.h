/* Paimon's .blob files: one large value for each row, and an index of their lengths. */
#ifndef PAIMON_FORMAT_BLOB_READER_H
#define PAIMON_FORMAT_BLOB_READER_H

#include "storage/storage.h"

#define BLOB_NULL (-1)
#define BLOB_PLACEHOLDER (-2) /* an older file has the row's value */

typedef struct BlobFile BlobFile;

extern BlobFile *blob_open(InputFile *file, int64 row_count);

/* The size of a row's value, or one of the two marks above. */
extern int64 blob_size(const BlobFile *blobs, int64 row);

/* The result is allocated in the current context. */
extern Bytes blob_read(const BlobFile *blobs, int64 row);

#endif

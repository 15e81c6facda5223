/* Reads a .blob file. */
#ifndef PAIMON_FORMAT_BLOB_READER_H
#define PAIMON_FORMAT_BLOB_READER_H

#include "format/blob/layout.h"
#include "storage/storage.h"
#include "vector/type.h"

typedef struct BlobFile BlobFile;

typedef struct BlobPlace
{
	const BlobFile *file; /* NULL for a NULL value */
	int64 row;
} BlobPlace;

/* Holds a stretch of a file, so that small records take few reads and large ones little memory. */
typedef struct BlobWindow BlobWindow;

extern BlobFile *blob_open(InputFile *file, int64 row_count);

/* The size of a row's value, or BLOB_NULL or BLOB_PLACEHOLDER. */
extern int64 blob_size(const BlobFile *blobs, int64 row);

/* The type is BLOB, or a collection of those. The result is allocated in the current context. */
extern Bytes blob_read(const BlobFile *blobs, int64 row, const DataType *type);

/* The same for one BLOB whose bytes are known to lie here. It needs no index. */
extern Bytes blob_read_at(InputFile *file, int64 offset, int64 size);

/* It lives in the current context, and must not outlive the files that it has read. */
extern BlobWindow *blob_window_create(void);

/* Appends a blob's record to a file as it is, and verifies it on the way. */
extern void blob_copy_record(BlobPlace place, BlobWindow *window, OutputFile *target);

#endif

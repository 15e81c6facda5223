/* Writes a BLOB column's values to the .blob files that accompany one data file. */
#ifndef PAIMON_WRITE_FILE_BLOB_FILES_H
#define PAIMON_WRITE_FILE_BLOB_FILES_H

#include "format/blob/reader.h"
#include "vector/batch.h"
#include "write/file/bucket_target.h"

typedef struct BlobFiles BlobFiles;

/* The writer, and the entries that it returns, live in the current context. */
extern BlobFiles *blob_files_create(FileMaker *maker, const BucketTarget *target,
									const Field *field);
extern void blob_files_append(BlobFiles *files, Batch *batch, const Selection *selection);

/* Each adds one row. The last leaves it the blob that an older file has for it. */
extern void blob_files_put(BlobFiles *files, Value blob);
extern void blob_files_copy(BlobFiles *files, BlobPlace place, BlobWindow *window);
extern void blob_files_skip(BlobFiles *files);

/* Ends the open file, and adds the entries since the last call, in the order of their rows. */
extern void blob_files_finish(BlobFiles *files, EntryArray *entries);

#endif

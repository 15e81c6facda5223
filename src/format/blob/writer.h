/* Writes a .blob file. */
#ifndef PAIMON_FORMAT_BLOB_WRITER_H
#define PAIMON_FORMAT_BLOB_WRITER_H

#include "format/blob/reader.h"
#include "vector/value.h"

typedef struct BlobWriter
{
	OutputFile *file;
	StringInfoData index;
	int64 last_length;
} BlobWriter;

/* The writer lives in the current context. */
extern BlobWriter *blob_writer_open(OutputFile *file);
extern void blob_writer_append(BlobWriter *writer, Value blob);
extern void blob_writer_copy(BlobWriter *writer, BlobPlace place, BlobWindow *window);

/* A placeholder: the row keeps the blob that an older file has for it. */
extern void blob_writer_skip(BlobWriter *writer);

/* Returns the file's size. */
extern int64 blob_writer_finish(BlobWriter *writer);

#endif

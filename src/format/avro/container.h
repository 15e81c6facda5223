/* Avro's object container files: a header, then compressed blocks of records. */
#ifndef PAIMON_FORMAT_AVRO_CONTAINER_H
#define PAIMON_FORMAT_AVRO_CONTAINER_H

#include "format/codec.h"
#include "storage/storage.h"

#define AVRO_MAGIC "Obj\1"
#define AVRO_SYNC_SIZE 16

typedef struct AvroInput
{
	Cursor file; /* at the next block */
	Bytes schema_text;
	Codec codec;
	Bytes sync;
	Scratch expanded;
} AvroInput;

typedef struct AvroOutput
{
	OutputFile *file;
	uint8 sync[AVRO_SYNC_SIZE];
	StringInfoData block; /* the caller encodes each record here */
	int64 block_records;
	Scratch compressed;
} AvroOutput;

extern void avro_input_open(AvroInput *input, Bytes content, const Origin *origin);

/* Returns false at the end. The records are valid until the next call. */
extern bool avro_input_next_block(AvroInput *input, Cursor *records, int64 *record_count);

extern void avro_output_open(AvroOutput *output, OutputFile *file, Bytes schema_text);
extern void avro_output_end_record(AvroOutput *output);

/* Returns the file's size. */
extern int64 avro_output_finish(AvroOutput *output);

#endif

/* An ORC file's rows as Avro records, so that one decoder serves manifests in both formats. */
#ifndef PAIMON_FORMAT_ORC_RECORD_READER_H
#define PAIMON_FORMAT_ORC_RECORD_READER_H

#include "format/avro/schema.h"
#include "format/reader.h"

typedef struct OrcRecords
{
	const AvroSchema *schema;
	const DataType *type;
	const Origin *origin;
	ColumnReader *rows;
	int64 row_count;
	int64 position;
	StringInfoData block;
} OrcRecords;

extern bool begins_as_orc(Bytes content);

/* The zone is that of timestamps in a file that does not record one. */
extern OrcRecords *orc_records_open(InputFile *input, TimeZone *writer_zone);

/* Returns false at the end. The records are valid until the next call. */
extern bool orc_records_next_block(OrcRecords *reader, Cursor *records, int64 *record_count);

#endif

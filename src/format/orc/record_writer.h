/* Writes the structs of format/avro/record.h as an ORC file, for tables whose manifests are ORC. */
#ifndef PAIMON_FORMAT_ORC_RECORD_WRITER_H
#define PAIMON_FORMAT_ORC_RECORD_WRITER_H

#include "format/avro/record.h"
#include "storage/storage.h"

typedef struct OrcOutput OrcOutput;

extern OrcOutput *orc_output_open(OutputFile *file, const AvroRecord *type);
extern void orc_output_add(OrcOutput *output, const void *record);

/* Returns the file's size. */
extern int64 orc_output_finish(OrcOutput *output);

#endif

/* Reads an Avro data file. Manifests are read through format/avro/record.h instead. */
#ifndef PAIMON_FORMAT_AVRO_READER_H
#define PAIMON_FORMAT_AVRO_READER_H

#include "format/reader.h"

/*
 * The row count is the manifest's, or UNKNOWN_COUNT. It is checked by the time that the last rows
 * are read.
 */
extern FileReader *avro_open(InputFile *file, int64 row_count);

#endif

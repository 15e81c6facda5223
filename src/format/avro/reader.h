#ifndef PAIMON_FORMAT_AVRO_READER_H
#define PAIMON_FORMAT_AVRO_READER_H

#include "format/reader.h"

/* The count is checked by the time that the last rows are read. It may be UNKNOWN_COUNT. */
extern FileReader *avro_open(InputFile *file, int64 row_count);

#endif

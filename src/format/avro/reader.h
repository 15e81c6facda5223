#ifndef PAIMON_FORMAT_AVRO_READER_H
#define PAIMON_FORMAT_AVRO_READER_H

#include "format/reader.h"

extern FileReader *avro_open(InputFile *file);

#endif

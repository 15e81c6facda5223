#ifndef PAIMON_FORMAT_PARQUET_READER_H
#define PAIMON_FORMAT_PARQUET_READER_H

#include "format/reader.h"

extern FileReader *parquet_open(InputFile *file);

#endif

#ifndef PAIMON_FORMAT_ORC_READER_H
#define PAIMON_FORMAT_ORC_READER_H

#include "format/reader.h"

extern FileReader *orc_open(InputFile *file, FormatOptions options);

#endif

/* One column of an ORC file, read by position. */
#ifndef PAIMON_FORMAT_ORC_COLUMN_H
#define PAIMON_FORMAT_ORC_COLUMN_H

#include "format/orc/metadata.h"
#include "format/reader.h"

extern ColumnReader *orc_column_open(OrcFile *file, const OrcType *stored, const DataType *type,
									 const FormatOptions *options);

#endif

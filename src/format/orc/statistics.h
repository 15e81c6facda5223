/* ORC's statistics of a column, over a file, a stripe or an entry of the row index. */
#ifndef PAIMON_FORMAT_ORC_STATISTICS_H
#define PAIMON_FORMAT_ORC_STATISTICS_H

#include "format/orc/metadata.h"
#include "format/reader.h"

/* For a column of the root. The result borrows from the message. */
extern ColumnStats orc_parse_statistics(const OrcFile *file, const OrcType *column,
										const DataType *type, const FormatOptions *options,
										Bytes message, int64 row_count);

/* About how many bytes all values of the column take once they are decoded. */
extern double orc_decoded_size(const OrcFile *file, const OrcType *column);

#endif

/* ORC's decimals: digits as a varint of any length, and a scale for each value. */
#ifndef PAIMON_FORMAT_ORC_DECIMAL_H
#define PAIMON_FORMAT_ORC_DECIMAL_H

#include "format/orc/stream.h"
#include "vector/batch.h"

/* Writes cells in the type's layout and scale. */
extern void orc_read_decimals(OrcStream *digits, const int64 *scales, int count,
							  const DataType *type, void *cells);

#endif

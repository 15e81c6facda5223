/* Columns that are computed instead of read from a file, or computed from one that is. */
#ifndef PAIMON_READ_COLUMN_DERIVED_COLUMN_H
#define PAIMON_READ_COLUMN_DERIVED_COLUMN_H

#include "format/reader.h"

extern ColumnReader *constant_column(Layout layout, Value value);

/* Each row's value is first + its position. */
extern ColumnReader *counting_column(int64 first, int64 row_count);

/* The stored integer, or the fallback's where that is NULL. */
extern ColumnReader *coalescing_column(ColumnReader *stored, ColumnReader *fallback);

/* A cast that cannot fail and keeps the order, and so the statistics. Needs type_widens_to(). */
extern ColumnReader *widening_column(ColumnReader *stored, const DataType *from,
									 const DataType *to);

/* ColumnReader.describe() for a column that has no statistics. */
extern int64 describe_as_unknown(ColumnReader *reader, int64 position, Granularity granularity,
								 ColumnStats *stats);

#endif

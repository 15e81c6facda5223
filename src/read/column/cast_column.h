/* A column of a file that was written before the column's type changed. */
#ifndef PAIMON_READ_COLUMN_CAST_COLUMN_H
#define PAIMON_READ_COLUMN_CAST_COLUMN_H

#include "format/reader.h"
#include "table/catalog/table.h"

/* Fails, by name, for a cast that we lack. */
extern ColumnReader *cast_column(ColumnReader *stored, const DataType *from, const Table *table,
								 const Field *field);

#endif

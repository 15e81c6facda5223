/*
 * Finds a field's column in one data file. Paimon's own files have it under its name. A file that
 * was adopted from a Hive table may spell the name otherwise, go by position, or lack the column.
 */
#ifndef PAIMON_READ_COLUMN_STORED_COLUMN_H
#define PAIMON_READ_COLUMN_STORED_COLUMN_H

#include "format/reader.h"
#include "table/view.h"

/* The field is of the schema that the file was written with. Fails if the file should have it. */
extern ColumnReader *stored_column_open(const TableView *view, const ManifestEntry *entry,
										FileReader *file, const Field *stored);

#endif

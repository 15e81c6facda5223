/* Warns of the indexes that a table asks for in each data file, and that we do not write. */
#ifndef PAIMON_WRITE_FILE_MISSING_INDEXES_H
#define PAIMON_WRITE_FILE_MISSING_INDEXES_H

#include "table/schema/schema.h"

/* For each statement that writes data files. */
extern void warn_of_missing_file_indexes(const TableSchema *schema);

#endif

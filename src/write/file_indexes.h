/* The indexes that a table's options ask for in each data file. We write none. */
#ifndef PAIMON_WRITE_FILE_INDEXES_H
#define PAIMON_WRITE_FILE_INDEXES_H

#include "table/schema/schema.h"

/* For each statement that writes data files. It is silent unless the table asks for an index. */
extern void warn_of_missing_file_indexes(const TableSchema *schema);

#endif

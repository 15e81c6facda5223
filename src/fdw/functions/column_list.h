/* Reads what stands between the parentheses of CREATE TABLE. */
#ifndef PAIMON_FDW_FUNCTIONS_COLUMN_LIST_H
#define PAIMON_FDW_FUNCTIONS_COLUMN_LIST_H

#include "table/schema_builder.h"

/* Adds the columns, and the primary key if the list has one. */
extern void parse_column_list(const char *text, TableDefinition *definition);

#endif

/* Publishes a new version of a schema. */
#ifndef PAIMON_COMMIT_SCHEMA_FILE_H
#define PAIMON_COMMIT_SCHEMA_FILE_H

#include "table/catalog/table.h"

/* Fails with 40001 if another writer has taken the schema's id. */
extern void schema_publish(const Table *table, const TableSchema *schema, bool *may_be_visible);

#endif

/* Removing files goes by the snapshots, tags, branches and consumers that a table's files show. */
#ifndef PAIMON_TABLE_REST_HOLDERS_H
#define PAIMON_TABLE_REST_HOLDERS_H

#include "table/rest/table.h"

/* Fails if the catalog knows of others. */
extern void rest_require_holders_in_files(const Table *table);

#endif

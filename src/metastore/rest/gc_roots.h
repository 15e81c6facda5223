/* Removing files goes by the snapshots, tags, branches and consumers that a table's files show. */
#ifndef PAIMON_METASTORE_REST_GC_ROOTS_H
#define PAIMON_METASTORE_REST_GC_ROOTS_H

#include "metastore/rest/table.h"

/* Fails if the catalog knows of others. */
extern void rest_require_gc_roots_in_files(const Table *table);

#endif

/*
 * Before removing files, we find a table's snapshots, tags, branches and consumers by listing its
 * folders. A REST catalog may keep any of those in its own database, and we would then remove files
 * that they need.
 */
#ifndef PAIMON_METASTORE_REST_GC_ROOTS_H
#define PAIMON_METASTORE_REST_GC_ROOTS_H

#include "metastore/rest/table.h"

/* Fails if the catalog knows of one that the folders do not show. */
extern void rest_require_gc_roots_in_files(const Table *table);

#endif

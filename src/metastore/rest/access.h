/* Access to the files of a REST catalog's table: where they may lie, and with which keys. */
#ifndef PAIMON_METASTORE_REST_ACCESS_H
#define PAIMON_METASTORE_REST_ACCESS_H

#include "metastore/rest/table.h"

/* Gives the table its root, and a storage that is confined to that and the allowed locations. */
extern void rest_open_storage(Table *table, const char *location);

/* Makes its storage ask the catalog for keys, if the catalog hands them out. */
extern void rest_attach_keys(Table *table);

/*
 * Fails if commits to the table would bypass the catalog, on a store where that is not safe, or if
 * its files could not be encrypted as the catalog asks.
 */
extern void rest_require_safe_commits(const Table *table);

#endif

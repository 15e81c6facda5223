/*
 * What a REST catalog says about a table's store, in the options of Java's file systems. They come
 * in its configuration and, overriding those, in the grant that holds a table's temporary keys.
 */
#ifndef PAIMON_METASTORE_REST_STORE_OPTIONS_H
#define PAIMON_METASTORE_REST_STORE_OPTIONS_H

#include "metastore/rest/table.h"

/*
 * Sets the store's encryption. Fails if its keys would go to AWS although they are another
 * store's. The grant's options may be NULL.
 */
extern void apply_store_options(const Table *table, const char *root, const json_t *grant,
								ObjectStore *store);

#endif

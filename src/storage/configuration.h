/*
 * Checks the options of stores, and passes on what a REST catalog says of them. Each store brings
 * its own schemes, options and reading of a catalog's, so callers need not know which stores exist.
 */
#ifndef PAIMON_STORAGE_CONFIGURATION_H
#define PAIMON_STORAGE_CONFIGURATION_H

#include "storage/storage.h"

typedef ArrayOf(const FdwOption *) FdwOptionLists;

/* For each store that has some, the options that it adds to servers and user mappings. */
extern FdwOptionLists stores_options(void);

/* Do a server's options say where some store's requests go? */
extern bool stores_are_given_address(List *server);

/* Each fails if valid options do not go together. The server has a location as "warehouse". */
extern void stores_check_server(List *server);
extern void stores_check_user_mapping(List *user_mapping);

/* Fails if a store has credentials neither in the mapping nor in PostgreSQL's environment. */
extern void stores_require_credentials(const char *server_name, List *user_mapping);

/* Fails unless a REST catalog's grant holds keys that some store can use. */
extern void stores_require_usable_grant(const char *table, const struct json_t *grant);

/* For a catalog that hands out no keys. Fails if it means another store than the server does. */
extern void storage_follow_catalog(Storage *storage, const CatalogStoreOptions *options);

/*
 * For a catalog that does. The source is asked before the first request, unless the storage came
 * with a grant from the leader of a parallel query, and again before each grant expires.
 */
extern void storage_set_key_source(Storage *storage, KeySource source, void *argument);

/* Fails if the warehouse's store could create no file as the catalog asks. It may ask for keys. */
extern void storage_require_writable(const Storage *storage, const char *table);

#endif

/*
 * What a store is told by a foreign server, a user mapping and a REST catalog. The layers above
 * pass these on whole, and only the store knows what they mean.
 */
#ifndef PAIMON_STORAGE_BACKEND_OPTIONS_H
#define PAIMON_STORAGE_BACKEND_OPTIONS_H

#include "base/fdw_options.h"

typedef struct StorageOptions
{
	const char *warehouse; /* a location as it was written, since its scheme can matter */
	StringArray allowed_locations;
	List *server;

	/* A store that finds no credentials in either makes anonymous requests. */
	List *user_mapping;
	bool may_use_environment;

	/* If a catalog gave the warehouse, as the location of one table: that table. Otherwise NULL. */
	const char *table;
} StorageOptions;

/* Why a text is no location. */
typedef struct LocationFault
{
	const char *expected; /* completes the hint "It must be ..."; NULL if the scheme is unknown */
	const char *cause;	  /* or NULL */
	bool may_hold_secret; /* then the location must not be shown */
} LocationFault;

/*
 * What a REST catalog says about a table's store, in the options of Java's file systems. They come
 * in its configuration and, overriding those, in the grant that holds a table's temporary keys
 * (RESTTokenFileIO).
 */
typedef struct CatalogStoreOptions
{
	const char *table;
	const struct json_t *config;
	const struct json_t *grant; /* NULL if the catalog hands out no keys */
	int64 expires_at_millis;	/* of the grant; never 0 if there is one */
} CatalogStoreOptions;

/* Gets a grant that has not expired. The result need last only as long as the current context. */
typedef CatalogStoreOptions (*KeySource)(void *argument);

#endif

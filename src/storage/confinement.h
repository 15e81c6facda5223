/*
 * Keeps every access within the roots of a storage. Paths come from manifests, schemas and
 * catalogs, and whoever can write those must not be able to aim PostgreSQL at other files.
 */
#ifndef PAIMON_STORAGE_CONFINEMENT_H
#define PAIMON_STORAGE_CONFINEMENT_H

#include "storage/storage.h"
#include "storage/stores.h"

/*
 * The store to ask about the path. Fails if the path lies outside the roots; in a store that has
 * links, it is the method called next that fails.
 */
extern Store *confine(const Storage *storage, const Origin *origin);

/* The same without the check, for a path that has passed it before. */
static inline Store *
store_of(const Storage *storage, const char *path)
{
	return storage->stores.items[store_number(path)];
}

/* The roots for these options. Fails if the warehouse is a folder that cannot be reached. */
extern StringArray resolve_roots(const StorageOptions *options);

#endif

/* The stores that exist, and how the front of storage/ finds the one for a path. */
#ifndef PAIMON_STORAGE_STORES_H
#define PAIMON_STORAGE_STORES_H

#include "storage/backend/methods.h"

/* The first is this machine's, and has the paths that no other claims. */
extern const StorageMethods *const store_methods[];
extern const int store_count;

struct Storage
{
	ArrayOf(Store *) stores; /* one for each of store_methods, in that order */
	StringArray roots;		 /* as in a Store */
	HttpUsage *usage;
};

/* Returns an index into store_methods. */
extern int store_number(const char *path);

/* Those of the paths that lie in the store. It allocates only if some do and some do not. */
extern StringArray paths_in_store(const Store *store, StringArray paths);

#endif

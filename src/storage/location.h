/*
 * A location is what a user or a catalog writes, such as file:/data/t or s3a://bucket/t. A path is
 * our one spelling of it, such as /data/t or s3://bucket/t, and its start tells the store.
 */
#ifndef PAIMON_STORAGE_LOCATION_H
#define PAIMON_STORAGE_LOCATION_H

#include "storage/backend/options.h"
#include "storage/backend/types.h"

/* NULL if it is neither an absolute path nor a valid URI of some store. */
extern char *location_path(const char *location);

/* For a location that location_path() refuses. */
extern LocationFault location_fault(const char *location);

extern StringArray location_schemes(void);

extern const StoreTraits *store_traits(const char *path);

#endif

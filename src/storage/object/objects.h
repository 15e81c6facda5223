/* Reads whole objects, and asks whether they exist. */
#ifndef PAIMON_STORAGE_OBJECT_OBJECTS_H
#define PAIMON_STORAGE_OBJECT_OBJECTS_H

#include "storage/object/store.h"

/* These are FileMethods. */
extern Bytes object_read_whole(Store *store, const Origin *origin);
extern bool object_exists(Store *store, const Origin *origin);
extern bool object_describe(Store *store, const Origin *origin, StoredFile *file);
extern const char *object_find_missing(Store *store, const char *table, StringArray paths);

/* Starts the request of an object_read_whole() or an object_exists(). */
extern void object_prefetch_whole(ObjectStore *store, const Origin *origin, int64 likely_size);

#endif

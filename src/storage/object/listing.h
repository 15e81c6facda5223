/* Lists objects. A folder is the keys that start with its own and a slash. */
#ifndef PAIMON_STORAGE_OBJECT_LISTING_H
#define PAIMON_STORAGE_OBJECT_LISTING_H

#include "storage/object/store.h"

/* These are FileMethods. */
extern bool object_has_folder(Store *store, const Origin *folder);
extern StringArray object_list(Store *store, const Origin *folder);
extern void object_walk(Store *store, const Origin *folder, FileVisitor visit, void *argument);

/* Starts the first request of an object_list(). */
extern void object_prefetch_listing(ObjectStore *store, const Origin *folder);

#endif

/*
 * Finds where a local path leads. A symbolic link in the warehouse can point anywhere, so a method
 * resolves the path that it is given, which confines it, and then uses only the result.
 */
#ifndef PAIMON_STORAGE_LOCAL_LINKS_H
#define PAIMON_STORAGE_LOCAL_LINKS_H

#include "storage/backend/methods.h"

/* NULL, with errno set, if the path cannot be followed to its end. It does not confine. */
extern char *local_without_links(const char *path);

/* The same, but it fails for a path that leads outside, and NULL means that nothing is there. */
extern char *local_resolve(Store *store, const Origin *origin);

#endif

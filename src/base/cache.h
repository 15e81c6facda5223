/*
 * A cache of values that outlive transactions, each in a memory context of its own. The least
 * recently used is dropped first.
 *
 * A value is in use from when it is handed out until the context that was current then is reset. It
 * is never dropped meanwhile, and since an abort resets that context too, nobody has to release it.
 */
#ifndef PAIMON_BASE_CACHE_H
#define PAIMON_BASE_CACHE_H

#include "base/map.h"

#include "lib/ilist.h"

/* A zeroed one is empty. */
typedef struct Cache
{
	Map *items;
	dlist_head unused; /* the oldest first */
	size_t size;
} Cache;

/* Returns NULL if the key is absent. */
extern const void *cache_find(Cache *cache, const char *key);

/* Takes over the context that holds the value. The value counts as handed out. */
extern void cache_add(Cache *cache, const char *key, const void *value, MemoryContext context);

/*
 * Drops values that are not in use. Returns false if that does not get the size down to the limit.
 */
extern bool cache_shrink(Cache *cache, size_t limit);

#endif

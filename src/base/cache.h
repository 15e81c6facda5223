/*
 * Values that outlive transactions, each in a memory context of its own. The least recently used
 * goes first. One that has been handed out stays until the context that asked for it is reset.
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

/* Takes over the context. The value counts as handed out. */
extern void cache_add(Cache *cache, const char *key, const void *value, MemoryContext context);

/*
 * Drops values that are not in use. Returns false if that does not get the size down to the limit.
 */
extern bool cache_shrink(Cache *cache, size_t limit);

#endif

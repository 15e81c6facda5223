#include "base/cache.h"

typedef struct CacheItem
{
	dlist_node link; /* while it has no users */
	Cache *cache;
	MemoryContext context;
	Bytes key;
	const void *value;
	size_t size;
	int users;
} CacheItem;

static void
release_item(void *argument)
{
	CacheItem *item = argument;

	if (--item->users == 0)
		dlist_push_tail(&item->cache->unused, &item->link);
}

const void *
cache_find(Cache *cache, const char *key)
{
	CacheItem *item = cache->items != NULL ? map_get(cache->items, bytes_of_string(key)) : NULL;

	if (item == NULL)
		return NULL;
	on_context_reset(release_item, item);
	if (item->users++ == 0)
		dlist_delete(&item->link);
	return item->value;
}

void
cache_add(Cache *cache, const char *key, const void *value, MemoryContext context)
{
	MemoryContext caller = MemoryContextSwitchTo(TopMemoryContext);
	CacheItem *item;

	if (cache->items == NULL)
		cache->items = map_create();
	MemoryContextSwitchTo(context);
	item = palloc(sizeof(CacheItem));
	*item = (CacheItem){.cache = cache,
						.context = context,
						.key = bytes_copy(bytes_of_string(key)),
						.value = value};
	MemoryContextSwitchTo(caller);

	map_put(cache->items, item->key, item);
	MemoryContextSetParent(context, TopMemoryContext);
	item->size = MemoryContextMemAllocated(context, true);
	cache->size += item->size;
	dlist_push_tail(&cache->unused, &item->link);
	cache_find(cache, key);
}

bool
cache_shrink(Cache *cache, size_t limit)
{
	while (cache->size > limit && !dlist_is_empty(&cache->unused))
	{
		CacheItem *item = dlist_container(CacheItem, link, dlist_pop_head_node(&cache->unused));

		map_remove(cache->items, item->key);
		cache->size -= item->size;
		MemoryContextDelete(item->context);
	}
	return cache->size <= limit;
}

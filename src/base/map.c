#include "base/map.h"

#include "base/hash.h"

typedef struct MapSlot
{
	Bytes key;
	void *value;
	uint32 hash;
	char status;
} MapSlot;

#define SH_PREFIX map_table
#define SH_ELEMENT_TYPE MapSlot
#define SH_KEY_TYPE Bytes
#define SH_KEY key
#define SH_HASH_KEY(table, key) ((uint32) hash_of_bytes(key))
#define SH_EQUAL(table, a, b) bytes_equal(a, b)
#define SH_STORE_HASH
#define SH_GET_HASH(table, slot) ((slot)->hash)
#define SH_SCOPE static inline
#define SH_DECLARE
#define SH_DEFINE
#include "lib/simplehash.h"

Map *
map_create(void)
{
	return map_table_create(CurrentMemoryContext, 8, NULL);
}

void *
map_get(Map *map, Bytes key)
{
	MapSlot *slot = map_table_lookup(map, key);

	return slot != NULL ? slot->value : NULL;
}

void
map_put(Map *map, Bytes key, const void *value)
{
	bool found;

	map_table_insert(map, key, &found)->value = unconstify(void *, value);
}

void
map_remove(Map *map, Bytes key)
{
	map_table_delete(map, key);
}

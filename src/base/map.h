/* A hash table from bytes to pointers. It borrows its keys. */
#ifndef PAIMON_BASE_MAP_H
#define PAIMON_BASE_MAP_H

#include "base/base.h"

typedef struct map_table_hash Map;

extern Map *map_create(void);

/* Returns NULL if the key is absent. */
extern void *map_get(Map *map, Bytes key);
extern void map_put(Map *map, Bytes key, const void *value);

extern void map_remove(Map *map, Bytes key);

#endif

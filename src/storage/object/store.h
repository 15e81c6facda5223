/* An object store as one Storage sees it: a dialect, its configuration, and keys that expire. */
#ifndef PAIMON_STORAGE_OBJECT_STORE_H
#define PAIMON_STORAGE_OBJECT_STORE_H

#include "storage/object/dialect.h"

typedef struct ObjectStore
{
	Store base;
	MemoryContext context;
	const ObjectDialect *dialect;
	void *config;

	/* For keys that a catalog hands out. Both times are 0 until it has. */
	KeySource key_source; /* or NULL */
	void *key_argument;
	int64 expires_at_millis;
	int64 renew_at_millis;
} ObjectStore;

static inline ObjectStore *
as_object_store(Store *store)
{
	return (ObjectStore *) store;
}

/* For a store's own open and deserialize. The config is in the current context. */
extern Store *object_store_create(const ObjectDialect *dialect, void *config);
extern Store *object_store_deserialize(const ObjectDialect *dialect, Cursor *cursor);

/* These are StorageMethods. */
extern void object_store_serialize(const Store *store, StringInfo out);
extern void object_store_follow_catalog(Store *store, const CatalogStoreOptions *options);
extern void object_store_set_key_source(Store *store, KeySource source, void *argument);
extern void object_store_require_writable(Store *store, const char *table);

/* Asks the key source, if there is one and the keys are due. */
extern void object_store_renew_keys(ObjectStore *store);

/* With the present keys and no key source, for requests that may outlive the Storage. */
extern ObjectStore *object_store_copy(const ObjectStore *store);

#endif

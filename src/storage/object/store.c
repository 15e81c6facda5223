#include "storage/object/store.h"

#include "base/clock.h"

#define RENEWAL_LEAD_MILLIS (600 * MILLIS_PER_SECOND)

Store *
object_store_create(const ObjectDialect *dialect, void *config)
{
	ObjectStore *store = palloc(sizeof(ObjectStore));

	*store = (ObjectStore){.context = CurrentMemoryContext, .dialect = dialect, .config = config};
	return &store->base;
}

void
object_store_serialize(const Store *base_store, StringInfo out)
{
	const ObjectStore *store = (const ObjectStore *) base_store;

	store->dialect->serialize(store->config, out);
	append_zigzag(out, store->expires_at_millis);
}

Store *
object_store_deserialize(const ObjectDialect *dialect, Cursor *cursor)
{
	Store *store = object_store_create(dialect, dialect->deserialize(cursor));

	as_object_store(store)->expires_at_millis = cursor_zigzag(cursor);
	return store;
}

ObjectStore *
object_store_copy(const ObjectStore *store)
{
	StringInfo bytes = makeStringInfo();
	Cursor cursor;

	object_store_serialize(&store->base, bytes);
	cursor = cursor_over(bytes_of_buffer(bytes), NULL);
	return as_object_store(object_store_deserialize(store->dialect, &cursor));
}

void
object_store_follow_catalog(Store *base_store, const CatalogStoreOptions *options)
{
	ObjectStore *store = as_object_store(base_store);
	MemoryContext caller = MemoryContextSwitchTo(store->context);

	store->dialect->follow_catalog(store->config, base_store->roots.items[0], options);
	store->expires_at_millis = options->expires_at_millis;
	MemoryContextSwitchTo(caller);
}

/* Ahead of the expiry, since a request that is signed now may be retried or sent much later. */
static void
plan_renewal(ObjectStore *store)
{
	int64 life_millis = store->expires_at_millis - clock_now_millis();

	store->renew_at_millis = store->expires_at_millis - Min(life_millis / 2, RENEWAL_LEAD_MILLIS);
}

void
object_store_set_key_source(Store *base_store, KeySource source, void *argument)
{
	ObjectStore *store = as_object_store(base_store);

	store->key_source = source;
	store->key_argument = argument;
	if (store->expires_at_millis != 0)
		plan_renewal(store);
}

void
object_store_renew_keys(ObjectStore *store)
{
	MemoryContext context, caller;
	CatalogStoreOptions options;

	if (store->key_source == NULL || clock_now_millis() < store->renew_at_millis)
		return;
	context = context_create("Paimon catalog keys");
	caller = MemoryContextSwitchTo(context);
	options = store->key_source(store->key_argument);
	object_store_follow_catalog(&store->base, &options);
	MemoryContextSwitchTo(caller);
	MemoryContextDelete(context);
	plan_renewal(store);
}

/* What the catalog asks of new objects can come with the keys. */
void
object_store_require_writable(Store *base_store, const char *table)
{
	ObjectStore *store = as_object_store(base_store);

	object_store_renew_keys(store);
	store->dialect->require_writable(store->config, table);
}

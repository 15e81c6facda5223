#include "storage/configuration.h"

#include "base/json.h"
#include "storage/confinement.h"

FdwOptionLists
stores_options(void)
{
	FdwOptionLists lists = {0};

	for (int number = 0; number < store_count; number++)
		if (store_methods[number]->options != NULL)
			array_push(lists, store_methods[number]->options);
	return lists;
}

bool
stores_are_given_address(List *server)
{
	for (int number = 0; number < store_count; number++)
		if (store_methods[number]->address_option != NULL &&
			fdw_option(server, store_methods[number]->address_option) != NULL)
			return true;
	return false;
}

void
stores_check_server(List *server)
{
	for (int number = 0; number < store_count; number++)
		if (store_methods[number]->check_server != NULL)
			store_methods[number]->check_server(server);
}

void
stores_check_user_mapping(List *user_mapping)
{
	for (int number = 0; number < store_count; number++)
		if (store_methods[number]->check_user_mapping != NULL)
			store_methods[number]->check_user_mapping(user_mapping);
}

void
stores_require_credentials(const char *server_name, List *user_mapping)
{
	for (int number = 0; number < store_count; number++)
		if (store_methods[number]->require_credentials != NULL)
			store_methods[number]->require_credentials(server_name, user_mapping);
}

void
stores_require_usable_grant(const char *table, const json_t *grant)
{
	StringInfo stores = makeStringInfo();
	StringInfo names = makeStringInfo();
	const char *name;
	const json_t *value;

	for (int number = 0; number < store_count; number++)
	{
		const StorageMethods *methods = store_methods[number];

		if (methods->accepts_grant == NULL)
			continue;
		if (methods->accepts_grant(grant))
			return;
		appendStringInfo(stores, "%s%s", stores->len > 0 ? " or " : "", methods->name);
	}
	json_object_foreach(unconstify(json_t *, grant), name, value)
	{
		appendStringInfo(names, "%s%s", names->len > 0 ? ", " : "", name);
	}
	ereport(
		ERROR, errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
		errmsg(
			"cannot use the storage credentials that the catalog hands out for Paimon table \"%s\"",
			table),
		errdetail("They hold no pair of keys for %s. Their names are: %s.", stores->data,
				  names->data));
}

static Storage *
storage_create(StringArray roots)
{
	Storage *storage = palloc(sizeof(Storage));

	*storage = (Storage){.roots = roots, .usage = palloc0(sizeof(HttpUsage))};
	return storage;
}

/* Adds the next of store_methods. opened is NULL for a store that has no state of its own. */
static void
add_store(Storage *storage, Store *opened)
{
	Store *store = opened != NULL ? opened : palloc(sizeof(Store));

	*store = (Store){store_methods[storage->stores.count], storage->roots, storage->usage};
	array_push(storage->stores, store);
}

Storage *
storage_open(const StorageOptions *options)
{
	Storage *storage = storage_create(resolve_roots(options));

	for (int number = 0; number < store_count; number++)
	{
		const StorageMethods *methods = store_methods[number];

		add_store(storage, methods->open != NULL ? methods->open(options) : NULL);
	}
	return storage;
}

void
storage_follow_catalog(Storage *storage, const CatalogStoreOptions *options)
{
	array_each(store, storage->stores)
		if (store->methods->follow_catalog != NULL &&
			paths_in_store(store, storage->roots).count > 0)
			store->methods->follow_catalog(store, options);
}

void
storage_set_key_source(Storage *storage, KeySource source, void *argument)
{
	array_each(store, storage->stores)
		if (store->methods->set_key_source != NULL)
			store->methods->set_key_source(store, source, argument);
}

void
storage_require_writable(const Storage *storage, const char *table)
{
	Store *store = store_of(storage, storage_warehouse(storage));

	if (store->methods->require_writable != NULL)
		store->methods->require_writable(store, table);
}

const char *
storage_warehouse(const Storage *storage)
{
	return storage->roots.items[0];
}

HttpUsage *
storage_usage(const Storage *storage)
{
	return storage->usage;
}

void
storage_serialize(const Storage *storage, StringInfo out)
{
	append_zigzag(out, storage->roots.count);
	array_each(root, storage->roots)
		append_string(out, root);
	array_each(store, storage->stores)
		if (store->methods->serialize != NULL)
			store->methods->serialize(store, out);
}

Storage *
storage_deserialize(Cursor *cursor)
{
	int64 root_count = cursor_zigzag(cursor);
	StringArray roots = {0};
	Storage *storage;

	while (roots.count < root_count)
		array_push(roots, cursor_string(cursor));
	storage = storage_create(roots);
	for (int number = 0; number < store_count; number++)
	{
		const StorageMethods *methods = store_methods[number];

		add_store(storage, methods->deserialize != NULL ? methods->deserialize(cursor) : NULL);
	}
	return storage;
}

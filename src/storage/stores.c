#include "storage/stores.h"

#include "storage/local/store.h"
#include "storage/s3/store.h"

const StorageMethods *const store_methods[] = {
	&local_storage,
	&s3_storage,
};

const int store_count = lengthof(store_methods);

int
store_number(const char *path)
{
	for (int number = 1; number < store_count; number++)
		if (string_starts_with(path, store_methods[number]->path_prefix))
			return number;
	return 0;
}

StringArray
paths_in_store(const Store *store, StringArray paths)
{
	StringArray own = {0};
	int count = 0;

	array_each(path, paths)
		count += store_methods[store_number(path)] == store->methods;
	if (count == paths.count)
		return paths;
	array_each(path, paths)
		if (store_methods[store_number(path)] == store->methods)
			array_push(own, path);
	return own;
}

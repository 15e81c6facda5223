#include "storage/confinement.h"

static char *
without_links(const char *path)
{
	const FileMethods *files = store_methods[store_number(path)]->files;

	return files->without_links != NULL ? files->without_links(path) : pstrdup(path);
}

Store *
confine(const Storage *storage, const Origin *origin)
{
	Store *store = store_of(storage, origin->path);
	const char *names = origin->path + strlen(store->methods->path_prefix);

	/* A store, or a proxy before it, could take ".." for a step up. "" lies within no root. */
	if (store->methods->files->without_links == NULL)
		require_inside(store, origin, is_plain_path(names) ? origin->path : "");
	return store;
}

StringArray
resolve_roots(const StorageOptions *options)
{
	const char *warehouse = without_links(location_path(options->warehouse));
	StringArray roots = {0};

	if (warehouse == NULL)
		ereport(
			ERROR, errcode_for_file_access(),
			errmsg("could not open Paimon warehouse \"%s\": %m", options->warehouse),
			errhint(
				"The server's option \"warehouse\" must name a folder that the PostgreSQL server's operating system user can read."));
	array_push(roots, warehouse);
	array_each(location, options->allowed_locations)
	{
		const char *root = without_links(location_path(location));

		if (root != NULL)
			array_push(roots, root);
	}
	return roots;
}

char *
location_within(const char *path, StringArray locations)
{
	char *resolved = without_links(path);

	array_each(location, locations)
	{
		const char *root = without_links(location_path(location));

		if (resolved != NULL && root != NULL && path_lies_within(root, resolved))
			return resolved;
	}
	return NULL;
}

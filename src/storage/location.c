/* Which paths belong to a warehouse. */
#include "storage/storage.h"

#include <limits.h>

struct Storage
{
	const char *warehouse;
	StringArray roots; /* the warehouse and the allowed locations, without links */
};

char *
location_local_path(const char *location)
{
	char *path;

	if (pg_strncasecmp(location, "file:", 5) == 0)
	{
		location += 5;
		if (string_starts_with(location, "//"))
			location += 2;
	}
	if (location[0] != '/')
		return NULL;
	path = pstrdup(location);
	canonicalize_path(path);
	return path;
}

bool
is_plain_file_name(const char *name)
{
	return name[0] != '\0' && strchr(name, '/') == NULL && strcmp(name, ".") != 0 &&
		   strcmp(name, "..") != 0;
}

static char *
without_links(const char *path)
{
	char resolved[PATH_MAX];

	return realpath(path, resolved) != NULL ? pstrdup(resolved) : NULL;
}

Storage *
storage_open(const char *warehouse, StringArray allowed_locations)
{
	Storage *storage = palloc0(sizeof(Storage));

	storage->warehouse = without_links(location_local_path(warehouse));
	if (storage->warehouse == NULL)
		ereport(
			ERROR, errcode_for_file_access(),
			errmsg("could not open Paimon warehouse \"%s\": %m", warehouse),
			errhint(
				"The server's option \"warehouse\" must name a folder that the PostgreSQL server's operating system user can read."));
	array_push(storage->roots, storage->warehouse);
	array_each(location, allowed_locations)
	{
		const char *root = without_links(location_local_path(location));

		if (root != NULL)
			array_push(storage->roots, root);
	}
	return storage;
}

const char *
storage_warehouse(const Storage *storage)
{
	return storage->warehouse;
}

static void
require_inside(const Storage *storage, const Origin *origin, const char *resolved)
{
	array_each(root, storage->roots)
		if (strcmp(root, "/") == 0 || path_is_prefix_of_path(root, resolved))
			return;
	ereport(
		ERROR, errcode(ERRCODE_INSUFFICIENT_PRIVILEGE),
		errmsg("path \"%s\" of Paimon table \"%s\" leads outside the warehouse", origin->path,
			   origin->table),
		errhint(
			"If the table belongs there, add the place to the server's option \"allowed_locations\"."));
}

char *
storage_resolve(const Storage *storage, const Origin *origin)
{
	char *resolved = without_links(origin->path);
	int cause = errno;

	if (resolved != NULL)
	{
		require_inside(storage, origin, resolved);
		return resolved;
	}

	/* Judge by the part that exists, so that errors do not tell what lies outside. */
	for (char *above = pstrdup(origin->path); resolved == NULL && above[0] == '/';)
	{
		get_parent_directory(above);
		resolved = without_links(above);
	}
	require_inside(storage, origin, resolved != NULL ? resolved : "");
	errno = cause;
	if (cause != ENOENT && cause != ENOTDIR)
		ereport(
			ERROR, errcode_for_file_access(),
			errmsg("could not reach \"%s\" of Paimon table \"%s\": %m", origin->path,
				   origin->table),
			errhint(
				"The PostgreSQL server's operating system user must be able to read the table's folders."));
	return NULL;
}

bool
storage_exists(const Storage *storage, const Origin *origin)
{
	return storage_resolve(storage, origin) != NULL;
}

void
storage_serialize(const Storage *storage, StringInfo out)
{
	append_zigzag(out, storage->roots.count);
	array_each(root, storage->roots)
		append_string(out, root);
}

Storage *
storage_deserialize(Cursor *cursor)
{
	Storage *storage = palloc0(sizeof(Storage));
	int64 count = cursor_zigzag(cursor);

	storage->warehouse = cursor_string(cursor);
	array_push(storage->roots, storage->warehouse);
	while (storage->roots.count < count)
		array_push(storage->roots, cursor_string(cursor));
	return storage;
}

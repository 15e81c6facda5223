#include "storage/local/links.h"

#include <limits.h>

char *
local_without_links(const char *path)
{
	char resolved[PATH_MAX];

	return realpath(path, resolved) != NULL ? pstrdup(resolved) : NULL;
}

static bool
is_disk_failure(int cause)
{
	return cause == EIO || cause == ESTALE;
}

char *
local_resolve(Store *store, const Origin *origin)
{
	char *resolved = local_without_links(origin->path);
	int cause = errno;

	if (resolved != NULL)
	{
		require_inside(store, origin, resolved);
		return resolved;
	}

	/*
	 * Confine the nearest folder that exists. Otherwise "not found" and "leads outside" would tell
	 * a user which files exist outside the warehouse.
	 */
	for (char *above = pstrdup(origin->path);
		 resolved == NULL && above[0] == '/' && !is_disk_failure(cause);)
	{
		get_parent_directory(above);
		resolved = local_without_links(above);
		if (resolved == NULL && is_disk_failure(errno))
			cause = errno;
	}
	if (!is_disk_failure(cause))
		require_inside(store, origin, resolved != NULL ? resolved : "");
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

#include "storage/backend/methods.h"

void
require_inside(const Store *store, const Origin *origin, const char *resolved)
{
	array_each(root, store->roots)
		if (path_lies_within(root, resolved))
			return;
	ereport(
		ERROR, errcode(ERRCODE_INSUFFICIENT_PRIVILEGE),
		errmsg("path \"%s\" of Paimon table \"%s\" leads outside the warehouse", origin->path,
			   origin->table),
		errhint(
			"If the table belongs there, add the place to the server's option \"allowed_locations\"."));
}

void
created_files_add(CreatedFiles *created, const char *path)
{
	MemoryContext caller = MemoryContextSwitchTo(created->context);

	array_push(created->paths, pstrdup(path));
	MemoryContextSwitchTo(caller);
}

void
fail_to_read(const Origin *origin)
{
	bool missing = errno == ENOENT;

	ereport(
		ERROR, errcode_for_file_access(),
		errmsg("could not read \"%s\" of Paimon table \"%s\": %m", origin->path, origin->table),
		missing
			? errhint(
				  "If the snapshot expired while it was being read, run the statement again. Otherwise restore the file from a backup.")
			: errhint(
				  "The PostgreSQL server's operating system user must be able to read the table's files."));
}

void
fail_missing(const Origin *origin)
{
	errno = ENOENT;
	fail_to_read(origin);
}

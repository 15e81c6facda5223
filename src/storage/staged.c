/* Keeps track of files that are written but not yet published. */
#include "storage/storage.h"

#include <unistd.h>

StagedFiles *
staged_files_create(void)
{
	StagedFiles *staged = palloc0(sizeof(StagedFiles));

	staged->context = CurrentMemoryContext;
	return staged;
}

void
staged_files_add(StagedFiles *staged, const char *resolved_path)
{
	MemoryContext caller = MemoryContextSwitchTo(staged->context);

	array_push(staged->paths, pstrdup(resolved_path));
	MemoryContextSwitchTo(caller);
}

void
staged_files_expect(StagedFiles *staged, const Storage *storage, const Origin *prefix,
					const char *suffix)
{
	MemoryContext caller;

	/* Fails if the path leads outside. */
	storage_resolve(storage, prefix);
	caller = MemoryContextSwitchTo(staged->context);
	array_push(staged->series, (FileSeries){pstrdup(prefix->path), pstrdup(suffix)});
	MemoryContextSwitchTo(caller);
}

void
staged_files_verify(const StagedFiles *staged, const char *table)
{
	array_each(path, staged->paths)
	{
		CHECK_FOR_INTERRUPTS();
		if (access(path, F_OK) != 0)
			ereport(
				ERROR, errcode(ERRCODE_T_R_SERIALIZATION_FAILURE),
				errmsg("could not commit to Paimon table \"%s\": new file \"%s\" has gone: %m",
					   table, path),
				errhint(
					"A job that removes orphan files may have taken it. Run the transaction again."));
	}
}

void
staged_files_discard(StagedFiles *staged)
{
	array_each(series, staged->series)
	{
		char path[MAXPGPATH * 4];
		int number = 0;

		do
			snprintf(path, sizeof(path), "%s%d%s", series.prefix, number++, series.suffix);
		while (unlink(path) == 0);
	}
	array_each(path, staged->paths)
		if (unlink(path) != 0 && errno != ENOENT)
			ereport(WARNING, errcode_for_file_access(),
					errmsg("could not remove unused file \"%s\": %m", path));
	staged->paths.count = staged->series.count = 0;
}

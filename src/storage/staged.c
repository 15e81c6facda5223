/* Keeps track of files that are written but not yet published. */
#include "storage/s3/output.h"

#include <unistd.h>

StagedFiles *
staged_files_create(const Storage *storage)
{
	StagedFiles *staged = palloc0(sizeof(StagedFiles));

	staged->context = CurrentMemoryContext;
	staged->storage = storage;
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
staged_files_expect(StagedFiles *staged, const Origin *prefix, const char *suffix)
{
	MemoryContext caller;

	/* Fails if the path leads outside. */
	storage_resolve(staged->storage, prefix);
	caller = MemoryContextSwitchTo(staged->context);
	array_push(staged->series, (FileSeries){pstrdup(prefix->path), pstrdup(suffix)});
	MemoryContextSwitchTo(caller);
}

static StringArray
remote_paths(const StagedFiles *staged)
{
	StringArray paths = {0};

	array_each(path, staged->paths)
		if (path_is_remote(path))
			array_push(paths, path);
	return paths;
}

void
staged_files_verify(const StagedFiles *staged, const char *table)
{
	const char *missing = s3_find_missing(staged->storage->client, table, remote_paths(staged));

	errno = ENOENT;
	array_each(path, staged->paths)
	{
		CHECK_FOR_INTERRUPTS();
		if (missing == NULL && !path_is_remote(path) && access(path, F_OK) != 0)
			missing = path;
	}
	if (missing != NULL)
		ereport(
			ERROR, errcode(ERRCODE_T_R_SERIALIZATION_FAILURE),
			errmsg("could not commit to Paimon table \"%s\": new file \"%s\" has gone: %m", table,
				   missing),
			errhint(
				"A job that removes orphan files may have taken it. Run the transaction again."));
}

static void
discard_local(const StagedFiles *staged)
{
	array_each(series, staged->series)
	{
		char path[MAXPGPATH * 4];
		int number = 0;

		do
			snprintf(path, sizeof(path), "%s%d%s", series.prefix, number++, series.suffix);
		while (!path_is_remote(path) && unlink(path) == 0);
	}
	array_each(path, staged->paths)
		if (!path_is_remote(path) && unlink(path) != 0 && errno != ENOENT)
			ereport(WARNING, errcode_for_file_access(),
					errmsg("could not remove unused file \"%s\": %m", path));
}

/* Returns false if the store is down, so that asking it for more would only be slow. */
static bool
find_series(S3Client *client, FileSeries series, StringArray *paths)
{
	for (int number = 0;; number++)
	{
		const char *path = psprintf("%s%d%s", series.prefix, number, series.suffix);
		int status = s3_glance(client, path, NULL);

		if (status / 100 != 2)
			return status == 404;
		array_push(*paths, path);
	}
}

static void
discard_remote(const StagedFiles *staged)
{
	S3Client *client = staged->storage->client;
	StringArray paths = remote_paths(staged);

	array_each(series, staged->series)
		if (path_is_remote(series.prefix) && !find_series(client, series, &paths))
			break;
	s3_discard(client, paths);
}

void
staged_files_discard(StagedFiles *staged)
{
	discard_local(staged);
	discard_remote(staged);
	staged->paths.count = staged->series.count = 0;
}

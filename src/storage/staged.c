/*
 * Keeps track of files that are written but not yet published.
 *
 * A change writes its data files and manifests under their final names. No reader sees them until a
 * snapshot names them, so rolling the change back is only a matter of removing them. What must stay
 * true:
 *
 * - A file is noted before it is written, so that an error halfway through does not lose it.
 *   A worker can die without telling what it wrote, so the leader notes the series of names that
 *   the worker will use, before it starts the worker.
 * - Only files of our own are noted, and their paths have passed confinement. Discarding runs
 *   during an abort, where it could not refuse one.
 * - Once a snapshot that names the files may be visible, their owner must not discard them.
 *
 * What a crash leaves behind, or a store that is down, is an orphan for remove_orphan_files. Such a
 * job cannot tell orphans from the files of a long transaction, which is why a commit verifies that
 * its files are still there.
 */
#include "storage/staged.h"

#include "storage/confinement.h"

StagedFiles *
staged_files_create(const Storage *storage)
{
	StagedFiles *staged = palloc0(sizeof(StagedFiles));

	staged->created.context = CurrentMemoryContext;
	staged->storage = storage;
	return staged;
}

void
staged_files_add(StagedFiles *staged, const char *resolved_path)
{
	created_files_add(&staged->created, resolved_path);
}

void
staged_files_expect(StagedFiles *staged, const Origin *prefix, const char *suffix,
					const char *companion)
{
	MemoryContext caller;

	/* Fails if the path leads outside. */
	storage_resolve(staged->storage, prefix);
	caller = MemoryContextSwitchTo(staged->created.context);
	array_push(staged->series,
			   (FileSeries){pstrdup(prefix->path), pstrdup(suffix), string_copy_if_any(companion)});
	MemoryContextSwitchTo(caller);
}

void
staged_files_verify(const StagedFiles *staged, const char *table)
{
	array_each(store, staged->storage->stores)
	{
		const char *missing = store->methods->files->find_missing(
			store, table, paths_in_store(store, staged->created.paths));

		if (missing != NULL && errno != ENOENT && errno != ENOTDIR && errno != ESTALE)
			fail_to_read(&(Origin){table, missing});
		if (missing != NULL)
			ereport(
				ERROR, errcode(ERRCODE_T_R_SERIALIZATION_FAILURE),
				errmsg("could not commit to Paimon table \"%s\": new file \"%s\" has gone: %m",
					   table, missing),
				errhint(
					"A job that removes orphan files may have taken it. Run the transaction again."));
	}
}

void
staged_files_discard(StagedFiles *staged)
{
	array_each(store, staged->storage->stores)
	{
		FileSeriesArray own = {0};

		array_each(series, staged->series)
			if (store_of(staged->storage, series.prefix) == store)
				array_push(own, series);
		store->methods->files->discard(store, paths_in_store(store, staged->created.paths), own);
	}
	staged->created.paths.count = staged->series.count = 0;
}

void
staged_files_discard_named(const StagedFiles *staged, Map *names)
{
	StagedFiles chosen = {staged->storage, .created.context = CurrentMemoryContext};

	array_each(path, staged->created.paths)
		if (map_get(names, bytes_of_string(strrchr(path, '/') + 1)) != NULL)
			array_push(chosen.created.paths, path);
	if (chosen.created.paths.count > 0)
		staged_files_discard(&chosen);
}

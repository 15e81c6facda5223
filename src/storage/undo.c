#include "storage/undo.h"

#include "storage/confinement.h"

bool
path_may_exist(const Storage *storage, const char *path)
{
	Store *store = store_of(storage, path);

	return store->methods->files->may_exist(store, path);
}

void
undo_file(const Storage *storage, const char *path, Bytes content)
{
	Store *store = store_of(storage, path);

	store->methods->files->undo_file(store, path, content);
}

static void
undo_folders(const char *path, bool with_subfolders)
{
	const FileMethods *files = store_methods[store_number(path)]->files;

	if (files->undo_folder != NULL)
		files->undo_folder(path, with_subfolders);
}

void
undo_folder(const char *path)
{
	undo_folders(path, false);
}

void
undo_folder_tree(const char *path)
{
	undo_folders(path, true);
}

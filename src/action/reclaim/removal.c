#include "action/reclaim/removal.h"

#include "base/progress.h"
#include "table/manifest/file_names.h"

/* Files that are removed together: side by side on an object store, with one sync in a folder. */
#define BATCH_SIZE 1000

struct Removal
{
	const Table *table;
	const TableSchema *schema;
	bool removes_folders;
	MemoryContext batch_context;
	FileTier tier;
	StringArray paths;
};

Removal *
removal_create(const Table *table, const TableSchema *schema, bool removes_folders)
{
	Removal *removal = palloc(sizeof(Removal));

	*removal = (Removal){table, schema, removes_folders, context_create("Paimon files to remove")};
	return removal;
}

static void
remove_empty_folders(const Removal *removal)
{
	const Table *table = removal->table;
	const char *root = psprintf("%s/", table->root);
	Map *seen = map_create();
	StringArray folders = {0};

	array_each(path, removal->paths)
	{
		if (!string_starts_with(path, root))
			continue;
		for (const char *slash = path + strlen(root); (slash = strchr(slash, '/')) != NULL; slash++)
			if (map_get(seen, bytes_of(path, slash - path)) == NULL)
			{
				map_put(seen, bytes_of(path, slash - path), path);
				array_push(folders, pnstrdup(path, slash - path));
			}
	}

	/* Each folder comes after the one that holds it. */
	for (int i = folders.count - 1; i >= 0; i--)
	{
		CHECK_FOR_INTERRUPTS();
		if (is_data_folder(removal->schema, folders.items[i] + strlen(root)))
			storage_remove_empty_folder(table->catalog.storage,
										origin_create(table->name, folders.items[i]));
	}
}

void
removal_flush(Removal *removal)
{
	MemoryContext caller = MemoryContextSwitchTo(removal->batch_context);

	if (removal->paths.count > 0)
		storage_remove_all(removal->table->catalog.storage, removal->table->name, removal->paths);
	if (removal->removes_folders)
		remove_empty_folders(removal);
	progress_advance(removal->paths.count);
	MemoryContextSwitchTo(caller);
	MemoryContextReset(removal->batch_context);
	removal->paths = (StringArray){0};
}

void
removal_add(Removal *removal, const Candidate *file)
{
	MemoryContext caller;

	if (removal->paths.count == BATCH_SIZE || file->tier != removal->tier)
		removal_flush(removal);
	caller = MemoryContextSwitchTo(removal->batch_context);
	removal->tier = file->tier;
	array_push(removal->paths, pstrdup(file->path));
	MemoryContextSwitchTo(caller);
	progress_expect(1);
}

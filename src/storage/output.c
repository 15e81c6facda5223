/* Creating, publishing and removing, wherever a file lies. */
#include "storage/confinement.h"
#include "storage/staged.h"

#define COPY_STEP (INT64CONST(1024) * 1024)

OutputFile *
output_create(const Storage *storage, const Origin *origin, StagedFiles *staged)
{
	Store *store = confine(storage, origin);
	OutputFile *file = store->methods->files->create(store, origin, &staged->created);

	file->methods = store->methods->files;
	return file;
}

void
output_append(OutputFile *file, Bytes bytes)
{
	file->methods->append(file, bytes);
	file->size += (int64) bytes.size;
}

int64
output_size(const OutputFile *file)
{
	return file->size;
}

void
output_finish(OutputFile *file)
{
	file->methods->finish(file);
}

bool
storage_publish(const Storage *storage, const Origin *origin, Bytes content, bool *may_be_visible)
{
	Store *store = confine(storage, origin);

	store->methods->files->publish(store, origin, content, may_be_visible);
	return *may_be_visible;
}

void
storage_replace(const Storage *storage, const Origin *origin, Bytes content)
{
	Store *store = confine(storage, origin);

	store->methods->files->replace(store, origin, content);
}

static void
copy_contents(const Storage *storage, const Origin *from, const Origin *to, StagedFiles *staged)
{
	InputFile *input = input_open(storage, from);
	OutputFile *output = output_create(storage, to, staged);

	input_expect(input, output, &(FileRange){0, input->size}, 1);
	while (output->size < input->size)
		output_append(output,
					  input_read(input, output->size, Min(input->size - output->size, COPY_STEP),
								 &input->scratch));
	output_finish(output);
}

static bool
duplicate_in_place(const Storage *storage, const Origin *from, const Origin *to,
				   StagedFiles *staged)
{
	Store *store = confine(storage, from);

	return store == confine(storage, to) &&
		   store->methods->files->duplicate(store, from, to, &staged->created);
}

void
storage_duplicate(const Storage *storage, const Origin *from, const Origin *to, StagedFiles *staged)
{
	MemoryContext context = context_create("Paimon file copy");
	MemoryContext caller = MemoryContextSwitchTo(context);

	if (!duplicate_in_place(storage, from, to, staged))
		copy_contents(storage, from, to, staged);
	MemoryContextSwitchTo(caller);
	MemoryContextDelete(context);
}

void
storage_remove_all(const Storage *storage, const char *table, StringArray paths)
{
	MemoryContext context = context_create("Paimon file removal");
	MemoryContext caller = MemoryContextSwitchTo(context);

	array_each(path, paths)
		confine(storage, &(Origin){table, path});
	array_each(store, storage->stores)
		store->methods->files->remove_all(store, table, paths_in_store(store, paths));
	MemoryContextSwitchTo(caller);
	MemoryContextDelete(context);
}

void
storage_remove(const Storage *storage, const Origin *origin)
{
	const char *path = origin->path;

	storage_remove_all(storage, origin->table, (StringArray){&path, 1, 1});
}

void
storage_remove_empty_folder(const Storage *storage, const Origin *folder)
{
	const FileMethods *files = store_of(storage, folder->path)->methods->files;

	if (files->remove_empty_folder != NULL)
		files->remove_empty_folder(confine(storage, folder), folder);
}

/* Reading, wherever a file lies. */
#include "storage/confinement.h"

typedef struct MemoryInput
{
	InputFile file;
	const uint8 *content;
} MemoryInput;

/* part is NULL unless only that will be read. */
static InputFile *
open_required(const Storage *storage, const Origin *origin, int64 likely_size,
			  const FileRange *part)
{
	Store *store = confine(storage, origin);
	InputFile *file = store->methods->files->open(store, origin, likely_size, part);

	if (file == NULL)
		fail_missing(origin);
	file->methods = store->methods->files;
	scratch_init(&file->scratch);
	return file;
}

InputFile *
input_open(const Storage *storage, const Origin *origin)
{
	return open_required(storage, origin, UNKNOWN_SIZE, NULL);
}

InputFile *
input_open_part(const Storage *storage, const Origin *origin, FileRange part)
{
	return open_required(storage, origin, UNKNOWN_SIZE, &part);
}

InputFile *
input_open_sized(const Storage *storage, const Origin *origin, int64 size)
{
	InputFile *file = open_required(storage, origin, size, NULL);

	if (file->size != size)
		fail_damaged(origin, "it has " INT64_FORMAT " bytes, but its manifest says " INT64_FORMAT,
					 file->size, size);
	return file;
}

InputFile *
input_of_bytes(Bytes content, const Origin *origin)
{
	MemoryInput *input = palloc(sizeof(MemoryInput));

	*input = (MemoryInput){{.origin = origin, .size = (int64) content.size}, content.data};
	scratch_init(&input->file.scratch);
	return &input->file;
}

int64
input_size(const InputFile *file)
{
	return file->size;
}

const Origin *
input_origin(const InputFile *file)
{
	return file->origin;
}

Scratch *
input_scratch(InputFile *file)
{
	return &file->scratch;
}

Bytes
input_read(InputFile *file, int64 offset, int64 size, Scratch *scratch)
{
	void *data;

	if (offset < 0 || size < 0 || offset > file->size - size)
		fail_damaged(file->origin,
					 INT64_FORMAT " bytes at offset " INT64_FORMAT " lie outside its " INT64_FORMAT
								  " bytes",
					 size, offset, file->size);
	require_readable_size(file->origin, size);
	data = scratch_reserve(scratch, size);
	if (file->methods != NULL)
		file->methods->read(file, (FileRange){offset, size}, data);
	else
		memcpy(data, ((const MemoryInput *) file)->content + offset, size);
	return bytes_of(data, size);
}

bool
input_reads_ahead(const InputFile *file)
{
	return file->methods != NULL && file->methods->reads_ahead != NULL &&
		   file->methods->reads_ahead(file);
}

void
input_expect(InputFile *file, const void *reader, const FileRange *ranges, int count)
{
	if (input_reads_ahead(file))
		file->methods->expect(file, reader, ranges, count);
}

void
input_fetch_expected(InputFile *file)
{
	if (input_reads_ahead(file))
		file->methods->fetch_expected(file);
}

Bytes
storage_read(const Storage *storage, const Origin *origin, bool missing_ok)
{
	Store *store = confine(storage, origin);
	Bytes content = store->methods->files->read_whole(store, origin);

	if (content.data == NULL && !missing_ok)
		fail_missing(origin);
	return content;
}

char *
storage_resolve(const Storage *storage, const Origin *origin)
{
	Store *store = confine(storage, origin);

	return store->methods->files->resolve(store, origin);
}

bool
storage_exists(const Storage *storage, const Origin *origin)
{
	Store *store = confine(storage, origin);

	return store->methods->files->exists(store, origin);
}

bool
storage_describe(const Storage *storage, const Origin *origin, StoredFile *file)
{
	Store *store = confine(storage, origin);

	file->path = origin->path;
	return store->methods->files->describe(store, origin, file);
}

bool
storage_has_folder(const Storage *storage, const Origin *folder)
{
	Store *store = confine(storage, folder);

	return store->methods->files->has_folder(store, folder);
}

const char *
storage_version(const Storage *storage, const Origin *origin)
{
	Store *store = confine(storage, origin);

	return store->methods->files->version(store, origin);
}

StringArray
storage_list(const Storage *storage, const Origin *folder)
{
	Store *store = confine(storage, folder);
	StringArray names = store->methods->files->list(store, folder);

	string_array_sort(names);
	return names;
}

void
storage_walk(const Storage *storage, const Origin *folder, FileVisitor visit, void *argument)
{
	Store *store = confine(storage, folder);

	store->methods->files->walk(store, folder, visit, argument);
}

static void
prefetch(const Storage *storage, const Origin *origin, Prefetch what)
{
	Store *store = confine(storage, origin);

	if (store->methods->files->prefetch != NULL)
		store->methods->files->prefetch(store, origin, what);
}

void
storage_prefetch(const Storage *storage, const Origin *origin, int64 size)
{
	prefetch(storage, origin, (Prefetch){PREFETCH_WHOLE, {0, size}});
}

void
storage_prefetch_list(const Storage *storage, const Origin *folder)
{
	prefetch(storage, folder, (Prefetch){PREFETCH_LISTING});
}

void
storage_prefetch_input(const Storage *storage, const Origin *origin, int64 size)
{
	prefetch(storage, origin, (Prefetch){PREFETCH_TAIL, {0, size}});
}

void
storage_prefetch_part(const Storage *storage, const Origin *origin, FileRange part)
{
	prefetch(storage, origin, (Prefetch){PREFETCH_PART, part});
}

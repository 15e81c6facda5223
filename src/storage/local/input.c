#include "storage/local/input.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/descriptor.h"
#include "storage/local/links.h"

#define MAX_WHOLE_READS 8

typedef struct LocalInput
{
	InputFile file;
	Descriptor *descriptor;
} LocalInput;

/* Returns NULL if there is no such file. */
static Descriptor *
open_regular_file(Store *store, const Origin *origin, int64 *size)
{
	const char *path = local_resolve(store, origin);
	Descriptor *descriptor;
	struct stat status;

	if (path == NULL)
		return NULL;
	origin_trace(origin, "reading");

	/* Without O_NONBLOCK, opening a FIFO would wait for ever. */
	descriptor = descriptor_open(path, O_RDONLY | O_NOFOLLOW | O_NONBLOCK, 0);
	if (descriptor == NULL && errno == ENOENT)
		return NULL;
	if (descriptor == NULL || fstat(descriptor_number(descriptor), &status) != 0)
		fail_to_read(origin);
	if (!S_ISREG(status.st_mode))
		fail_damaged(origin, "it is not a regular file");
	*size = status.st_size;
	return descriptor;
}

InputFile *
local_open(Store *store, const Origin *origin, int64 likely_size, const FileRange *part)
{
	LocalInput *input = palloc0(sizeof(LocalInput));

	input->file.origin = origin;
	input->descriptor = open_regular_file(store, origin, &input->file.size);
	return input->descriptor != NULL ? &input->file : NULL;
}

void
local_read(InputFile *file, FileRange range, uint8 *out)
{
	int64 got = descriptor_read(((LocalInput *) file)->descriptor, range.offset, out, range.size);

	if (got < 0)
		fail_to_read(file->origin);
	if (got < range.size)
		fail_damaged(file->origin, "it became shorter while it was being read");
}

/*
 * Java overwrites hints, tags and consumers in place, so a size that has changed is no damage: we
 * read again. Asking for one byte more than the size shows whether the file has grown.
 */
Bytes
local_read_whole(Store *store, const Origin *origin)
{
	for (int reads = 1;; reads++)
	{
		int64 size;
		Descriptor *descriptor = open_regular_file(store, origin, &size);
		uint8 *content;
		int64 got;

		if (descriptor == NULL)
			return bytes_of(NULL, 0);
		require_readable_size(origin, size + 1);
		content = palloc(size + 1);
		got = descriptor_read(descriptor, 0, content, size + 1);
		if (got < 0)
			fail_to_read(origin);
		descriptor_close(descriptor);
		if (got == size || reads == MAX_WHOLE_READS)
			return bytes_of(content, got);
		pfree(content);
	}
}

StringArray
local_list(Store *store, const Origin *folder)
{
	const char *path = local_resolve(store, folder);
	StringArray names = {0};

	if (path != NULL && !folder_list(path, &names) && errno != ENOENT && errno != ENOTDIR)
		fail_to_read(folder);
	return names;
}

bool
local_exists(Store *store, const Origin *origin)
{
	return local_resolve(store, origin) != NULL;
}

const char *
local_find_missing(Store *store, const char *table, StringArray paths)
{
	array_each(path, paths)
	{
		CHECK_FOR_INTERRUPTS();
		if (access(path, F_OK) != 0)
			return path;
	}
	return NULL;
}

char *
local_version(Store *store, const Origin *origin)
{
	struct stat status;

	if (stat(origin->path, &status) != 0)
		return pstrdup("");
	return psprintf("%llu %lld %lld.%ld", (unsigned long long) status.st_ino,
					(long long) status.st_size, (long long) status.st_mtim.tv_sec,
					status.st_mtim.tv_nsec);
}

/* Returns the kind of file, or 0 if nothing is there. A link is not followed. */
static mode_t
examine(const char *path, const Origin *origin, StoredFile *file)
{
	struct stat status;

	if (lstat(path, &status) != 0)
	{
		if (errno != ENOENT)
			fail_to_read(origin);
		return 0;
	}
	*file = (StoredFile){origin->path, status.st_size,
						 (int64) status.st_mtim.tv_sec * 1000 + status.st_mtim.tv_nsec / 1000000};
	return status.st_mode & S_IFMT;
}

bool
local_describe(Store *store, const Origin *origin, StoredFile *file)
{
	const char *path = local_resolve(store, origin);

	return path != NULL && examine(path, origin, file) != 0;
}

void
local_walk(Store *store, const Origin *folder, FileVisitor visit, void *argument)
{
	MemoryContext context = context_create("Paimon folder");
	MemoryContext caller = MemoryContextSwitchTo(context);
	StringArray names = local_list(store, folder);

	check_stack_depth();
	array_each(name, names)
	{
		Origin entry = {folder->table, psprintf("%s/%s", folder->path, name)};
		StoredFile file;
		mode_t kind = examine(entry.path, &entry, &file);

		CHECK_FOR_INTERRUPTS();
		MemoryContextSwitchTo(caller);
		if (kind == S_IFREG)
			visit(&file, argument);
		else if (kind == S_IFDIR)
			local_walk(store, &entry, visit, argument);
		MemoryContextSwitchTo(context);
	}
	MemoryContextSwitchTo(caller);
	MemoryContextDelete(context);
}

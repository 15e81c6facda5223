/* Reading local files. */
#include "storage/backend.h"

#include <fcntl.h>
#include <sys/stat.h>

#define MAX_WHOLE_READS 8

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

bool
local_open(const Storage *storage, InputFile *file)
{
	const char *path = storage_resolve(storage, file->origin);
	struct stat status;

	if (path == NULL)
		return false;
	origin_trace(file->origin, "reading");

	/* Without O_NONBLOCK, opening a FIFO would wait for ever. */
	file->descriptor = descriptor_open(path, O_RDONLY | O_NOFOLLOW | O_NONBLOCK, 0);
	if (file->descriptor == NULL && errno == ENOENT)
		return false;
	if (file->descriptor == NULL || fstat(descriptor_number(file->descriptor), &status) != 0)
		fail_to_read(file->origin);
	if (!S_ISREG(status.st_mode))
		fail_damaged(file->origin, "it is not a regular file");
	file->size = status.st_size;
	return true;
}

void
local_read(InputFile *file, int64 offset, int64 size, void *out)
{
	int64 got = descriptor_read(file->descriptor, offset, out, size);

	if (got < 0)
		fail_to_read(file->origin);
	if (got < size)
		fail_damaged(file->origin, "it became shorter while it was being read");
}

/* Java overwrites hints, tags and consumers in place, so a size that has changed is no damage. */
Bytes
local_read_whole(const Storage *storage, const Origin *origin)
{
	for (int reads = 1;; reads++)
	{
		InputFile file = {origin};
		uint8 *content;
		int64 got;

		if (!local_open(storage, &file))
			return bytes_of(NULL, 0);
		require_readable_size(origin, file.size + 1);
		content = palloc(file.size + 1);
		got = descriptor_read(file.descriptor, 0, content, file.size + 1);
		if (got < 0)
			fail_to_read(origin);
		descriptor_close(file.descriptor);
		if (got == file.size || reads == MAX_WHOLE_READS)
			return bytes_of(content, got);
		pfree(content);
	}
}

StringArray
local_list(const Storage *storage, const Origin *folder)
{
	const char *path = storage_resolve(storage, folder);
	StringArray names = {0};

	if (path != NULL && !folder_list(path, &names) && errno != ENOENT && errno != ENOTDIR)
		fail_to_read(folder);
	return names;
}

const char *
local_version(const Origin *origin)
{
	struct stat status;

	if (stat(origin->path, &status) != 0)
		return "";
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
local_describe(const Storage *storage, const Origin *origin, StoredFile *file)
{
	const char *path = storage_resolve(storage, origin);

	return path != NULL && examine(path, origin, file) != 0;
}

void
local_walk(const Storage *storage, const Origin *folder, FileVisitor visit, void *argument)
{
	MemoryContext context = context_create("Paimon folder");
	MemoryContext caller = MemoryContextSwitchTo(context);
	StringArray names = local_list(storage, folder);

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
			local_walk(storage, &entry, visit, argument);
		MemoryContextSwitchTo(context);
	}
	MemoryContextSwitchTo(caller);
	MemoryContextDelete(context);
}

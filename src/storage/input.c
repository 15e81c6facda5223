/* Reading local files. */
#include "storage/storage.h"

#include <fcntl.h>
#include <sys/stat.h>

#include "base/descriptor.h"

struct InputFile
{
	const Origin *origin;
	Descriptor *descriptor;
	int64 size;
	Scratch scratch;
};

static void fail_to_read(const Origin *origin) pg_attribute_noreturn();

static void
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

/* Returns NULL if there is no such file. */
static InputFile *
open_if_present(const Storage *storage, const Origin *origin)
{
	const char *path = storage_resolve(storage, origin);
	InputFile *file = palloc(sizeof(InputFile));
	struct stat status;

	if (path == NULL)
		return NULL;
	ereport(DEBUG1, errmsg_internal("paimon_fdw: reading \"%s\"", origin->path));

	/* Without O_NONBLOCK, opening a FIFO would wait for ever. */
	file->descriptor = descriptor_open(path, O_RDONLY | O_NOFOLLOW | O_NONBLOCK, 0);
	if (file->descriptor == NULL && errno == ENOENT)
		return NULL;
	if (file->descriptor == NULL || fstat(descriptor_number(file->descriptor), &status) != 0)
		fail_to_read(origin);
	if (!S_ISREG(status.st_mode))
		fail_damaged(origin, "it is not a regular file");
	file->origin = origin;
	file->size = status.st_size;
	scratch_init(&file->scratch);
	return file;
}

InputFile *
input_open(const Storage *storage, const Origin *origin)
{
	InputFile *file = open_if_present(storage, origin);

	if (file == NULL)
	{
		errno = ENOENT;
		fail_to_read(origin);
	}
	return file;
}

InputFile *
input_open_sized(const Storage *storage, const Origin *origin, int64 size)
{
	InputFile *file = input_open(storage, origin);

	if (file->size != size)
		fail_damaged(origin, "it has " INT64_FORMAT " bytes, but its manifest says " INT64_FORMAT,
					 file->size, size);
	return file;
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
	int64 got;

	if (offset < 0 || size < 0 || offset > file->size - size)
		fail_damaged(file->origin,
					 INT64_FORMAT " bytes at offset " INT64_FORMAT " lie outside its " INT64_FORMAT
								  " bytes",
					 size, offset, file->size);
	if (!AllocSizeIsValid(size))
		fail_unsupported_file(file->origin, "a piece of 1 GB or more");
	data = scratch_reserve(scratch, size);
	got = descriptor_read(file->descriptor, offset, data, size);
	if (got < 0)
		fail_to_read(file->origin);
	if (got < size)
		fail_damaged(file->origin, "it became shorter while it was being read");
	return bytes_of(data, size);
}

Bytes
storage_read(const Storage *storage, const Origin *origin, bool missing_ok)
{
	InputFile *file = missing_ok ? open_if_present(storage, origin) : input_open(storage, origin);
	Scratch scratch;
	Bytes content;

	if (file == NULL)
		return bytes_of(NULL, 0);
	scratch_init(&scratch);
	content = input_read(file, 0, file->size, &scratch);
	descriptor_close(file->descriptor);
	return content;
}

StringArray
storage_list(const Storage *storage, const Origin *folder)
{
	const char *path = storage_resolve(storage, folder);
	StringArray names = {0};

	if (path != NULL && !folder_list(path, &names) && errno != ENOENT && errno != ENOTDIR)
		fail_to_read(folder);
	string_array_sort(names);
	return names;
}

const char *
storage_version(const Storage *storage, const Origin *origin)
{
	struct stat status;

	if (stat(origin->path, &status) != 0)
		return "";
	return psprintf("%llu %lld %lld.%ld", (unsigned long long) status.st_ino,
					(long long) status.st_size, (long long) status.st_mtim.tv_sec,
					status.st_mtim.tv_nsec);
}

bool
storage_modified_at(const Storage *storage, const Origin *origin, int64 *millis)
{
	const char *path = storage_resolve(storage, origin);
	struct stat status;

	if (path == NULL)
		return false;
	if (stat(path, &status) != 0)
	{
		if (errno != ENOENT)
			fail_to_read(origin);
		return false;
	}
	*millis = (int64) status.st_mtim.tv_sec * 1000 + status.st_mtim.tv_nsec / 1000000;
	return true;
}

/* Reading, wherever a file lies. */
#include "storage/object/input.h"
#include "storage/s3/objects.h"

/* Returns NULL if there is no such file. part is NULL unless only that will be read. */
static InputFile *
open_if_present(const Storage *storage, const Origin *origin, int64 likely_size,
				const FileRange *part)
{
	S3Client *client = client_for(storage, origin);
	InputFile *file = palloc0(sizeof(InputFile));

	file->origin = origin;
	scratch_init(&file->scratch);
	if (client == NULL)
		return local_open(storage, file) ? file : NULL;
	file->remote = part != NULL ? remote_open_part(client, origin, *part)
								: remote_open(client, origin, likely_size);
	if (file->remote == NULL)
		return NULL;
	file->size = remote_size(file->remote);
	return file;
}

static void fail_missing(const Origin *origin) pg_attribute_noreturn();

static void
fail_missing(const Origin *origin)
{
	errno = ENOENT;
	fail_to_read(origin);
}

static InputFile *
open_required(const Storage *storage, const Origin *origin, int64 likely_size,
			  const FileRange *part)
{
	InputFile *file = open_if_present(storage, origin, likely_size, part);

	if (file == NULL)
		fail_missing(origin);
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
	InputFile *file = palloc(sizeof(InputFile));

	*file = (InputFile){origin, (int64) content.size, .content = content.data};
	scratch_init(&file->scratch);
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

	if (offset < 0 || size < 0 || offset > file->size - size)
		fail_damaged(file->origin,
					 INT64_FORMAT " bytes at offset " INT64_FORMAT " lie outside its " INT64_FORMAT
								  " bytes",
					 size, offset, file->size);
	require_readable_size(file->origin, size);
	data = scratch_reserve(scratch, size);
	if (file->remote != NULL)
		remote_read(file->remote, offset, size, data);
	else if (file->content != NULL)
		memcpy(data, file->content + offset, size);
	else
		local_read(file, offset, size, data);
	return bytes_of(data, size);
}

bool
input_reads_ahead(const InputFile *file)
{
	return file->remote != NULL && remote_reads_ahead(file->remote);
}

void
input_expect(InputFile *file, const void *reader, const FileRange *ranges, int count)
{
	if (input_reads_ahead(file))
		remote_expect(file->remote, reader, ranges, count);
}

void
input_fetch_expected(InputFile *file)
{
	if (input_reads_ahead(file))
		remote_fetch_expected(file->remote);
}

Bytes
storage_read(const Storage *storage, const Origin *origin, bool missing_ok)
{
	S3Client *client = client_for(storage, origin);
	Bytes content = client != NULL ? s3_read(client, origin) : local_read_whole(storage, origin);

	if (content.data == NULL && !missing_ok)
		fail_missing(origin);
	return content;
}

bool
storage_exists(const Storage *storage, const Origin *origin)
{
	S3Client *client = client_for(storage, origin);

	return client != NULL ? s3_exists(client, origin) : storage_resolve(storage, origin) != NULL;
}

bool
storage_describe(const Storage *storage, const Origin *origin, StoredFile *file)
{
	S3Client *client = client_for(storage, origin);

	file->path = origin->path;
	return client != NULL ? s3_describe(client, origin, file)
						  : local_describe(storage, origin, file);
}

bool
storage_has_folder(const Storage *storage, const Origin *folder)
{
	S3Client *client = client_for(storage, folder);

	return client != NULL ? s3_has_folder(client, folder)
						  : storage_resolve(storage, folder) != NULL;
}

const char *
storage_version(const Storage *storage, const Origin *origin)
{
	return path_is_remote(origin->path) ? storage_resolve(storage, origin) : local_version(origin);
}

StringArray
storage_list(const Storage *storage, const Origin *folder)
{
	S3Client *client = client_for(storage, folder);
	StringArray names = client != NULL ? s3_list(client, folder) : local_list(storage, folder);

	string_array_sort(names);
	return names;
}

void
storage_walk(const Storage *storage, const Origin *folder, FileVisitor visit, void *argument)
{
	S3Client *client = client_for(storage, folder);

	if (client != NULL)
		s3_walk(client, folder, visit, argument);
	else
		local_walk(storage, folder, visit, argument);
}

void
storage_prefetch(const Storage *storage, const Origin *origin, int64 size)
{
	if (path_is_remote(origin->path))
		s3_prefetch(client_for(storage, origin), origin, size);
}

void
storage_prefetch_list(const Storage *storage, const Origin *folder)
{
	if (path_is_remote(folder->path))
		s3_prefetch_list(client_for(storage, folder), folder);
}

void
storage_prefetch_input(const Storage *storage, const Origin *origin, int64 size)
{
	if (path_is_remote(origin->path))
		remote_prefetch(client_for(storage, origin), origin, size);
}

void
storage_prefetch_part(const Storage *storage, const Origin *origin, FileRange part)
{
	if (path_is_remote(origin->path))
		remote_prefetch_part(client_for(storage, origin), origin, part);
}

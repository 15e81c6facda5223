/* Creating, publishing and removing, wherever a file lies. */
#include "storage/s3/output.h"

#define COPY_STEP (INT64CONST(1024) * 1024)

OutputFile *
output_create(const Storage *storage, const Origin *origin, StagedFiles *staged)
{
	S3Client *client = client_for(storage, origin);
	OutputFile *file = palloc0(sizeof(OutputFile));

	file->origin = origin;
	origin_trace(origin, "writing");
	if (client == NULL)
		local_create(storage, file, staged);
	else
	{
		staged_files_add(staged, origin->path);
		file->upload = upload_begin(client, origin);
	}
	return file;
}

void
output_append(OutputFile *file, Bytes bytes)
{
	if (file->upload != NULL)
		upload_append(file->upload, bytes);
	else
		local_append(file, bytes);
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
	if (file->upload != NULL)
		upload_finish(file->upload);
	else
		local_finish(file);
}

bool
storage_publish(const Storage *storage, const Origin *origin, Bytes content, bool *may_be_visible)
{
	S3Client *client = client_for(storage, origin);

	if (client != NULL)
		s3_publish(client, origin, content, may_be_visible);
	else
		local_publish(storage, origin, content, may_be_visible);
	return *may_be_visible;
}

void
storage_replace(const Storage *storage, const Origin *origin, Bytes content)
{
	S3Client *client = client_for(storage, origin);

	if (client != NULL)
		s3_replace(client, origin, content);
	else
		local_replace(storage, origin, content);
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
	S3Client *source = client_for(storage, from);

	if (source != client_for(storage, to))
		return false;
	return source != NULL ? s3_copy(source, from, to, staged)
						  : local_link(storage, from, to, staged);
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
	StringArray local = {0};
	StringArray remote = {0};

	array_each(path, paths)
	{
		if (client_for(storage, &(Origin){table, path}) != NULL)
			array_push(remote, path);
		else
			array_push(local, path);
	}
	local_remove_all(storage, table, local);
	s3_remove_all(storage->client, table, remote);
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
	if (!path_is_remote(folder->path))
		local_remove_folder(storage, folder);
}

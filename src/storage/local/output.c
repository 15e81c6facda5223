#include "storage/local/output.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/map.h"
#include "storage/local/links.h"

#define FOLDER_MODE_BITS (S_ISGID | S_IRWXU | S_IRWXG | S_IRWXO)
#define FILE_MODE_BITS (S_IRUSR | S_IWUSR | S_IRGRP | S_IWGRP | S_IROTH | S_IWOTH)

void
fail_to_write(const Origin *origin)
{
	bool denied = errno == EACCES || errno == EPERM || errno == EROFS;

	ereport(
		ERROR, errcode_for_file_access(),
		errmsg("could not write \"%s\" of Paimon table \"%s\": %m", origin->path, origin->table),
		denied
			? errhint(
				  "The PostgreSQL server's operating system user must be able to write in the table's folders.")
			: 0);
}

static const Origin *
folder_of(const Origin *origin)
{
	char *folder = pstrdup(origin->path);

	get_parent_directory(folder);
	return origin_create(origin->table, folder);
}

void
sync_folder(const char *folder, const Origin *origin)
{
	Descriptor *descriptor = descriptor_open(folder, O_RDONLY, 0);

	/* Some file systems cannot sync a folder, and say so with EINVAL. */
	if (descriptor == NULL || (!descriptor_sync(descriptor) && errno != EINVAL))
		fail_to_write(origin);
	descriptor_close(descriptor);
}

/* PostgreSQL's umask would hide our files from Paimon's other users, so modes are set by hand. */
static mode_t
mode_of(const char *folder, const Origin *origin)
{
	struct stat status;

	if (stat(folder, &status) != 0)
		fail_to_write(origin);
	return status.st_mode;
}

/* Creates the folder if need be, and returns its path without links. */
static const char *
provide_folder(Store *store, const Origin *folder)
{
	const char *path = local_resolve(store, folder);
	const char *parent;
	mode_t saved_umask;
	mode_t mode;
	bool created;

	if (path != NULL)
		return path;
	check_stack_depth();
	parent = provide_folder(store, folder_of(folder));
	mode = mode_of(parent, folder) & FOLDER_MODE_BITS;
	path = psprintf("%s/%s", parent, base_name(folder->path));

	/* A chmod() afterwards would leave a moment in which Java finds the folder closed. */
	saved_umask = umask(0);
	created = mkdir(path, mode) == 0;
	umask(saved_umask);
	if (!created && errno != EEXIST)
		fail_to_write(folder);
	sync_folder(parent, folder);
	path = local_resolve(store, folder);
	if (path == NULL)
		fail_to_write(folder);
	return path;
}

OutputFile *
local_create(Store *store, const Origin *origin, CreatedFiles *created)
{
	LocalOutput *output = palloc0(sizeof(LocalOutput));
	mode_t mode;

	origin_trace(origin, "writing");
	output->file.origin = origin;
	output->folder = provide_folder(store, folder_of(origin));
	output->path = psprintf("%s/%s", output->folder, base_name(origin->path));
	mode = mode_of(output->folder, origin) & FILE_MODE_BITS;

	created_files_add(created, output->path);
	output->descriptor = descriptor_open(output->path, O_WRONLY | O_CREAT | O_EXCL, mode);
	if (output->descriptor == NULL)
	{
		/* If a file has that name, it is someone else's, and the abort must leave it. */
		created->paths.count--;
		fail_to_write(origin);
	}
	if (fchmod(descriptor_number(output->descriptor), mode) != 0)
		fail_to_write(origin);
	return &output->file;
}

void
local_append(OutputFile *file, Bytes bytes)
{
	if (!descriptor_write(((LocalOutput *) file)->descriptor, file->size, bytes))
		fail_to_write(file->origin);
}

void
sync_and_close(LocalOutput *output)
{
	if (!descriptor_sync(output->descriptor))
		fail_to_write(output->file.origin);
	descriptor_close(output->descriptor);
}

void
local_finish(OutputFile *file)
{
	LocalOutput *output = (LocalOutput *) file;

	sync_and_close(output);
	sync_folder(output->folder, file->origin);
}

bool
local_link(Store *store, const Origin *from, const Origin *to, CreatedFiles *created)
{
	const char *source = local_resolve(store, from);
	const char *folder = provide_folder(store, folder_of(to));
	const char *path = psprintf("%s/%s", folder, base_name(to->path));

	/* Linux lets us link to another user's file only if we may write to it. */
	if (source == NULL || link(source, path) != 0)
		return false;
	created_files_add(created, path);

	/* A link keeps the file's old time, by which a job would take it for an orphan at once. */
	if (utimensat(AT_FDCWD, path, NULL, AT_SYMLINK_NOFOLLOW) != 0)
		fail_to_write(to);
	sync_folder(folder, to);
	return true;
}

void
local_remove_all(Store *store, const char *table, StringArray paths)
{
	Map *resolved = map_create();
	StringArray folders = {0};

	array_each(path, paths)
	{
		const Origin origin = {table, path};
		Bytes name = bytes_of(path, base_name(path) - path);
		const char *folder = map_get(resolved, name);

		CHECK_FOR_INTERRUPTS();
		if (folder == NULL && (folder = local_resolve(store, folder_of(&origin))) != NULL)
		{
			map_put(resolved, name, folder);
			array_push(folders, folder);
		}
		if (folder != NULL && unlink(psprintf("%s/%s", folder, base_name(path))) != 0 &&
			errno != ENOENT)
			fail_to_write(&origin);
	}
	array_each(folder, folders)
		sync_folder(folder, &(Origin){table, folder});
}

void
local_remove_empty_folder(Store *store, const Origin *folder)
{
	const char *parent = local_resolve(store, folder_of(folder));

	if (parent != NULL)
		(void) rmdir(psprintf("%s/%s", parent, base_name(folder->path)));
}

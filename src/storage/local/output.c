/* Creating, publishing and removing local files. */
#include "storage/backend.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/cleanup.h"
#include "base/map.h"

#define UUID_LENGTH 36
#define TEMPORARY_SUFFIX ".tmp"

#define FOLDER_MODE_BITS (S_ISGID | S_IRWXU | S_IRWXG | S_IRWXO)
#define FILE_MODE_BITS (S_IRUSR | S_IWUSR | S_IRGRP | S_IWGRP | S_IROTH | S_IWOTH)

static void fail_to_write(const Origin *origin) pg_attribute_noreturn();

static void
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

static void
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
provide_folder(const Storage *storage, const Origin *folder)
{
	const char *path = storage_resolve(storage, folder);
	const char *parent;
	mode_t saved_umask;
	mode_t mode;
	bool created;

	if (path != NULL)
		return path;
	check_stack_depth();
	parent = provide_folder(storage, folder_of(folder));
	mode = mode_of(parent, folder) & FOLDER_MODE_BITS;
	path = psprintf("%s/%s", parent, base_name(folder->path));

	/* A chmod() afterwards would leave a moment in which Java finds the folder closed. */
	saved_umask = umask(0);
	created = mkdir(path, mode) == 0;
	umask(saved_umask);
	if (!created && errno != EEXIST)
		fail_to_write(folder);
	sync_folder(parent, folder);
	path = storage_resolve(storage, folder);
	if (path == NULL)
		fail_to_write(folder);
	return path;
}

void
local_create(const Storage *storage, OutputFile *file, StagedFiles *staged)
{
	const Origin *origin = file->origin;
	mode_t mode;

	file->folder = provide_folder(storage, folder_of(origin));
	file->path = psprintf("%s/%s", file->folder, base_name(origin->path));
	mode = mode_of(file->folder, origin) & FILE_MODE_BITS;

	staged_files_add(staged, file->path);

	file->descriptor = descriptor_open(file->path, O_WRONLY | O_CREAT | O_EXCL, mode);
	if (file->descriptor == NULL)
	{
		staged->paths.count--;
		fail_to_write(origin);
	}
	if (fchmod(descriptor_number(file->descriptor), mode) != 0)
		fail_to_write(origin);
}

void
local_append(OutputFile *file, Bytes bytes)
{
	if (!descriptor_write(file->descriptor, file->size, bytes))
		fail_to_write(file->origin);
}

static void
sync_and_close(OutputFile *file)
{
	if (!descriptor_sync(file->descriptor))
		fail_to_write(file->origin);
	descriptor_close(file->descriptor);
}

void
local_finish(OutputFile *file)
{
	sync_and_close(file);
	sync_folder(file->folder, file->origin);
}

/* Named as Java names its own: old releases fail on other strangers in snapshot/ and schema/. */
static OutputFile *
write_temporary(const Storage *storage, const Origin *origin, Bytes content, StagedFiles *staged)
{
	const char *path = psprintf("%s/.%s.%s" TEMPORARY_SUFFIX, folder_of(origin)->path,
								base_name(origin->path), random_uuid());
	OutputFile *file = output_create(storage, origin_create(origin->table, path), staged);

	output_append(file, content);
	sync_and_close(file);
	return file;
}

/*
 * Java writes a temporary file, checks that the name is free, and then renames onto it, which would
 * replace a file linked in between. Whoever has passed that check had its temporary file before our
 * link. So once those are gone, the name has either been replaced already or never will be.
 */
static void
remove_rivals(const char *folder, const Origin *origin)
{
	const char *prefix = psprintf(".%s.", base_name(origin->path));
	size_t length = strlen(prefix) + UUID_LENGTH + strlen(TEMPORARY_SUFFIX);
	StringArray names = {0};

	if (!folder_list(folder, &names))
		fail_to_write(origin);
	array_each(name, names)
		if (strlen(name) == length && string_starts_with(name, prefix) &&
			string_ends_with(name, TEMPORARY_SUFFIX) &&
			unlink(psprintf("%s/%s", folder, name)) != 0 && errno != ENOENT)
			fail_to_write(origin);
}

/* A third writer may have built on our file while it stood, so this is not simply a lost race. */
static void
require_not_replaced(const Storage *storage, const Origin *origin, Bytes content)
{
	Bytes found = storage_read(storage, origin, true);

	if (found.data != NULL && !bytes_equal(found, content))
		ereport(ERROR, errcode(ERRCODE_TRANSACTION_RESOLUTION_UNKNOWN),
				errmsg("another writer replaced \"%s\" of Paimon table \"%s\" as it was published",
					   origin->path, origin->table),
				errdetail("The change is lost, unless a third writer built on it in that moment."),
				errhint("Look at the table before you repeat the transaction."));
}

static void
discard_temporary(void *staged)
{
	staged_files_discard(staged);
}

void
local_publish(const Storage *storage, const Origin *origin, Bytes content, bool *may_be_visible)
{
	StagedFiles *staged = staged_files_create(storage);

	CLEANUP_BEGIN(discard_temporary, staged);
	{
		const OutputFile *temporary = write_temporary(storage, origin, content, staged);
		const char *path = psprintf("%s/%s", temporary->folder, base_name(origin->path));

		CHECK_FOR_INTERRUPTS();
		*may_be_visible = true;

		/* Unlike rename(), link() never replaces. Over NFS it can fail after it has worked. */
		if (link(temporary->path, path) != 0)
		{
			int cause = errno;
			Bytes found = storage_read(storage, origin, true);

			/* With ENOENT, the winner has removed our temporary file as a rival's. */
			*may_be_visible = bytes_equal(found, content);
			errno = cause;
			if (cause != EEXIST && found.data == NULL)
				fail_to_write(origin);
		}
		if (*may_be_visible)
		{
			/* A cancel here would leave the file open to a rival, and not synced. */
			HOLD_INTERRUPTS();
			remove_rivals(temporary->folder, origin);
			require_not_replaced(storage, origin, content);
			sync_folder(temporary->folder, origin);
			RESUME_INTERRUPTS();
		}
	}
	CLEANUP_END();
}

void
local_replace(const Storage *storage, const Origin *origin, Bytes content)
{
	StagedFiles *staged = staged_files_create(storage);

	CLEANUP_BEGIN(discard_temporary, staged);
	{
		const OutputFile *temporary = write_temporary(storage, origin, content, staged);

		if (rename(temporary->path,
				   psprintf("%s/%s", temporary->folder, base_name(origin->path))) != 0)
			fail_to_write(origin);
	}
	CLEANUP_END();
}

bool
local_link(const Storage *storage, const Origin *from, const Origin *to, StagedFiles *staged)
{
	const char *source = storage_resolve(storage, from);
	const char *folder = provide_folder(storage, folder_of(to));
	const char *path = psprintf("%s/%s", folder, base_name(to->path));

	/* Linux lets us link to another user's file only if we may write to it. */
	if (source == NULL || link(source, path) != 0)
		return false;
	staged_files_add(staged, path);

	/* With the old time, it would be taken for an orphan before it is committed. */
	if (utimensat(AT_FDCWD, path, NULL, AT_SYMLINK_NOFOLLOW) != 0)
		fail_to_write(to);
	sync_folder(folder, to);
	return true;
}

void
local_remove_all(const Storage *storage, const char *table, StringArray paths)
{
	Map *resolved = map_create();
	StringArray folders = {0};

	array_each(path, paths)
	{
		const Origin origin = {table, path};
		Bytes name = bytes_of(path, base_name(path) - path);
		const char *folder = map_get(resolved, name);

		CHECK_FOR_INTERRUPTS();
		if (folder == NULL && (folder = storage_resolve(storage, folder_of(&origin))) != NULL)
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
local_remove_folder(const Storage *storage, const Origin *folder)
{
	const char *parent = storage_resolve(storage, folder_of(folder));

	if (parent != NULL)
		(void) rmdir(psprintf("%s/%s", parent, base_name(folder->path)));
}

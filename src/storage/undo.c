#include "storage/undo.h"

#include <fcntl.h>
#include <ftw.h>
#include <unistd.h>

#include "storage/s3/output.h"

#define OPEN_FOLDER_LIMIT 4

bool
path_may_exist(const Storage *storage, const char *path)
{
	if (path_is_remote(path))
		return s3_glance(storage->client, path, NULL) != 404;
	return access(path, F_OK) == 0 || (errno != ENOENT && errno != ENOTDIR);
}

static bool
file_holds(const char *path, Bytes content)
{
	int file = open(path, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
	char block[BLCKSZ];
	size_t offset = 0;
	ssize_t size;

	if (file < 0)
		return false;
	while ((size = read(file, block, sizeof(block))) > 0 &&
		   (size_t) size <= content.size - offset &&
		   memcmp(block, content.data + offset, size) == 0)
		offset += size;
	close(file);
	return size == 0 && offset == content.size;
}

void
undo_file(const Storage *storage, const char *path, Bytes content)
{
	Bytes found;

	if (path_is_remote(path))
	{
		if (s3_glance(storage->client, path, &found) == 200 && bytes_equal(found, content))
			s3_discard(storage->client, (StringArray){&path, 1, 1});
	}
	else if (file_holds(path, content) && unlink(path) != 0)
		ereport(WARNING, errcode_for_file_access(),
				errmsg("could not remove unused file \"%s\": %m", path));
}

void
undo_folder(const char *path)
{
	if (!path_is_remote(path))
		(void) rmdir(path);
}

static int
undo_visited_folder(const char *path, const struct stat *status, int kind, struct FTW *place)
{
	if (kind == FTW_DP)
		undo_folder(path);
	return 0;
}

void
undo_folder_tree(const char *path)
{
	if (!path_is_remote(path))
		(void) nftw(path, undo_visited_folder, OPEN_FOLDER_LIMIT, FTW_DEPTH | FTW_PHYS);
}

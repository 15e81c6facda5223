#include "storage/local/undo.h"

#include <fcntl.h>
#include <ftw.h>
#include <unistd.h>

#define OPEN_FOLDER_LIMIT 4

static void
warn_not_removed(const char *path)
{
	ereport(WARNING, errcode_for_file_access(),
			errmsg("could not remove unused file \"%s\": %m", path));
}

void
local_discard(Store *store, StringArray paths, FileSeriesArray series)
{
	array_each(files, series)
	{
		char path[MAXPGPATH * 4];

		for (int number = 0;; number++)
		{
			snprintf(path, sizeof(path), "%s%d%s", files.prefix, number, files.suffix);
			if (unlink(path) != 0)
				break;
			if (files.companion == NULL)
				continue;
			strlcat(path, files.companion, sizeof(path));
			if (unlink(path) != 0 && errno != ENOENT)
				warn_not_removed(path);
		}
	}
	array_each(path, paths)
		if (unlink(path) != 0 && errno != ENOENT)
			warn_not_removed(path);
}

bool
local_may_exist(Store *store, const char *path)
{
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
local_undo_file(Store *store, const char *path, Bytes content)
{
	if (file_holds(path, content) && unlink(path) != 0)
		warn_not_removed(path);
}

static int
undo_visited_folder(const char *path, const struct stat *status, int kind, struct FTW *place)
{
	if (kind == FTW_DP)
		(void) rmdir(path);
	return 0;
}

void
local_undo_folder(const char *path, bool with_subfolders)
{
	if (with_subfolders)
		(void) nftw(path, undo_visited_folder, OPEN_FOLDER_LIMIT, FTW_DEPTH | FTW_PHYS);
	else
		(void) rmdir(path);
}

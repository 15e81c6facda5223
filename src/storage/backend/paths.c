#include "storage/backend/paths.h"

#define UUID_LENGTH 36
#define TEMPORARY_SUFFIX ".tmp"

bool
is_plain_file_name(const char *name)
{
	return name[0] != '\0' && strchr(name, '/') == NULL && strcmp(name, ".") != 0 &&
		   strcmp(name, "..") != 0;
}

bool
is_plain_path(const char *path)
{
	for (;;)
	{
		size_t size = strcspn(path, "/");

		if (size <= 2 && strspn(path, ".") >= size)
			return false;
		if (path[size] == '\0')
			return true;
		path += size + 1;
	}
}

bool
path_lies_within(const char *root, const char *path)
{
	return strcmp(root, "/") == 0 ? path[0] == '/' : path_is_prefix_of_path(root, path);
}

char *
temporary_path(const char *path)
{
	const char *name = base_name(path);

	return psprintf("%.*s.%s.%s" TEMPORARY_SUFFIX, (int) (name - path), path, name, random_uuid());
}

bool
is_temporary_name_for(const char *name, const char *target)
{
	size_t size = strlen(target);

	return strlen(name) == size + strlen("..") + UUID_LENGTH + strlen(TEMPORARY_SUFFIX) &&
		   name[0] == '.' && string_starts_with(name + 1, target) && name[size + 1] == '.' &&
		   string_ends_with(name, TEMPORARY_SUFFIX);
}

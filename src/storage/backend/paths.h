/* The parts of a path, in any store. */
#ifndef PAIMON_STORAGE_BACKEND_PATHS_H
#define PAIMON_STORAGE_BACKEND_PATHS_H

#include "base/base.h"

/* The path has a slash. */
static inline const char *
base_name(const char *path)
{
	return strrchr(path, '/') + 1;
}

/* Can the name be used as one component of a path? */
extern bool is_plain_file_name(const char *name);

/* Is it plain file names, with one slash between each two? */
extern bool is_plain_path(const char *path);

/* It goes by the text alone, so neither path may have a link or a "..". */
extern bool path_lies_within(const char *root, const char *path);

/*
 * A new name beside the path, of the form that Java gives its temporary files
 * (Path.createTempPath). Old releases of Java fail on any other unknown name in snapshot/ and
 * schema/.
 */
extern char *temporary_path(const char *path);

/* Is it a name that temporary_path(), or Java, could have made for the file called target? */
extern bool is_temporary_name_for(const char *name, const char *target);

#endif

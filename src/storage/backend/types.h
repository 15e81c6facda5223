/* The plain values that pass between the callers of storage.h and the stores behind it. */
#ifndef PAIMON_STORAGE_BACKEND_TYPES_H
#define PAIMON_STORAGE_BACKEND_TYPES_H

#include "base/array.h"

#define UNKNOWN_SIZE (-1)

typedef struct InputFile InputFile;
typedef struct OutputFile OutputFile;

/* What callers may want to know of the store that a path lies in. */
typedef struct StoreTraits
{
	bool is_slow;	  /* each request waits for a network, so start them early and spare them */
	bool has_folders; /* else a folder is only a prefix that the names of some files share */
	bool creates_atomically; /* else Java's commit can overwrite a snapshot of another writer */

	/* It is reached over a network, as a mapped user; else with the rights of PostgreSQL's own. */
	bool uses_credentials;
} StoreTraits;

typedef struct StoredFile
{
	const char *path;
	int64 size;
	int64 modified_millis; /* since 1970 */
} StoredFile;

typedef void (*FileVisitor)(const StoredFile *file, void *argument);

typedef struct FileRange
{
	int64 offset;
	int64 size;
} FileRange;

#endif

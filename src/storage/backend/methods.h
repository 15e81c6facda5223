/*
 * What a store must provide. To add one, fill in a StorageMethods in a folder of its own, and list
 * it in storage/stores.c. An object store takes its FileMethods from storage/object/.
 *
 * The front, which is the files of storage/ itself, picks the store for each path and confines the
 * path before it calls a method. A store never calls the front.
 */
#ifndef PAIMON_STORAGE_BACKEND_METHODS_H
#define PAIMON_STORAGE_BACKEND_METHODS_H

#include "base/cursor.h"
#include "storage/backend/options.h"
#include "storage/backend/paths.h"
#include "storage/backend/types.h"
#include "storage/http/http.h"

typedef struct StorageMethods StorageMethods;
typedef struct FileMethods FileMethods;

/* One store of a Storage. A store with state of its own has this as its first member. */
typedef struct Store
{
	const StorageMethods *methods;
	StringArray roots; /* the warehouse, then the allowed locations, of all stores; without links */
	HttpUsage *usage;
} Store;

/* Each store's own struct for a file has one of these two as its first member. */
struct InputFile
{
	const FileMethods *methods; /* NULL if the file is in memory */
	const Origin *origin;
	int64 size;
	Scratch scratch;
};

struct OutputFile
{
	const FileMethods *methods;
	const Origin *origin;
	int64 size; /* the front counts it, after each append */
};

/* The files <prefix>0<suffix>, <prefix>1<suffix> and so on, as far as they exist. */
typedef struct FileSeries
{
	const char *prefix;
	const char *suffix;
	const char *companion; /* each may have a later file with this added to its name; or NULL */
} FileSeries;

typedef ArrayOf(FileSeries) FileSeriesArray;

/* Where a method reports the files that it creates, so that an error cannot lose track of one. */
typedef struct CreatedFiles
{
	MemoryContext context;
	StringArray paths;
} CreatedFiles;

/* The call that a hint announces. */
typedef enum PrefetchKind
{
	PREFETCH_WHOLE,	  /* read_whole or exists */
	PREFETCH_LISTING, /* list */
	PREFETCH_TAIL,	  /* open, without a part */
	PREFETCH_PART	  /* open, with one */
} PrefetchKind;

typedef struct Prefetch
{
	PrefetchKind kind;
	FileRange range; /* the part; for the other kinds, offset 0 and the file's likely size */
} Prefetch;

/* Where nothing else is said, a method does what its namesake in storage.h or undo.h promises. */
struct FileMethods
{
	/*
	 * The path without links, or NULL with errno set. Only a store that has links has this method.
	 * There a path's text does not tell where it leads, so the front cannot confine it: the store
	 * must call require_inside() on each path that it resolves.
	 */
	char *(*without_links)(const char *path);

	char *(*resolve)(Store *store, const Origin *origin);
	char *(*version)(Store *store, const Origin *origin);
	bool (*exists)(Store *store, const Origin *origin);
	bool (*describe)(Store *store, const Origin *origin, StoredFile *file);
	bool (*has_folder)(Store *store, const Origin *folder);
	StringArray (*list)(Store *store, const Origin *folder); /* in any order */
	void (*walk)(Store *store, const Origin *folder, FileVisitor visit, void *argument);

	/* Returns one of the paths that has no file, with the cause in errno; or NULL. */
	const char *(*find_missing)(Store *store, const char *table, StringArray paths);

	/* If there is no such file, the data is NULL. */
	Bytes (*read_whole)(Store *store, const Origin *origin);

	/*
	 * Sets the file's origin and size, or returns NULL if there is no such file. part is NULL
	 * unless only that will be read.
	 */
	InputFile *(*open)(Store *store, const Origin *origin, int64 likely_size,
					   const FileRange *part);

	/* The range lies within the file. */
	void (*read)(InputFile *file, FileRange range, uint8 *out);

	/* All four are NULL if the store takes no hints. */
	void (*prefetch)(Store *store, const Origin *origin, Prefetch what);
	bool (*reads_ahead)(const InputFile *file);
	void (*expect)(InputFile *file, const void *reader, const FileRange *ranges, int count);
	void (*fetch_expected)(InputFile *file);

	OutputFile *(*create)(Store *store, const Origin *origin, CreatedFiles *created);
	void (*append)(OutputFile *file, Bytes bytes);
	void (*finish)(OutputFile *file);
	void (*publish)(Store *store, const Origin *origin, Bytes content, bool *may_be_visible);
	void (*replace)(Store *store, const Origin *origin, Bytes content);

	/* Within the store. Returns false if the bytes must be read and written instead. */
	bool (*duplicate)(Store *store, const Origin *from, const Origin *to, CreatedFiles *created);

	void (*remove_all)(Store *store, const char *table, StringArray paths);
	void (*remove_empty_folder)(Store *store, const Origin *folder); /* NULL without folders */

	/*
	 * These run during an abort. They warn instead of failing, and soon give up on a store that is
	 * down. Their paths were confined when the files were made.
	 */
	void (*discard)(Store *store, StringArray paths, FileSeriesArray series);
	bool (*may_exist)(Store *store, const char *path);
	void (*undo_file)(Store *store, const char *path, Bytes content);
	void (*undo_folder)(const char *path, bool with_subfolders); /* NULL without folders */
};

struct StorageMethods
{
	StoreTraits traits;
	const FileMethods *files;

	/* A location is what a user or a catalog writes; a path is our one spelling of it. */
	const char *const *schemes; /* of its locations; ends with NULL */
	const char *path_prefix;	/* of its paths */
	const char *location_forms; /* for the hint that tells a user what to write */

	/* Takes what follows "<scheme>:". Returns the path, or else NULL and perhaps a fault. */
	char *(*parse_location)(const char *text, LocationFault *fault);

	/* A store that needs no configuration leaves the rest NULL. */
	const FdwOption *options;	/* of servers and user mappings */
	const char *address_option; /* the one that says where requests go */

	/* The rules that concern several options. The server's "warehouse" is a valid location. */
	void (*check_server)(List *server);
	void (*check_user_mapping)(List *user_mapping);

	/* Fails if neither the mapping nor PostgreSQL's environment has credentials for this store. */
	void (*require_credentials)(const char *server_name, List *user_mapping);

	/* They make no request, and keep what they need in the current context. */
	Store *(*open)(const StorageOptions *options);
	Store *(*deserialize)(Cursor *cursor);
	void (*serialize)(const Store *store, StringInfo out);

	/* Does a REST catalog's grant hold keys for this store? */
	bool (*accepts_grant)(const struct json_t *grant);
	const char *name; /* for the error if no store accepts it */

	/* Each does for one store what configuration.h says of the storage. */
	void (*follow_catalog)(Store *store, const CatalogStoreOptions *options);
	void (*set_key_source)(Store *store, KeySource source, void *argument);
	void (*require_writable)(Store *store, const char *table);
};

/* Fails unless the resolved path, which is where the origin's leads, lies within a root. */
extern void require_inside(const Store *store, const Origin *origin, const char *resolved);

/* Call it before the first step that could fail and leave the file behind. */
extern void created_files_add(CreatedFiles *created, const char *path);

/* The first gives the cause in errno. */
extern void fail_to_read(const Origin *origin) pg_attribute_noreturn();
extern void fail_missing(const Origin *origin) pg_attribute_noreturn();

static inline void
require_readable_size(const Origin *origin, int64 size)
{
	if (!AllocSizeIsValid(size))
		fail_unsupported_file(origin, "a piece of 1 GB or more");
}

#endif

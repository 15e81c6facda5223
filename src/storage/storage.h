/*
 * The files of a warehouse. A path is absolute, or s3://<bucket>/<key>. Nothing is opened or
 * created outside the warehouse and its allowed locations, whatever links a path passes through.
 */
#ifndef PAIMON_STORAGE_STORAGE_H
#define PAIMON_STORAGE_STORAGE_H

#include "base/cursor.h"
#include "storage/http/http.h"

#define UNKNOWN_SIZE (-1)

typedef struct Storage Storage;
typedef struct InputFile InputFile;
typedef struct OutputFile OutputFile;

typedef struct AccessKeys
{
	const char *id; /* NULL for anonymous requests */
	const char *secret;
	const char *session_token; /* or NULL */
	int64 expires_at_millis;   /* or 0 */
} AccessKeys;

/* What the store is to do with each object that we create. */
typedef struct Encryption
{
	const char *method; /* as x-amz-server-side-encryption spells it; NULL for the bucket's own */
	const char *unmet;	/* names a demand that we cannot meet, and so create nothing; or NULL */
} Encryption;

/* How paths that start with s3:// are reached. */
typedef struct ObjectStore
{
	const char *endpoint; /* from url_clean_base(); NULL for AWS */
	const char *region;	  /* NULL for us-east-1 */
	const char *ca_file;  /* NULL for the system's authorities */
	bool path_style;
	bool is_oss; /* Alibaba's, which has its own header for "create if absent" */
	AccessKeys keys;
	Encryption encryption;
} ObjectStore;

typedef struct StorageOptions
{
	const char *warehouse; /* a location */
	StringArray allowed_locations;
	ObjectStore store;
} StorageOptions;

/* Replaces the keys, and whatever else it likes. It runs in the storage's own context. */
typedef void (*KeySource)(ObjectStore *store, void *argument);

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

/* The files <prefix>0<suffix>, <prefix>1<suffix> and so on, as far as they exist. */
typedef struct FileSeries
{
	const char *prefix;
	const char *suffix;
} FileSeries;

/* The files written for a change that is not published yet, so that an abort can remove them. */
typedef struct StagedFiles
{
	MemoryContext context;
	const Storage *storage;
	StringArray paths;
	ArrayOf(FileSeries) series;
} StagedFiles;

/* The path of an absolute path or a file:, s3:, s3a: or oss: URI. NULL for any other location. */
extern char *location_path(const char *location);

/* What callers may want to know of the store that a path lies in. */
typedef struct StoreTraits
{
	bool is_slow;	  /* each request waits for a network, so start them early and spare them */
	bool has_folders; /* else a folder is only a prefix that the names of some files share */
	bool creates_atomically; /* else Java's commit can overwrite a snapshot of another writer */
} StoreTraits;

extern const StoreTraits *store_traits(const char *path);

static inline bool
path_is_remote(const char *path)
{
	return string_starts_with(path, "s3://");
}

/* The path has a slash. */
static inline const char *
base_name(const char *path)
{
	return strrchr(path, '/') + 1;
}

/* The local path without links, if it exists and lies within one of the locations. Otherwise NULL.
 */
extern char *location_within(const char *path, StringArray locations);

/* Can the name be used as one component of a path? */
extern bool is_plain_file_name(const char *name);

extern Encryption encryption_copy(const Encryption *encryption);

/* Is the URL AWS's own, for all regions or for that of the store, which has no endpoint? */
extern bool store_is_at_aws(const ObjectStore *store, const char *url);

extern Storage *storage_open(const StorageOptions *options);

/* Fails if no file could be created on its object store. It may ask the key source. */
extern void storage_require_encryption_met(const Storage *storage, const char *table);

/* It is asked before the first request, unless there are keys, and again before they lapse. */
extern void storage_set_key_source(Storage *storage, KeySource source, void *argument);

extern const char *storage_warehouse(const Storage *storage);

/* The requests made through this storage so far. */
extern HttpUsage *storage_usage(const Storage *storage);

/* The one name that a place has, whatever link or server leads to it. NULL if it is surely absent.
 */
extern char *storage_resolve(const Storage *storage, const Origin *origin);

/* Each returns false if no such file is there. */
extern bool storage_exists(const Storage *storage, const Origin *origin);
extern bool storage_describe(const Storage *storage, const Origin *origin, StoredFile *file);

extern bool storage_has_folder(const Storage *storage, const Origin *folder);

/* A text that changes when the file does, as far as that can be told without a read or request. */
extern const char *storage_version(const Storage *storage, const Origin *origin);

/* The names of files and folders, sorted. A missing folder is empty. */
extern StringArray storage_list(const Storage *storage, const Origin *folder);

/* Visits the regular files at any depth, and follows no link. A path lasts only for its visit. */
extern void storage_walk(const Storage *storage, const Origin *folder, FileVisitor visit,
						 void *argument);

/* With missing_ok, data is NULL if there is no such file. */
extern Bytes storage_read(const Storage *storage, const Origin *origin, bool missing_ok);

/*
 * Hints that start a request early, in turn for storage_read() or storage_exists(), for
 * storage_list(), for input_open() and for input_open_part(). The first such call takes the answer,
 * which is as old as the hint. One that is not taken goes with the current context. They do nothing
 * for local files.
 */
extern void storage_prefetch(const Storage *storage, const Origin *origin, int64 size);
extern void storage_prefetch_list(const Storage *storage, const Origin *folder);
extern void storage_prefetch_input(const Storage *storage, const Origin *origin, int64 size);
extern void storage_prefetch_part(const Storage *storage, const Origin *origin, FileRange part);

/* The file stays open until the current context is reset. */
extern InputFile *input_open(const Storage *storage, const Origin *origin);

/* The same, with a hint that only this part will be read. */
extern InputFile *input_open_part(const Storage *storage, const Origin *origin, FileRange part);

/* The same, for a file that is damaged unless it has this size. */
extern InputFile *input_open_sized(const Storage *storage, const Origin *origin, int64 size);

/* For a file that has been read whole. The bytes must last. */
extern InputFile *input_of_bytes(Bytes content, const Origin *origin);

extern int64 input_size(const InputFile *file);
extern const Origin *input_origin(const InputFile *file);

/* Shared by all readers of the file, so only for bytes that are used at once. */
extern Scratch *input_scratch(InputFile *file);

/* Reads into the scratch space. A range outside the file means that the file is damaged. */
extern Bytes input_read(InputFile *file, int64 offset, int64 size, Scratch *scratch);

/* Does input_expect() have any effect? */
extern bool input_reads_ahead(const InputFile *file);

/*
 * Hints that one reader will go through these ranges in order, and is done with those that it named
 * before. Fetching starts at the next read, or at input_fetch_expected(), so that the ranges of
 * several readers can be joined.
 */
extern void input_expect(InputFile *file, const void *reader, const FileRange *ranges, int count);
extern void input_fetch_expected(InputFile *file);

/* Creates a file, and any folder above it, with the permissions of the folder that holds it. */
extern OutputFile *output_create(const Storage *storage, const Origin *origin, StagedFiles *staged);
extern void output_append(OutputFile *file, Bytes bytes);
extern int64 output_size(const OutputFile *file);

/* Makes the file and its name durable. */
extern void output_finish(OutputFile *file);

/*
 * Makes a whole file appear at once and durably, or returns false if the name is taken.
 * *may_be_visible is true from the moment that others may see the file, even if an error follows.
 */
extern bool storage_publish(const Storage *storage, const Origin *origin, Bytes content,
							bool *may_be_visible);

/* Replaces a file at once. While interrupts are held, it soon gives up on a store that is down. */
extern void storage_replace(const Storage *storage, const Origin *origin, Bytes content);

/* Gives a file a second name, by which it outlives the first. */
extern void storage_duplicate(const Storage *storage, const Origin *from, const Origin *to,
							  StagedFiles *staged);

/* Durably, and in any order. A file that is absent is no error. */
extern void storage_remove_all(const Storage *storage, const char *table, StringArray paths);
extern void storage_remove(const Storage *storage, const Origin *origin);

/* Leaves a folder that holds anything. */
extern void storage_remove_empty_folder(const Storage *storage, const Origin *folder);

/* The storage must outlast the result. */
extern StagedFiles *staged_files_create(const Storage *storage);

extern void staged_files_add(StagedFiles *staged, const char *resolved_path);

/* Notes files that another process is about to create. */
extern void staged_files_expect(StagedFiles *staged, const Origin *prefix, const char *suffix);

/* Fails if one has gone, as it would if a job had taken it for an orphan. */
extern void staged_files_verify(const StagedFiles *staged, const char *table);

/* Removes the files. It raises no error, so that it can run during an abort. */
extern void staged_files_discard(StagedFiles *staged);

/* For passing to a parallel worker. The key source is left behind. */
extern void storage_serialize(const Storage *storage, StringInfo out);
extern Storage *storage_deserialize(Cursor *cursor);

#endif

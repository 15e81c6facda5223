/* What the files of storage/ share: the two kinds of place that lie behind storage.h. */
#ifndef PAIMON_STORAGE_BACKEND_H
#define PAIMON_STORAGE_BACKEND_H

#include "base/descriptor.h"
#include "storage/storage.h"

typedef struct RemoteInput RemoteInput;
typedef struct Upload Upload;

/* It changes even when the storage is const. */
typedef struct S3Client
{
	MemoryContext context;
	ObjectStore store;
	KeySource key_source; /* or NULL */
	void *key_argument;
	int64 renew_at_millis;
	HttpUsage usage;
} S3Client;

struct Storage
{
	const char *warehouse;
	StringArray roots; /* the warehouse and the allowed locations, without links */
	S3Client *client;
};

struct InputFile
{
	const Origin *origin;
	int64 size;
	Scratch scratch;

	/* One of these is set. */
	Descriptor *descriptor;
	RemoteInput *remote;
	const uint8 *content;
};

struct OutputFile
{
	const Origin *origin;
	int64 size;
	Upload *upload; /* NULL if it is local */

	const char *folder; /* without links, as is path */
	const char *path;
	Descriptor *descriptor;
};

/* Returns NULL for a local path. Fails for a remote one outside the roots. */
extern S3Client *client_for(const Storage *storage, const Origin *origin);

extern ObjectStore object_store_copy(const ObjectStore *store);

/* Is it plain file names, with one slash between each two? */
extern bool is_plain_path(const char *path);

/* From errno. */
extern void fail_to_read(const Origin *origin) pg_attribute_noreturn();

static inline void
require_readable_size(const Origin *origin, int64 size)
{
	if (!AllocSizeIsValid(size))
		fail_unsupported_file(origin, "a piece of 1 GB or more");
}

/* Returns false if there is no such file. */
extern bool local_open(const Storage *storage, InputFile *file);
extern void local_read(InputFile *file, int64 offset, int64 size, void *out);
extern Bytes local_read_whole(const Storage *storage, const Origin *origin);
extern bool local_describe(const Storage *storage, const Origin *origin, StoredFile *file);
extern const char *local_version(const Origin *origin);
extern StringArray local_list(const Storage *storage, const Origin *folder);
extern void local_walk(const Storage *storage, const Origin *folder, FileVisitor visit,
					   void *argument);

extern void local_create(const Storage *storage, OutputFile *file, StagedFiles *staged);
extern void local_append(OutputFile *file, Bytes bytes);
extern void local_finish(OutputFile *file);
extern void local_publish(const Storage *storage, const Origin *origin, Bytes content,
						  bool *may_be_visible);
extern void local_replace(const Storage *storage, const Origin *origin, Bytes content);

/* Returns false if the file must be copied instead. */
extern bool local_link(const Storage *storage, const Origin *from, const Origin *to,
					   StagedFiles *staged);
extern void local_remove_all(const Storage *storage, const char *table, StringArray paths);
extern void local_remove_folder(const Storage *storage, const Origin *folder);

#endif

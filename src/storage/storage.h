/*
 * The files of a warehouse. Nothing is opened or created outside the warehouse and its allowed
 * locations, whatever links a path passes through.
 */
#ifndef PAIMON_STORAGE_STORAGE_H
#define PAIMON_STORAGE_STORAGE_H

#include "base/array.h"
#include "base/cursor.h"

typedef struct Storage Storage;
typedef struct InputFile InputFile;
typedef struct OutputFile OutputFile;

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
	StringArray paths;
	ArrayOf(FileSeries) series;
} StagedFiles;

/* The path that a location (an absolute path or a file: URI) names, or NULL if it is not local. */
extern char *location_local_path(const char *location);

/* Can the name be used as one component of a path? */
extern bool is_plain_file_name(const char *name);

extern Storage *storage_open(const char *warehouse, StringArray allowed_locations);

extern const char *storage_warehouse(const Storage *storage);

/* The one name that a path has without links, or NULL if nothing is there. */
extern char *storage_resolve(const Storage *storage, const Origin *origin);
extern bool storage_exists(const Storage *storage, const Origin *origin);

/* A text that changes when the file does. It costs no read. */
extern const char *storage_version(const Storage *storage, const Origin *origin);

/* In milliseconds since 1970. Returns false if nothing is there. */
extern bool storage_modified_at(const Storage *storage, const Origin *origin, int64 *millis);

/* Sorted. A missing folder is empty. */
extern StringArray storage_list(const Storage *storage, const Origin *folder);

/* With missing_ok, data is NULL if there is no such file. */
extern Bytes storage_read(const Storage *storage, const Origin *origin, bool missing_ok);

/* The file stays open until the current context is reset. */
extern InputFile *input_open(const Storage *storage, const Origin *origin);

/* The same, for a file that is damaged unless it has this size. */
extern InputFile *input_open_sized(const Storage *storage, const Origin *origin, int64 size);
extern int64 input_size(const InputFile *file);
extern const Origin *input_origin(const InputFile *file);

/* Shared by all readers of the file, so only for bytes that are used at once. */
extern Scratch *input_scratch(InputFile *file);

/* Reads into the scratch space. A range outside the file means that the file is damaged. */
extern Bytes input_read(InputFile *file, int64 offset, int64 size, Scratch *scratch);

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

/* Replaces a small file at once. */
extern void storage_replace(const Storage *storage, const Origin *origin, Bytes content);

/* Gives a file a second name, by which it outlives the first. */
extern void storage_duplicate(const Storage *storage, const Origin *from, const Origin *to,
							  StagedFiles *staged);

extern void storage_remove(const Storage *storage, const Origin *origin);

extern StagedFiles *staged_files_create(void);

extern void staged_files_add(StagedFiles *staged, const char *resolved_path);

/* Notes files that another process is about to create. */
extern void staged_files_expect(StagedFiles *staged, const Storage *storage, const Origin *prefix,
								const char *suffix);

/* Fails if one has gone, as it would if a job had taken it for an orphan. */
extern void staged_files_verify(const StagedFiles *staged, const char *table);

/* Removes the files. It raises no error, so that it can run during an abort. */
extern void staged_files_discard(StagedFiles *staged);

/* For passing to a parallel worker. */
extern void storage_serialize(const Storage *storage, StringInfo out);
extern Storage *storage_deserialize(Cursor *cursor);

#endif

/*
 * The files of a warehouse, in whichever store they lie. Nothing is opened or created outside the
 * warehouse and its allowed locations, whatever links a path passes through.
 */
#ifndef PAIMON_STORAGE_STORAGE_H
#define PAIMON_STORAGE_STORAGE_H

#include "base/cursor.h"
#include "base/map.h"
#include "storage/backend/paths.h"
#include "storage/backend/types.h"
#include "storage/http/http.h"
#include "storage/location.h"

typedef struct Storage Storage;

/* The files written for a change that is not published yet, so that an abort can remove them. */
typedef struct StagedFiles StagedFiles;

/* The path without links, if it exists and lies within one of the locations. Otherwise NULL. */
extern char *location_within(const char *path, StringArray locations);

/* Makes no request. */
extern Storage *storage_open(const StorageOptions *options);

extern const char *storage_warehouse(const Storage *storage);

/* The requests made through this storage so far. */
extern HttpUsage *storage_usage(const Storage *storage);

/*
 * A name for the place that is the same whatever link or foreign server leads to it. NULL if the
 * place is known to be absent; an object store is not asked.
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
 * Hints that start the request of a later call:
 *
 *   storage_prefetch()        for storage_read() or storage_exists()
 *   storage_prefetch_list()   for storage_list()
 *   storage_prefetch_input()  for input_open() or input_open_sized()
 *   storage_prefetch_part()   for input_open_part()
 *
 * The first such call takes the answer, which is therefore as old as the hint. An answer that no
 * call takes is freed with the current context. A store that is not slow ignores hints.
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

/* The storage must outlast the result. staged.c explains how these are used. */
extern StagedFiles *staged_files_create(const Storage *storage);

extern void staged_files_add(StagedFiles *staged, const char *resolved_path);

/*
 * Notes <prefix>0<suffix>, <prefix>1<suffix> and so on, which a worker is about to create. After
 * each, it may create one whose name also has the companion suffix, unless that is NULL.
 */
extern void staged_files_expect(StagedFiles *staged, const Origin *prefix, const char *suffix,
								const char *companion);

/* Fails if one has gone, as it would if a job had taken it for an orphan. */
extern void staged_files_verify(const StagedFiles *staged, const char *table);

/* Removes the files. It raises no error, so that it can run during an abort. */
extern void staged_files_discard(StagedFiles *staged);

/* Removes only those whose names, without their folders, are keys of the map. */
extern void staged_files_discard_named(const StagedFiles *staged, Map *names);

/* For passing to a parallel worker. The key source is left behind. */
extern void storage_serialize(const Storage *storage, StringInfo out);
extern Storage *storage_deserialize(Cursor *cursor);

#endif

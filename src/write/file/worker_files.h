/*
 * How a leader keeps track of the files that its parallel workers write.
 *
 * They are staged before a worker creates them, since it may die without saying what it has
 * written. So the leader chooses their names: each series of files gets a UUID of its own, by
 * number, for the worker's FileMaker. The leader expects each series, and adopts each file that a
 * worker reports.
 */
#ifndef PAIMON_WRITE_FILE_WORKER_FILES_H
#define PAIMON_WRITE_FILE_WORKER_FILES_H

#include "write/file/bucket_target.h"

extern const char *series_uuid(const char *uuid, uint32 number);

/* For the worker. "uuid" is that of the leader's FileMaker. */
extern FileMaker *series_maker_create(Table *table, const TableSchema *schema, const char *uuid,
									  uint32 number);

/* Of data files or blob files, by the suffix. */
extern void expect_series(FileMaker *leader, Bytes partition, int64 bucket, uint32 number,
						  const char *suffix);
extern void expect_changelog_series(FileMaker *leader, Bytes partition, int64 bucket,
									uint32 number);
extern void expect_index_series(FileMaker *leader, Bytes partition, int64 bucket, uint32 number);

/* Each reads the Avro encoding of one entry, and stages its file. */
extern const ManifestEntry *adopt_worker_file(FileMaker *leader, Cursor *output);
extern const IndexEntry *adopt_worker_index(FileMaker *leader, Cursor *output);

/* A count and so many entries, as the worker appends and the leader reads them. */
extern void report_worker_files(EntryArray entries, StringInfo output);
extern void adopt_worker_files(FileMaker *leader, Cursor *output, EntryArray *entries);

#endif

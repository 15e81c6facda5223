/*
 * Writes the file indexes of one data file (Java's DataFileIndexWriter).
 *
 * Java skips files and rows by these, so every stored row must go in, retractions too, in the order
 * of the file. An index that is left out whole does no harm.
 *
 * Several data files can be open at once, so little is kept in memory until one is finished. Even a
 * Bloom filter, whose size the table dictates, is only built then, from the hashes of its values.
 */
#ifndef PAIMON_WRITE_FILE_FILE_INDEX_WRITER_H
#define PAIMON_WRITE_FILE_FILE_INDEX_WRITER_H

#include "table/manifest/paths.h"
#include "vector/batch.h"

typedef struct FileIndexWriter FileIndexWriter;

/*
 * For a file with these fields. NULL if the table asks for no index on any of them. It takes a
 * share of the data file's memory limit, which counts once for so many open files.
 */
extern FileIndexWriter *file_index_writer_create(FileMaker *maker, FieldArray fields,
												 size_t memory_limit, int open_files);

/* There is a vector for each of the fields. */
extern void file_index_writer_append(FileIndexWriter *writer, const Vector *const *vectors,
									 const Selection *selection);

/*
 * Embeds the indexes in the entry, or names their extra file there, in the current context. The
 * data file must exist already: see expect_series().
 */
extern void file_index_writer_finish(FileIndexWriter *writer, ManifestEntry *entry);

#endif

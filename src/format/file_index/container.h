/*
 * The indexes of one data file (Java's FileIndexFormat).
 *
 * They lie in one container: a head, which gives the place of each index by its column's name and
 * its kind, and then the indexes. All numbers are big-endian. A small container is embedded in the
 * data file's manifest entry, and a larger one is an extra file beside the data file.
 */
#ifndef PAIMON_FORMAT_FILE_INDEX_CONTAINER_H
#define PAIMON_FORMAT_FILE_INDEX_CONTAINER_H

#include "storage/storage.h"
#include "vector/type.h"

#define FILE_INDEX_SUFFIX ".index"

/* Java has more kinds, which we neither write nor read. */
typedef enum FileIndexKind
{
	INDEX_BITMAP,
	INDEX_BLOOM_FILTER
} FileIndexKind;

#define FILE_INDEX_KIND_COUNT 2

/* As options and containers spell them. */
extern const char *const file_index_kind_names[FILE_INDEX_KIND_COUNT];

extern bool file_index_takes(FileIndexKind kind, const DataType *type);

/* Where the column's index of that kind lies. Its size is 0 if there is none. */
extern FileRange file_index_locate(InputFile *file, const char *column, FileIndexKind kind);

/* Where the last index ends. Readers ignore what follows it. */
extern int64 file_index_end(InputFile *file);

typedef struct FileIndexListing
{
	const char *column;
	FileIndexKind kind;
	int64 size;
} FileIndexListing;

typedef ArrayOf(FileIndexListing) FileIndexListingArray;

/* The head for indexes that follow it in this order. Those of one column are next to each other. */
extern Bytes file_index_head(FileIndexListingArray indexes);

#endif

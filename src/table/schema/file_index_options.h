/*
 * The file indexes that a table's options ask for (Java's FileIndexOptions).
 *
 * "file-index.<kind>.columns" lists columns, and keys of MAP columns in the form "column[key]".
 * "file-index.<kind>.<column>.<setting>" tunes one index, or those of all keys of a MAP.
 */
#ifndef PAIMON_TABLE_SCHEMA_FILE_INDEX_OPTIONS_H
#define PAIMON_TABLE_SCHEMA_FILE_INDEX_OPTIONS_H

#include "format/file_index/bitmap_writer.h"
#include "format/file_index/bloom_filter.h"
#include "format/file_index/container.h"
#include "table/schema/schema.h"

typedef struct WantedIndex
{
	FileIndexKind kind;
	const char *name; /* as it is listed */
	const Field *field;
	const char *map_key;  /* or NULL */
	const DataType *type; /* of the indexed values */
	BloomShape shape;
	BitmapLayout layout;
} WantedIndex;

/* The cause completes "option ... of Paimon table ...". */
typedef struct IndexOptionFault
{
	const char *key;
	const char *cause;
} IndexOptionFault;

typedef struct WantedIndexes
{
	ArrayOf(WantedIndex) indexes; /* by name */

	/* What Java would fail on. An index with such an option is not among the above. */
	ArrayOf(IndexOptionFault) faults;
} WantedIndexes;

/* Only those of the kinds that we write. */
extern WantedIndexes wanted_file_indexes(const TableSchema *schema);

/* On any column, and on this one. Neither looks for faults. */
extern bool asks_for_file_indexes(const TableSchema *schema);
extern bool asks_for_file_index(const TableSchema *schema, FileIndexKind kind, const Field *field);

#endif

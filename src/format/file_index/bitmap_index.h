/*
 * Paimon's bitmap index: for each value of a column, and for NULL, the rows that have it (Java's
 * BitmapFileIndexMeta and BitmapFileIndexMetaV2).
 *
 *   head       version, row count, key count, whether a row is NULL and, if so, the NULLs' place
 *   directory  the number of blocks, each one's first key and offset, and the size of them all
 *   blocks     each has its number of entries, and then the entries: a key and its place
 *   bitmaps    in Roaring's portable format, that of the NULLs first
 *
 * A place is an offset among the bitmaps, and a size. A negative offset stands for the single row
 * -1 - offset, which then has no bitmap.
 *
 * That is version 2, whose keys ascend. Version 1 has no directory, no blocks and no sizes. Its
 * entries follow the head in any order, which is also the order of their bitmaps.
 */
#ifndef PAIMON_FORMAT_FILE_INDEX_BITMAP_INDEX_H
#define PAIMON_FORMAT_FILE_INDEX_BITMAP_INDEX_H

#include "format/file_index/key.h"
#include "storage/storage.h"
#include "vector/bitmap.h"

/* Asks for the rows of some keys, or of all keys that pass a test, or for the NULLs. */
typedef struct BitmapQuery
{
	IndexKeyArray keys; /* it sorts them */
	bool (*accepts)(void *argument, Value key);
	void *argument;
	bool wants_nulls;
} BitmapQuery;

/*
 * Returns NULL if the index is of no help: it has too many keys to test each, or so many rows match
 * that reading the column costs less. So it does for an unknown version, and for an index that
 * does not have the data file's number of rows.
 */
extern Bitmap *bitmap_index_search(InputFile *file, FileRange place, const DataType *type,
								   int64 row_count, BitmapQuery query);

#endif

/*
 * Builds a bitmap index (bitmap_index.h), in bounded memory however many keys it has.
 *
 * Each batch is grouped by key, and each group goes to a sorter. When the data file is complete,
 * the groups come back in the order of their keys, so only one key's bitmap is in memory at a time.
 * Java stores the bitmaps in the order of its hash table, which no reader depends on.
 */
#ifndef PAIMON_FORMAT_FILE_INDEX_BITMAP_WRITER_H
#define PAIMON_FORMAT_FILE_INDEX_BITMAP_WRITER_H

#include "base/spill_buffer.h"
#include "vector/batch.h"

typedef struct BitmapLayout
{
	int version;
	int64 block_size;
} BitmapLayout;

typedef struct BitmapWriter BitmapWriter;

extern BitmapWriter *bitmap_writer_create(const DataType *type, BitmapLayout layout,
										  size_t memory_limit);
extern void bitmap_writer_append(BitmapWriter *writer, const Vector *values,
								 const Selection *selection);

/* Returns the size of the index, which is PG_INT64_MAX if it has more rows than it can number. */
extern int64 bitmap_writer_finish(BitmapWriter *writer);

/* Gives out the finished index, unless consume is NULL, and removes its temporary files. */
extern void bitmap_writer_drain(BitmapWriter *writer, BytesConsumer consume, void *argument);

#endif

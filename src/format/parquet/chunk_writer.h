/* Encodes one column of one row group in memory. */
#ifndef PAIMON_FORMAT_PARQUET_CHUNK_WRITER_H
#define PAIMON_FORMAT_PARQUET_CHUNK_WRITER_H

#include "format/parquet/levels.h"
#include "format/parquet/metadata.h"
#include "vector/stats_builder.h"

/* The settings and the working memory that the chunks of one file share. */
typedef struct PageBuffers
{
	int zstd_level;
	int page_size; /* before compression; dictionaries have the same limit */
	StringInfoData body;
	StringInfoData header;
	Scratch compressed;

	/* The values being added, without the NULLs. */
	union
	{
		int64 numbers[BATCH_ROWS];
		int128 wides[BATCH_ROWS];
		Bytes strings[BATCH_ROWS];
	};
} PageBuffers;

/* What the footer says about a chunk. Offsets count from the start of the file. */
typedef struct WrittenChunk
{
	ParquetChunk chunk;
	int64 data_offset;
	bool has_dictionary;
	bool has_page_bounds;
	PageIndex pages;
} WrittenChunk;

typedef struct ChunkWriter ChunkWriter;

/* The writer lives in the current context. */
extern ChunkWriter *chunk_writer_create(const DataType *type, Levels greatest,
										PageBuffers *buffers);
extern void chunk_writer_append(ChunkWriter *writer, const Vector *vector,
								const Selection *selection);

/* The same for a leaf of a nested column. The vector has a cell for each entry, and no NULLs. */
extern void chunk_writer_append_entries(ChunkWriter *writer, const Vector *vector,
										const Levels *levels, int count);

/* The size of the finished pages and a guess for the rest. */
extern size_t chunk_writer_size(const ChunkWriter *writer);

/*
 * Writes the pages, and adds the chunk's statistics to file_stats unless that is NULL. It is called
 * once more for each column that repeats this one. The result is allocated in the current context.
 */
extern WrittenChunk chunk_writer_finish(ChunkWriter *writer, OutputFile *file,
										StatsBuilder *file_stats);

#endif

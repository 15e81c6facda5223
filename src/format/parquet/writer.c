/*
 * Cuts rows into row groups. Each is encoded in memory, by a ChunkWriter for each leaf column, and
 * written when it is full.
 */
#include "format/parquet/writer.h"

#include "format/parquet/footer_writer.h"
#include "format/parquet/nested_writer.h"

#define MAX_PAGE_SIZE ((size_t) 1024 * 1024)
#define MIN_PAGE_SIZE ((size_t) 16 * 1024)

/* What the open pages and dictionaries of all columns may hold together, in plain bytes. */
#define OPEN_PAGES_SIZE ((size_t) 16 * 1024 * 1024)

struct ParquetWriter
{
	MemoryContext context;
	OutputFile *file;
	OutputColumnArray columns;
	OutputSchema schema;
	NestedWriter **nested; /* by column; NULL for a scalar one */
	size_t row_group_size;
	PageBuffers buffers;
	StatsBuilder *column_stats;
	WrittenRowGroupArray row_groups;

	MemoryContext group_context;
	ChunkWriter **chunks; /* by leaf; NULL between row groups */
	int64 group_rows;
};

ParquetWriter *
parquet_writer_open(OutputFile *file, OutputColumnArray columns, ParquetOptions options)
{
	ParquetWriter *writer = palloc0(sizeof(ParquetWriter));

	writer->context = CurrentMemoryContext;
	writer->file = file;
	writer->columns = columns;
	writer->schema = output_schema_create(columns);
	writer->row_group_size = options.row_group_size;
	writer->buffers.zstd_level = options.zstd_level;
	writer->buffers.page_size = (int) Max(
		Min(OPEN_PAGES_SIZE / options.open_files / writer->schema.leaves.count, MAX_PAGE_SIZE),
		MIN_PAGE_SIZE);
	initStringInfo(&writer->buffers.body);
	initStringInfo(&writer->buffers.header);
	scratch_init(&writer->buffers.compressed);
	writer->column_stats = palloc(columns.count * sizeof(StatsBuilder));
	writer->nested = palloc0(columns.count * sizeof(NestedWriter *));
	for (int i = 0; i < columns.count; i++)
	{
		stats_builder_init(&writer->column_stats[i], columns.items[i].type->layout);
		if (type_is_nested(columns.items[i].type))
			writer->nested[i] = nested_writer_create(writer->schema.columns.items[i]);
	}
	writer->group_context = context_create("Parquet row group");
	output_append(file, bytes_of_string(PARQUET_MAGIC));
	return writer;
}

static void
start_row_group(ParquetWriter *writer)
{
	MemoryContext caller = MemoryContextSwitchTo(writer->group_context);

	writer->chunks = palloc(writer->schema.leaves.count * sizeof(ChunkWriter *));
	for (int i = 0; i < writer->columns.count; i++)
	{
		const OutputField *column = writer->schema.columns.items[i];

		/* A primary-key table stores each key column twice. We encode it once. */
		int repeats = writer->columns.items[i].repeats;

		for (int leaf = column->first_leaf; leaf < column->end_leaf; leaf++)
		{
			const OutputField *field = writer->schema.leaves.items[leaf];

			writer->chunks[leaf] =
				repeats >= 0 ? writer->chunks[writer->schema.columns.items[repeats]->first_leaf]
							 : chunk_writer_create(field->type, field->levels, &writer->buffers);
		}
	}
	writer->group_rows = 0;
	MemoryContextSwitchTo(caller);
}

static void
finish_row_group(ParquetWriter *writer)
{
	MemoryContext caller = MemoryContextSwitchTo(writer->context);
	WrittenRowGroup group = {writer->group_rows,
							 palloc(writer->schema.leaves.count * sizeof(WrittenChunk))};

	for (int i = 0; i < writer->columns.count; i++)
	{
		const OutputField *column = writer->schema.columns.items[i];

		for (int leaf = column->first_leaf; leaf < column->end_leaf; leaf++)
			group.chunks[leaf] =
				chunk_writer_finish(writer->chunks[leaf], writer->file,
									writer->nested[i] == NULL ? &writer->column_stats[i] : NULL);
	}
	array_push(writer->row_groups, group);
	MemoryContextReset(writer->group_context);
	writer->chunks = NULL;
	MemoryContextSwitchTo(caller);
}

static size_t
open_row_group_size(const ParquetWriter *writer)
{
	size_t size = 0;

	for (int i = 0; writer->chunks != NULL && i < writer->schema.leaves.count; i++)
		size += chunk_writer_size(writer->chunks[i]);
	return size;
}

void
parquet_writer_append(ParquetWriter *writer, const Vector *const *vectors,
					  const Selection *selection)
{
	Assert(selection->count > 0);
	if (writer->chunks == NULL)
		start_row_group(writer);
	for (int i = 0; i < writer->columns.count; i++)
		if (writer->nested[i] != NULL)
			nested_writer_append(writer->nested[i], writer->chunks, vectors[i], selection);
		else if (writer->columns.items[i].repeats < 0)
			chunk_writer_append(writer->chunks[writer->schema.columns.items[i]->first_leaf],
								vectors[i], selection);
	writer->group_rows += selection->count;
	if (open_row_group_size(writer) >= writer->row_group_size)
		finish_row_group(writer);
}

int64
parquet_writer_size(const ParquetWriter *writer)
{
	return output_size(writer->file) + (int64) open_row_group_size(writer);
}

int64
parquet_writer_finish(ParquetWriter *writer)
{
	if (writer->chunks != NULL)
		finish_row_group(writer);
	parquet_write_footer(writer->file, &writer->schema, writer->row_groups);
	output_finish(writer->file);
	return output_size(writer->file);
}

ColumnStats
parquet_writer_stats(const ParquetWriter *writer, int column)
{
	return writer->nested[column] != NULL ? UNKNOWN_STATS
										  : stats_builder_finish(&writer->column_stats[column]);
}

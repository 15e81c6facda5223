/* Cuts rows into row groups. */
#include "format/parquet/writer.h"

#include "format/parquet/footer_writer.h"

#define MAX_PAGE_SIZE ((size_t) 1024 * 1024)
#define MIN_PAGE_SIZE ((size_t) 16 * 1024)

/* What the open pages and dictionaries of all columns may hold together, in plain bytes. */
#define OPEN_PAGES_SIZE ((size_t) 16 * 1024 * 1024)

struct ParquetWriter
{
	MemoryContext context;
	OutputFile *file;
	OutputColumnArray columns;
	size_t row_group_size;
	PageWorkshop workshop;
	Tally *tallies;
	WrittenRowGroupArray row_groups;

	MemoryContext group_context;
	ChunkWriter **chunks; /* NULL between row groups */
	int64 group_rows;
};

ParquetWriter *
parquet_writer_open(OutputFile *file, OutputColumnArray columns, ParquetOptions options)
{
	ParquetWriter *writer = palloc0(sizeof(ParquetWriter));

	writer->context = CurrentMemoryContext;
	writer->file = file;
	writer->columns = columns;
	writer->row_group_size = options.row_group_size;
	writer->workshop.zstd_level = options.zstd_level;
	writer->workshop.page_size = (int) Max(
		Min(OPEN_PAGES_SIZE / options.open_files / columns.count, MAX_PAGE_SIZE), MIN_PAGE_SIZE);
	initStringInfo(&writer->workshop.body);
	initStringInfo(&writer->workshop.header);
	scratch_init(&writer->workshop.compressed);
	writer->tallies = palloc(columns.count * sizeof(Tally));
	for (int i = 0; i < columns.count; i++)
		tally_init(&writer->tallies[i], columns.items[i].type->layout);
	writer->group_context = context_create("Parquet row group");
	output_append(file, bytes_of_string(PARQUET_MAGIC));
	return writer;
}

static void
start_row_group(ParquetWriter *writer)
{
	MemoryContext caller = MemoryContextSwitchTo(writer->group_context);

	writer->chunks = palloc(writer->columns.count * sizeof(ChunkWriter *));
	for (int i = 0; i < writer->columns.count; i++)
	{
		const OutputColumn *column = &writer->columns.items[i];

		writer->chunks[i] = column->repeats >= 0
								? writer->chunks[column->repeats]
								: chunk_writer_create(column->type, &writer->workshop);
	}
	writer->group_rows = 0;
	MemoryContextSwitchTo(caller);
}

static void
finish_row_group(ParquetWriter *writer)
{
	MemoryContext caller = MemoryContextSwitchTo(writer->context);
	WrittenRowGroup group = {writer->group_rows,
							 palloc(writer->columns.count * sizeof(WrittenChunk))};

	for (int i = 0; i < writer->columns.count; i++)
		group.chunks[i] = chunk_writer_finish(writer->chunks[i], writer->file, &writer->tallies[i]);
	array_push(writer->row_groups, group);
	MemoryContextReset(writer->group_context);
	writer->chunks = NULL;
	MemoryContextSwitchTo(caller);
}

static size_t
open_row_group_size(const ParquetWriter *writer)
{
	size_t size = 0;

	for (int i = 0; writer->chunks != NULL && i < writer->columns.count; i++)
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
		if (writer->columns.items[i].repeats < 0)
			chunk_writer_append(writer->chunks[i], vectors[i], selection);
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
	parquet_write_footer(writer->file, writer->columns, writer->row_groups);
	output_finish(writer->file);
	return output_size(writer->file);
}

ColumnStats
parquet_writer_stats(const ParquetWriter *writer, int column)
{
	return tally_stats(&writer->tallies[column]);
}

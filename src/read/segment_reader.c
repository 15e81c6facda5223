#include "read/segment_reader.h"

#include "base/settings.h"
#include "read/column/segment_columns.h"
#include "read/plan/index_probe.h"

#define MAX_BLOOM_PROBES 256

typedef struct SegmentReader
{
	BatchSource source;
	Batch batch;
	ScanCounters *counters;
	SegmentColumns columns;
	Filter *filter;
	IntegerArray filtered_columns;
	ColumnStats *stats;				/* by column */
	const ValueSet **wanted_values; /* by column; NULL unless they are few */
	const Bitmap *deleted;			/* positions; NULL if no row is deleted */
	const Bitmap *candidates;		/* the positions that file indexes leave; NULL for all */
	bool deletes_first;				/* slower, but a deleted row's value is never cast */

	int64 position; /* of the current batch */
	int64 end_row;
	int64 likely_end_row; /* where a LIMIT will stop it */
	int64 counted_until;  /* the end of the last row group that was counted */

	/* The positions up to which statistics have been consulted. Beyond them, they must be again. */
	int64 row_groups_allow_until;
	int64 pages_allow_until;
} SegmentReader;

static bool
has_candidates(const SegmentReader *reader, int64 position, int64 count)
{
	return reader->candidates == NULL ||
		   bitmap_count_range(reader->candidates, position, count) > 0;
}

/* Can a row from the position up to *end match? It lowers *end to where the statistics end. */
static bool
stretch_may_match(SegmentReader *reader, int64 position, Granularity granularity, int64 *end)
{
	array_each(column, reader->filtered_columns)
	{
		ColumnReader *source = reader->columns.columns[column];
		int64 described_until =
			source->describe(source, position, granularity, &reader->stats[column]);

		*end = Min(*end, described_until);
	}
	return has_candidates(reader, position, *end - position) &&
		   filter_may_match(reader->filter, reader->stats);
}

static bool
bloom_filters_allow(const SegmentReader *reader)
{
	array_each(column, reader->filtered_columns)
	{
		ColumnReader *source = reader->columns.columns[column];
		const ValueSet *values = reader->wanted_values[column];

		if (values != NULL && source->may_contain != NULL &&
			!source->may_contain(source, reader->position, values))
			return false;
	}
	return true;
}

/*
 * Tells files on an object store which rows of this row group will be read, so that they can fetch.
 */
static void
announce_rows(SegmentReader *reader)
{
	MemoryContext context = context_create("Paimon rows ahead");
	MemoryContext caller = MemoryContextSwitchTo(context);
	RowRangeArray rows = {0};
	int64 limit = Min(reader->row_groups_allow_until, reader->likely_end_row);

	for (int64 position = reader->position, end; position < limit; position = end)
	{
		CHECK_FOR_INTERRUPTS();
		end = limit;
		if (settings.row_group_pruning && settings.page_pruning &&
			!stretch_may_match(reader, position, BY_PAGE, &end))
			continue;
		if (rows.count > 0 && array_last(rows).end == position)
			array_last(rows).end = end;
		else
			array_push(rows, (RowRange){position, end});
	}
	if (rows.count > 0)
		array_each(file, reader->columns.fetching_files)
			file->expect_rows(file, rows);
	MemoryContextSwitchTo(caller);
	MemoryContextDelete(context);
}

static void
enter_row_group(SegmentReader *reader)
{
	FileReader *file = reader->columns.first_file;
	int64 group_end = file->row_group_end(file, reader->position);
	int64 end = Min(group_end, reader->end_row);
	bool may_match = !settings.row_group_pruning ||
					 (stretch_may_match(reader, reader->position, BY_ROW_GROUP, &end) &&
					  bloom_filters_allow(reader));

	if (group_end > reader->counted_until)
	{
		reader->counters->row_groups_read += may_match;
		reader->counters->row_groups_skipped += !may_match;
		reader->counted_until = group_end;
	}
	reader->row_groups_allow_until = end;
	if (!may_match)
		reader->position = end;
	else if (reader->columns.fetching_files.count > 0)
		announce_rows(reader);
}

static void
enter_pages(SegmentReader *reader)
{
	int64 end = reader->row_groups_allow_until;

	if (settings.page_pruning && !stretch_may_match(reader, reader->position, BY_PAGE, &end))
	{
		reader->counters->rows_in_skipped_pages += end - reader->position;
		reader->position = end;
	}
	reader->pages_allow_until = end;
}

/* A batch ends where any column's page does, so that no value need be copied. */
static void
start_batch(SegmentReader *reader)
{
	Batch *batch = &reader->batch;
	int64 count = Min(reader->pages_allow_until - reader->position, BATCH_ROWS);

	for (int i = 0; i < batch->column_count; i++)
	{
		int64 span = reader->columns.columns[i]->span(reader->columns.columns[i], reader->position);

		Assert(span > 0);
		count = Min(count, span);
	}
	batch_reset(batch, (int) count);
	reader->counters->rows_examined += count;
	if (!has_candidates(reader, reader->position, count) ||
		(reader->deleted != NULL &&
		 bitmap_count_range(reader->deleted, reader->position, count) == count))
		batch->selection.count = 0;
	if (!reader->deletes_first)
		filter_apply(reader->filter, batch);
	if (reader->deleted != NULL && batch->selection.count > 0)
		bitmap_deselect(reader->deleted, reader->position, &batch->selection);
	if (reader->deletes_first)
		filter_apply(reader->filter, batch);
}

static Batch *
next_batch(BatchSource *source)
{
	SegmentReader *reader = container_of(source, SegmentReader, source);

	for (;;)
	{
		CHECK_FOR_INTERRUPTS();
		reader->position += reader->batch.row_count;
		reader->batch.row_count = 0;
		if (reader->position >= reader->end_row)
			return NULL;
		if (reader->position >= reader->row_groups_allow_until)
			enter_row_group(reader);
		else if (reader->position >= reader->pages_allow_until)
			enter_pages(reader);
		else
		{
			start_batch(reader);
			if (reader->batch.selection.count > 0)
				return &reader->batch;
		}
	}
}

static void
load_column(Batch *batch, int column, Vector *out)
{
	const SegmentReader *reader = container_of(batch, SegmentReader, batch);
	ColumnReader *source = reader->columns.columns[column];

	source->read(source, reader->position, batch->row_count, &batch->selection, out);
	if (out->faults != NULL && !batch->defers_faults)
		out->faults->raise(out->faults);
}

/* The file's deletion vector, and the rows that the current transaction has deleted. */
static const Bitmap *
read_deleted_positions(const TableView *view, const Segment *segment)
{
	int64 row_count = segment->anchor->file.row_count;
	Bitmap *deleted = NULL;

	if (segment->deletion_vector.index != NULL)
		deleted =
			deletion_vector_read(view->table, view->schema, segment->deletion_vector, row_count);
	if (view->deleted != NULL && segment->first_address != NO_ADDRESS)
	{
		if (deleted == NULL)
			deleted = bitmap_create();
		bitmap_add_slice(deleted, view->deleted, segment->first_address, row_count);
	}
	return deleted;
}

static Batch *
yield_nothing(BatchSource *source)
{
	return NULL;
}

BatchSource *
no_batches(void)
{
	static BatchSource source = {yield_nothing};

	return &source;
}

BatchSource *
segment_reader_open(const ScanSpec *spec, const Segment *segment, FieldArray columns,
					Filter *filter, int64 first_row, int64 end_row)
{
	SegmentReader *reader = palloc0(sizeof(SegmentReader));

	reader->candidates = rows_by_file_index(spec, segment, columns, filter);
	if (!has_candidates(reader, 0, segment->anchor->file.row_count))
	{
		if (first_row == 0)
			count_skipped_by_index(spec, segment);
		return no_batches();
	}
	reader->source.next = next_batch;
	batch_init(&reader->batch, columns.count, load_column);
	reader->counters = spec->counters;
	reader->columns = segment_columns_open(spec, segment, columns);
	reader->filter = filter;
	reader->filtered_columns = filter_columns(filter);
	reader->stats = palloc(columns.count * sizeof(ColumnStats));
	reader->wanted_values = palloc0(columns.count * sizeof(ValueSet *));
	array_each(column, reader->filtered_columns)
	{
		const ValueSet *values =
			settings.bloom_filters
				? filter_possible_values(filter, (int) column, columns.items[column]->type.layout)
				: NULL;

		if (values != NULL && values->values.count <= MAX_BLOOM_PROBES)
			reader->wanted_values[column] = values;
	}
	reader->deleted = read_deleted_positions(spec->view, segment);

	/* A file of another schema may need casts, which can fail. */
	array_each(entry, segment->files)
		reader->deletes_first |= entry->file.schema_id != spec->view->schema->id;
	reader->position = first_row;
	reader->end_row = reader->likely_end_row = end_row;
	if (spec->row_limit > 0 && spec->filter->children.count == 0 && reader->deleted == NULL &&
		!schema_has_primary_key(spec->view->schema))
		reader->likely_end_row = first_row + spec->row_limit;

	/* A file or row group that is read in pieces is counted by the piece in which it begins. */
	if (first_row == 0)
		spec->counters->files_read += reader->columns.file_count;
	else
		reader->counted_until =
			reader->columns.first_file->row_group_end(reader->columns.first_file, first_row - 1);

	/* So that the first pages of several files are on their way together. */
	if (reader->columns.fetching_files.count > 0 && first_row < end_row)
		enter_row_group(reader);
	return &reader->source;
}

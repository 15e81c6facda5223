#include "read/column/blob_column.h"

#include "format/blob/collection.h"
#include "format/blob/reader.h"
#include "read/column/derived_column.h"
#include "table/manifest/file_columns.h"

typedef struct BlobSource
{
	const ManifestEntry *entry;
	int64 first_position;
	BlobFile *file; /* NULL until it is needed */
} BlobSource;

typedef struct BlobColumn
{
	ColumnReader reader;
	const ScanSpec *spec;
	const DataType *type;
	MemoryContext context;
	int64 row_count;
	ArrayOf(BlobSource *) sources; /* the newest first */
	BlobBatch batch;
} BlobColumn;

static const BlobFile *
open_source(const BlobColumn *column, BlobSource *source)
{
	const TableView *view = column->spec->view;

	if (source->file == NULL)
	{
		MemoryContext caller = MemoryContextSwitchTo(column->context);

		source->file =
			blob_open(input_open_sized(view->table->catalog.storage,
									   data_file_origin(view->table, view->schema, source->entry),
									   source->entry->file.size),
					  source->entry->file.row_count);
		column->spec->counters->files_read++;
		MemoryContextSwitchTo(caller);
	}
	return source->file;
}

/* As blob_size(). A file that does not reach the row counts as having a placeholder. */
static int64
size_in_source(const BlobColumn *column, BlobSource *source, int64 position)
{
	int64 row = position - source->first_position;

	return row >= 0 && row < source->entry->file.row_count
			   ? blob_size(open_source(column, source), row)
			   : BLOB_PLACEHOLDER;
}

/*
 * The file that has the row's blob, or NULL if the value is NULL. An update writes placeholders for
 * the rows that it leaves alone, and those are looked for in older files.
 */
static const BlobSource *
find_blob(const BlobColumn *column, int64 position, int64 *size)
{
	*size = 0;
	array_each(source, column->sources)
	{
		int64 found = size_in_source(column, source, position);

		if (found == BLOB_PLACEHOLDER)
			continue;
		*size = Max(found, 0);
		return found == BLOB_NULL ? NULL : source;
	}
	return NULL;
}

BlobPlace
blob_column_locate(ColumnReader *reader, int64 position)
{
	int64 size;
	const BlobSource *source = find_blob(container_of(reader, BlobColumn, reader), position, &size);

	return source != NULL ? (BlobPlace){source->file, position - source->first_position}
						  : (BlobPlace){0};
}

bool
blob_column_settles(ColumnReader *reader, int64 position)
{
	const BlobColumn *column = container_of(reader, BlobColumn, reader);

	array_each(source, column->sources)
		if (size_in_source(column, source, position) != BLOB_PLACEHOLDER)
			return true;
	return false;
}

static int64
span_blobs(ColumnReader *reader, int64 position)
{
	const BlobColumn *column = container_of(reader, BlobColumn, reader);
	int64 count = 0;

	for (int64 total = 0, size;
		 total < BLOB_BATCH_BYTES && count < Min(BATCH_ROWS, column->row_count - position);
		 total += size)
		find_blob(column, position + count++, &size);
	return count;
}

void
blob_batch_read(BlobBatch *batch, BlobFetcher fetch, ColumnReader *reader, int64 position,
				int count, const Selection *selection, Vector *out)
{
	MemoryContext caller;

	MemoryContextReset(batch->context);
	caller = MemoryContextSwitchTo(batch->context);
	for (int row = 0; row < count; row++)
		space_store(&batch->space, LAYOUT_BYTES, row, NULL_VALUE);
	for (int i = 0; i < selection->count; i++)
		space_store(&batch->space, LAYOUT_BYTES, selection->rows[i],
					fetch(reader, position + selection->rows[i]));
	MemoryContextSwitchTo(caller);
	*out = space_vector(&batch->space, LAYOUT_BYTES, count);
}

static Value
fetch_row(ColumnReader *reader, int64 position)
{
	const BlobColumn *column = container_of(reader, BlobColumn, reader);
	int64 size;
	const BlobSource *source = find_blob(column, position, &size);

	if (source == NULL)
		return NULL_VALUE;
	return (Value){.bytes =
					   blob_read(source->file, position - source->first_position, column->type)};
}

static void
read_blobs(ColumnReader *reader, int64 position, int count, const Selection *selection, Vector *out)
{
	BlobColumn *column = container_of(reader, BlobColumn, reader);

	blob_batch_read(&column->batch, fetch_row, reader, position, count, selection, out);
}

void
require_stored_blobs(const TableSchema *schema, const Field *field)
{
	const char *option = blob_reference_option(schema, field);

	if (field->type.kind != TYPE_BLOB && !type_is_blob_collection(&field->type))
		fail_unsupported("read", schema->origin->table, "the %s of BLOB in column \"%s\"",
						 field->type.name, field->name);
	if (option == NULL && option_names_field(schema, OPTION_VIDEO_FRAME_FIELD, field))
		option = option_key(schema, OPTION_VIDEO_FRAME_FIELD);
	if (option != NULL)
		fail_unsupported("read", schema->origin->table, "its option \"%s\" for column \"%s\"",
						 option, field->name);
}

ColumnReader *
blob_column_open(const ScanSpec *spec, const Segment *segment, const Field *field)
{
	BlobColumn *column = palloc0(sizeof(BlobColumn));

	require_stored_blobs(spec->view->schema, field);
	column->reader = (ColumnReader){span_blobs, read_blobs, describe_as_unknown};
	column->spec = spec;
	column->type = &field->type;
	column->context = CurrentMemoryContext;
	column->batch.context = context_create("Paimon blobs");
	column->row_count = segment->anchor->file.row_count;
	array_each(entry, segment->files)
	{
		if (file_is_blob(&entry->file) && file_field(spec->view->table, entry, field->id) != NULL)
		{
			BlobSource *source = palloc(sizeof(BlobSource));

			*source = (BlobSource){
				entry, entry->file.first_row_id - segment->anchor->file.first_row_id, NULL};
			array_push(column->sources, source);
		}
	}
	return &column->reader;
}

#include "write/file/blob_files.h"

#include "format/blob/writer.h"
#include "table/schema/options.h"

struct BlobFiles
{
	FileMaker *maker;
	const BucketTarget *target;
	const Field *field;
	int64 target_size;
	MemoryContext file_context;
	ManifestEntry *entry; /* NULL between files */
	BlobWriter *writer;
	EntryArray finished;
};

BlobFiles *
blob_files_create(FileMaker *maker, const BucketTarget *target, const Field *field)
{
	BlobFiles *files = palloc(sizeof(BlobFiles));
	int64 size = option_is_set(maker->schema, OPTION_BLOB_TARGET_FILE_SIZE)
					 ? option_size(maker->schema, OPTION_BLOB_TARGET_FILE_SIZE)
					 : data_file_target_size(maker->schema);

	*files = (BlobFiles){maker, target, field, size};
	return files;
}

static void
start_file(BlobFiles *files)
{
	FileMaker *maker = files->maker;
	MemoryContext caller;

	files->entry = bucket_entry_create(maker, files->target, BLOB_FILE_SUFFIX);
	files->entry->file.value_stats_columns = (StringArray) EMPTY_ARRAY;
	array_push(files->entry->file.write_columns, files->field->name);
	files->file_context = context_create("Paimon blob file");
	caller = MemoryContextSwitchTo(files->file_context);
	files->writer = blob_writer_open(
		file_maker_open(maker, data_file_origin(maker->table, maker->schema, files->entry)));
	MemoryContextSwitchTo(caller);
}

static void
finish_file(BlobFiles *files)
{
	files->entry->file.size = blob_writer_finish(files->writer);
	files->entry->file.creation_time = table_wall_clock_millis(files->maker->table);
	array_push(files->finished, files->entry);
	MemoryContextDelete(files->file_context);
	files->entry = NULL;
}

static BlobWriter *
begin_row(BlobFiles *files)
{
	CHECK_FOR_INTERRUPTS();
	if (files->entry == NULL)
		start_file(files);
	return files->writer;
}

static void
end_row(BlobFiles *files)
{
	files->entry->file.row_count++;
	if (output_size(files->writer->file) >= files->target_size)
		finish_file(files);
}

void
blob_files_put(BlobFiles *files, Value blob)
{
	blob_writer_append(begin_row(files), blob);
	end_row(files);
}

void
blob_files_skip(BlobFiles *files)
{
	blob_writer_skip(begin_row(files));
	end_row(files);
}

void
blob_files_append(BlobFiles *files, Batch *batch, const Selection *selection)
{
	const Vector *blobs = batch_column(batch, files->field->position);

	for (int i = 0; i < selection->count; i++)
		blob_files_put(files, vector_value(blobs, selection->rows[i]));
}

void
blob_files_copy(BlobFiles *files, BlobPlace place, BlobWindow *window)
{
	blob_writer_copy(begin_row(files), place, window);
	end_row(files);
}

void
blob_files_finish(BlobFiles *files, EntryArray *entries)
{
	if (files->entry != NULL)
		finish_file(files);
	array_push_all(*entries, files->finished);
	files->finished.count = 0;
}

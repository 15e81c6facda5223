#include "write/file/data_writer.h"

#include "base/progress.h"
#include "format/parquet/writer.h"
#include "table/schema/file_index_options.h"
#include "table/schema/options.h"
#include "table/value/binary_row.h"
#include "write/file/blob_files.h"
#include "write/file/file_index_writer.h"
#include "write/file/stats_mode.h"

/* SpecialFields. */
#define KEY_FIELD_ID_BASE (PG_INT32_MAX / 2)

/* A smaller row group costs every later reader more than its memory is worth here. */
#define MIN_ROW_GROUP_MEMORY (INT64CONST(32) * 1024 * 1024)

struct DataWriter
{
	MemoryContext context;
	FileMaker *maker;
	const TableSchema *schema;
	BucketTarget target;
	int64 target_size;
	int64 target_rows;
	ParquetOptions options;
	EntryArray finished;

	/* The columns of a file, and the record column of each. */
	FieldArray stored_fields; /* all but the blobs */
	int first_field;		  /* the column at which they begin */
	bool stores_row_ids;	  /* and sequence numbers, after them */
	ArrayOf(BlobFiles *) blobs;
	OutputColumnArray columns;
	IntegerArray sources;
	const Vector **vectors;

	MemoryContext file_context;
	ManifestEntry *entry; /* NULL between files */
	ParquetWriter *parquet;
	FileIndexWriter *indexes; /* or NULL */
	StringInfoData last_key;
	Value *key;
};

FieldArray
record_columns(const TableSchema *schema)
{
	FieldArray columns = fields_copy(schema->fields);

	if (schema_has_primary_key(schema))
	{
		array_push(columns, &sequence_number_field);
		array_push(columns, &value_kind_field);
	}
	return columns;
}

static bool
compaction_stores_row_ids(const TableSchema *schema)
{
	return schema->row_tracking && !schema->data_evolution;
}

FieldArray
compaction_columns(const TableSchema *schema)
{
	FieldArray columns = record_columns(schema);

	if (compaction_stores_row_ids(schema))
	{
		array_push(columns, &row_id_field);
		array_push(columns, &sequence_number_field);
	}
	return columns;
}

static void
add_column(DataWriter *writer, const char *name, int field_id, const DataType *type, int source)
{
	int repeats = writer->sources.count - 1;

	while (repeats >= 0 && writer->sources.items[repeats] != source)
		repeats--;
	array_push(writer->columns, (OutputColumn){name, field_id, type, repeats});
	array_push(writer->sources, source);
}

static void
choose_columns(DataWriter *writer)
{
	const TableSchema *schema = writer->schema;

	if (schema_has_primary_key(schema))
	{
		if (!option_boolean(schema, OPTION_DATA_FILE_THIN_MODE))
			array_each(key, schema->sort_keys)
				add_column(writer, psprintf("_KEY_%s", key->name), KEY_FIELD_ID_BASE + key->id,
						   &key->type, key->position);
		add_column(writer, sequence_number_field.name, sequence_number_field.id,
				   &sequence_number_field.type, schema->fields.count);
		add_column(writer, value_kind_field.name, value_kind_field.id, &value_kind_field.type,
				   schema->fields.count + 1);
	}
	writer->first_field = writer->columns.count;
	array_each(field, schema->fields)
	{
		if (writer->target.only_fields.count > 0 &&
			fields_find(writer->target.only_fields, field->id) < 0)
			continue;
		if (field->type.kind == TYPE_BLOB)
		{
			if (!writer->target.is_compaction)
				array_push(writer->blobs, blob_files_create(writer->maker, &writer->target, field));
			continue;
		}
		array_push(writer->stored_fields, field);
		add_column(writer, field->name, field->id, &field->type, field->position);
	}
	if (writer->stores_row_ids)
	{
		/* An updated row's sequence number is NULL. */
		DataType *nullable = palloc(sizeof(DataType));

		*nullable = sequence_number_field.type;
		nullable->nullable = true;
		add_column(writer, row_id_field.name, row_id_field.id, &row_id_field.type,
				   schema->fields.count);
		add_column(writer, sequence_number_field.name, sequence_number_field.id, nullable,
				   schema->fields.count + 1);
	}
	writer->vectors = palloc(writer->columns.count * sizeof(Vector *));
}

DataWriter *
data_writer_create(FileMaker *maker, BucketTarget target)
{
	DataWriter *writer = palloc0(sizeof(DataWriter));
	const TableSchema *schema = maker->schema;
	int64 row_group_size = option_size(schema, option_is_set(schema, OPTION_FILE_BLOCK_SIZE)
												   ? OPTION_FILE_BLOCK_SIZE
												   : OPTION_PARQUET_BLOCK_SIZE);

	writer->context = CurrentMemoryContext;
	writer->maker = maker;
	writer->schema = schema;
	writer->target = target;
	writer->target_size = target.is_one_file || (target.is_compaction && schema->data_evolution)
							  ? PG_INT64_MAX
							  : data_file_target_size(schema);
	writer->target_rows = target.is_one_file || target.is_compaction
							  ? PG_INT64_MAX
							  : Max(option_integer(schema, OPTION_TARGET_FILE_ROW_NUM), 1);
	writer->stores_row_ids =
		(target.is_compaction || target.has_row_ids) && compaction_stores_row_ids(schema);
	writer->options.zstd_level = (int) option_integer(schema, OPTION_FILE_COMPRESSION_ZSTD_LEVEL);
	writer->options.open_files = 1 + target.other_writers;
	writer->options.row_group_size =
		Min(row_group_size,
			Max((int64) target.memory_limit, MIN_ROW_GROUP_MEMORY) / writer->options.open_files);
	choose_columns(writer);
	initStringInfo(&writer->last_key);
	writer->key = palloc(schema->sort_keys.count * sizeof(Value));
	return writer;
}

/* Nobody searches a changelog (Java's KeyValueFileWriterFactory). */
static bool
writes_file_indexes(const DataWriter *writer)
{
	const char *prefix = writer->target.name_prefix;

	return asks_for_file_indexes(writer->schema) &&
		   (strcmp(prefix, option_string(writer->schema, OPTION_CHANGELOG_FILE_PREFIX)) != 0 ||
			strcmp(prefix, data_file_prefix(writer->schema)) == 0);
}

static void
start_file(DataWriter *writer)
{
	FileMaker *maker = writer->maker;
	ManifestEntry *entry = bucket_entry_create(maker, &writer->target, DATA_FILE_SUFFIX);

	if (writer->stored_fields.count < writer->schema->fields.count || writer->stores_row_ids)
		array_each(column, writer->columns)
			array_push(entry->file.write_columns, column.name);
	writer->entry = entry;

	writer->file_context = context_create("Paimon data file");
	MemoryContextSwitchTo(writer->file_context);
	writer->parquet = parquet_writer_open(
		file_maker_open(maker, data_file_origin(maker->table, writer->schema, entry)),
		writer->columns, writer->options);
	if (writes_file_indexes(writer))
		writer->indexes = file_index_writer_create(
			maker, writer->stored_fields, writer->target.memory_limit, writer->options.open_files);
	MemoryContextSwitchTo(writer->context);
}

static void
finish_file(DataWriter *writer)
{
	const TableSchema *schema = writer->schema;
	int first_field = writer->first_field;
	ColumnStats *stats =
		MemoryContextAlloc(writer->file_context, schema->fields.count * sizeof(ColumnStats));
	DataFile *file = &writer->entry->file;

	MemoryContextSwitchTo(writer->file_context);
	file->size = parquet_writer_finish(writer->parquet);
	MemoryContextSwitchTo(writer->context);

	if (writer->indexes != NULL)
		file_index_writer_finish(writer->indexes, writer->entry);
	file->creation_time = table_wall_clock_millis(writer->maker->table);
	for (int i = 0; i < writer->stored_fields.count; i++)
		stats[writer->stored_fields.items[i]->position] =
			parquet_writer_stats(writer->parquet, first_field + i);
	record_file_stats(schema, writer->stored_fields, stats, file);
	if (schema_has_primary_key(schema))
	{
		ColumnStats sequences = parquet_writer_stats(writer->parquet, first_field - 2);

		file->min_sequence = sequences.min.integer;
		file->max_sequence = sequences.max.integer;
		file->max_key = bytes_copy(bytes_of_buffer(&writer->last_key));
	}
	else
	{
		file->min_sequence = writer->target.first_sequence;
		writer->target.first_sequence += file->row_count;
		file->max_sequence = writer->target.first_sequence - 1;
	}
	array_push(writer->finished, writer->entry);
	array_each(blobs, writer->blobs)
		blob_files_finish(blobs, &writer->finished);
	MemoryContextDelete(writer->file_context);
	writer->entry = NULL;
}

static Bytes
encode_key(DataWriter *writer, Batch *batch, int row)
{
	FieldArray keys = writer->schema->sort_keys;

	for (int i = 0; i < keys.count; i++)
		writer->key[i] = vector_value(batch_column(batch, keys.items[i]->position), row);
	binary_row_encode(&writer->last_key, keys, writer->key);
	return bytes_of_buffer(&writer->last_key);
}

static void
note_keys(DataWriter *writer, Batch *batch, const Selection *selection)
{
	const Vector *kinds = batch_column(batch, writer->schema->fields.count + 1);
	DataFile *file = &writer->entry->file;
	int retractions = 0;

	if (file->row_count == 0)
		file->min_key = bytes_copy(encode_key(writer, batch, selection->rows[0]));
	encode_key(writer, batch, selection->rows[selection->count - 1]);
	for (int i = 0; i < selection->count; i++)
		retractions += is_retraction(vector_integer(kinds, selection->rows[i]));
	file->retraction_count += retractions;
}

/* Old files can hold NULLs in a column that has been made NOT NULL since. */
static void
require_values(const DataWriter *writer, int column, const Selection *selection)
{
	const OutputColumn *output = &writer->columns.items[column];
	const Vector *vector = writer->vectors[column];

	for (int i = 0; !output->type->nullable && vector->nulls != NULL && i < selection->count; i++)
		if (vector->nulls[selection->rows[i]])
			ereport(
				ERROR, errcode(ERRCODE_NOT_NULL_VIOLATION),
				errmsg(
					"null value in column \"%s\" of Paimon table \"%s\" violates not-null constraint",
					output->name, writer->maker->table->name));
}

static void
append_to_file(DataWriter *writer, Batch *batch, const Selection *selection)
{
	if (writer->entry == NULL)
		start_file(writer);
	if (schema_has_primary_key(writer->schema))
		note_keys(writer, batch, selection);
	parquet_writer_append(writer->parquet, writer->vectors, selection);
	if (writer->indexes != NULL)
		file_index_writer_append(writer->indexes, writer->vectors + writer->first_field, selection);
	array_each(blobs, writer->blobs)
		blob_files_append(blobs, batch, selection);
	writer->entry->file.row_count += selection->count;
	if (parquet_writer_size(writer->parquet) >= writer->target_size ||
		writer->entry->file.row_count >= writer->target_rows)
		finish_file(writer);
}

static int64
rows_left_in_file(const DataWriter *writer)
{
	return writer->target_rows - (writer->entry != NULL ? writer->entry->file.row_count : 0);
}

void
data_writer_append(DataWriter *writer, Batch *batch, const Selection *selection)
{
	MemoryContext caller;
	Selection part;

	for (int i = 0; i < writer->columns.count; i++)
	{
		writer->vectors[i] = batch_column(batch, (int) writer->sources.items[i]);
		require_values(writer, i, selection);
	}
	caller = MemoryContextSwitchTo(writer->context);
	for (int done = 0; done < selection->count; done += part.count)
	{
		part.count = (int) Min(selection->count - done, rows_left_in_file(writer));
		memcpy(part.rows, selection->rows + done, part.count * sizeof(RowNumber));
		append_to_file(writer, batch, &part);
	}
	MemoryContextSwitchTo(caller);
	progress_advance(selection->count);
}

void
data_writer_append_buffer(DataWriter *writer, RowBuffer *rows)
{
	Batch *batch = row_buffer_take(rows);

	data_writer_append(writer, batch, &batch->selection);
}

void
data_writer_drain(DataWriter *writer, BatchSource *records)
{
	for (Batch *batch; (batch = records->next(records)) != NULL;)
		data_writer_append(writer, batch, &batch->selection);
}

EntryArray
data_writer_finish(DataWriter *writer)
{
	MemoryContext caller = MemoryContextSwitchTo(writer->context);

	if (writer->entry != NULL)
		finish_file(writer);
	MemoryContextSwitchTo(caller);
	return writer->finished;
}

/* Drives a FileReader as a scan does, and holds it to the promises of format/reader.h. */
#include "fuzz.h"

#include "table/schema/schema.h"

#define MAX_BATCHES 12

typedef struct Column
{
	const char *name;
	DataType type;
} Column;

static ArrayOf(Column) columns;

static void
load_columns(void)
{
	MemoryContext caller = MemoryContextSwitchTo(TopMemoryContext);
	static json_t *document;
	const char *name;
	json_t *type;

	document = json_load_file(FUZZ_FOLDER "/columns.json", 0, NULL);
	require(document != NULL);
	json_object_foreach(document, name, type)
		array_push(columns, (Column){name, schema_parse_type(type, &fuzzed_origin)});
	MemoryContextSwitchTo(caller);
}

static void
consult_statistics(ColumnReader *reader, const DataType *type, int64 position)
{
	for (Granularity granularity = BY_ROW_GROUP; granularity <= BY_PAGE; granularity++)
	{
		ColumnStats stats;

		require(reader->describe(reader, position, granularity, &stats) > position);
		require(stats.null_count >= UNKNOWN_COUNT);
		inspect_value(type, stats.min);
		inspect_value(type, stats.max);
	}
	if (reader->may_contain != NULL)
	{
		ValueSet *values = value_set_create(type->layout);
		Bytes text =
			bytes_of_string("long enough for every step of a Bloom filter's hash: 32+8+4+1");

		value_set_add(values, type->layout == LAYOUT_BYTES ? &(Value){.bytes = text} : &(Value){0});
		reader->may_contain(reader, position, values);
	}
}

static void
read_batch(ColumnReader *reader, const DataType *type, int64 position, int count, int stride)
{
	Selection selection;
	Vector vector;
	const uint8 *text_end = NULL;

	selection.count = 0;
	for (int row = 0; row < count; row += stride)
		selection.rows[selection.count++] = (RowNumber) row;
	reader->read(reader, position, count, &selection, &vector);
	require(vector.layout == type->layout);
	for (int i = 0; i < selection.count; i++)
	{
		int row = selection.rows[i];
		Value value = vector_value(&vector, row);

		require(vector.codes == NULL || vector.codes[row] < vector.dictionary_size);
		inspect_value(type, value);
		if (type->layout == LAYOUT_BYTES && vector.strings_are_in_order && !value.is_null)
		{
			require(value.bytes.data >= text_end);
			text_end = value.bytes.data + value.bytes.size;
		}
	}
}

static void
read_column(FileReader *file, ColumnReader *reader, const DataType *type, bool with_gaps)
{
	int64 position = with_gaps;

	for (int batch = 0; batch < MAX_BATCHES && position < file->row_count; batch++)
	{
		int64 span;
		int count;

		require(file->row_group_end(file, position) > position);
		if (with_gaps && batch % 2 == 0)
			consult_statistics(reader, type, position);
		span = reader->span(reader, position);
		require(span > 0);
		count = (int) Min(Min(span, file->row_count - position), with_gaps ? 3 : BATCH_ROWS);
		read_batch(reader, type, position, count, with_gaps ? 2 : 1);
		position += count;
		if (with_gaps)
			position += (file->row_count - position) * (int128) 3 / 5;
	}
}

void
read_data_file(FileReader *file)
{
	if (columns.count == 0)
		load_columns();
	require(file->row_count >= 0);
	for (int with_gaps = 1; with_gaps >= 0; with_gaps--)
		for (const Column *column = columns.items; column <= &array_last(columns); column++)
		{
			ColumnReader *reader = file->open_column(file, column->name, &column->type);

			if (reader != NULL)
				read_column(file, reader, &column->type, with_gaps);
		}
	if (file->expect_rows != NULL && file->row_count > 1)
		file->expect_rows(file, (RowRangeArray){&(RowRange){1, file->row_count}, 1});
}

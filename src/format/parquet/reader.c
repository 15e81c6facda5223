/* A Parquet file behind the FileReader interface. */
#include "format/parquet/reader.h"

#include "base/map.h"
#include "format/parquet/column.h"
#include "format/parquet/nested_column.h"
#include "format/parquet/page_ranges.h"

typedef struct ParquetFile
{
	FileReader reader;
	InputFile *file;
	const ParquetFooter *footer;
	Map *columns_by_name;
	PageOverflow *overflow;
	ArrayOf(const ParquetField *) flat_columns; /* that are open */
} ParquetFile;

static StringArray
column_names(FileReader *reader)
{
	const ParquetFooter *footer = container_of(reader, ParquetFile, reader)->footer;
	StringArray names = {0};

	for (int i = 0; i < footer->columns.count; i++)
		array_push(names, footer->columns.items[i].name);
	return names;
}

static ColumnReader *
open_column(FileReader *reader, const char *name, const DataType *type)
{
	ParquetFile *parquet = container_of(reader, ParquetFile, reader);
	const ParquetField *field = map_get(parquet->columns_by_name, bytes_of_string(name));

	if (field == NULL)
		return NULL;
	if (type_is_nested(type))
		return parquet_nested_open(parquet->file, parquet->footer, field, type);
	array_push(parquet->flat_columns, field);
	return parquet_column_open(parquet->file, parquet->footer, field, type, parquet->overflow);
}

static void
expect_rows(FileReader *reader, RowRangeArray rows)
{
	ParquetFile *parquet = container_of(reader, ParquetFile, reader);

	array_each(column, parquet->flat_columns)
		parquet_expect_rows(parquet->file, parquet->footer, column, rows);
	input_fetch_expected(parquet->file);
}

static int64
row_group_end(FileReader *reader, int64 position)
{
	const ParquetFooter *footer = container_of(reader, ParquetFile, reader)->footer;
	const ParquetRowGroup *group =
		&footer->row_groups.items[parquet_find_row_group(footer, position)];

	return group->first_row + group->row_count;
}

FileReader *
parquet_open(InputFile *file)
{
	ParquetFile *parquet = palloc(sizeof(ParquetFile));
	const ParquetFooter *footer = parquet_read_footer(file);

	*parquet = (ParquetFile){{footer->row_count, column_names, open_column, row_group_end,
							  input_reads_ahead(file) ? expect_rows : NULL},
							 file,
							 footer,
							 map_create(),
							 page_overflow_create()};
	for (int i = 0; i < footer->columns.count; i++)
		map_put(parquet->columns_by_name, bytes_of_string(footer->columns.items[i].name),
				&footer->columns.items[i]);
	return &parquet->reader;
}

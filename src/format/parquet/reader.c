/* A Parquet file behind the FileReader interface. */
#include "format/parquet/reader.h"

#include "base/map.h"
#include "format/parquet/column.h"
#include "format/parquet/nested_column.h"

typedef struct ParquetFile
{
	FileReader reader;
	InputFile *file;
	const ParquetFooter *footer;
	Map *columns_by_name;
} ParquetFile;

static ColumnReader *
open_column(FileReader *reader, const char *name, const DataType *type)
{
	ParquetFile *parquet = container_of(reader, ParquetFile, reader);
	const ParquetField *field = map_get(parquet->columns_by_name, bytes_of_string(name));

	if (field == NULL)
		return NULL;
	return type_is_nested(type) ? parquet_nested_open(parquet->file, parquet->footer, field, type)
								: parquet_column_open(parquet->file, parquet->footer, field, type);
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

	*parquet =
		(ParquetFile){{footer->row_count, open_column, row_group_end}, file, footer, map_create()};
	for (int i = 0; i < footer->columns.count; i++)
		map_put(parquet->columns_by_name, bytes_of_string(footer->columns.items[i].name),
				&footer->columns.items[i]);
	return &parquet->reader;
}

/* An ORC file behind the FileReader interface. */
#include "format/orc/reader.h"

#include "format/orc/column.h"

typedef struct OrcReader
{
	FileReader reader;
	OrcFile *file;
	FormatOptions options;
	StringArray names;
} OrcReader;

static StringArray
column_names(FileReader *reader)
{
	return container_of(reader, OrcReader, reader)->names;
}

static ColumnReader *
open_column(FileReader *reader, const char *name, const DataType *type)
{
	OrcReader *orc = container_of(reader, OrcReader, reader);
	int place = string_array_find(orc->names, name);

	if (place < 0)
		return NULL;
	return orc_column_open(orc->file, orc->file->types[0].children.items[place], type,
						   &orc->options);
}

static int64
row_group_end(FileReader *reader, int64 position)
{
	return orc_find_stripe(container_of(reader, OrcReader, reader)->file, position)->end_row;
}

FileReader *
orc_open(InputFile *file, FormatOptions options)
{
	OrcReader *orc = palloc(sizeof(OrcReader));

	orc->file = orc_file_open(file);
	orc->options = options;
	orc->names = orc_member_names(&orc->file->types[0]);
	orc->reader = (FileReader){.row_count = orc->file->row_count,
							   .column_names = column_names,
							   .open_column = open_column,
							   .row_group_end = row_group_end};
	return &orc->reader;
}

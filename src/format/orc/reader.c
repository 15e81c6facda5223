/* An ORC file behind the FileReader interface. */
#include "format/orc/reader.h"

#include "format/orc/column.h"

typedef struct OrcReader
{
	FileReader reader;
	OrcFile *file;
	FormatOptions options;
} OrcReader;

static ColumnReader *
open_column(FileReader *reader, const char *name, const DataType *type)
{
	OrcReader *orc = container_of(reader, OrcReader, reader);
	const OrcType *stored = orc_find_member(&orc->file->types[0], name);

	return stored != NULL ? orc_column_open(orc->file, stored, type, &orc->options) : NULL;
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
	orc->reader = (FileReader){.row_count = orc->file->row_count,
							   .open_column = open_column,
							   .row_group_end = row_group_end};
	return &orc->reader;
}

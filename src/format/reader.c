/* The table of formats: the one file that knows them all. */
#include "format/reader.h"

#include "format/avro/reader.h"
#include "format/orc/reader.h"
#include "format/parquet/reader.h"

FileReader *
file_reader_open(const Storage *storage, const Origin *origin, int64 expected_size,
				 FormatOptions options)
{
	const char *dot = strrchr(last_dir_separator(origin->path), '.');
	const char *format = dot != NULL ? dot + 1 : "";

	if (pg_strcasecmp(format, "parquet") == 0)
		return parquet_open(input_open_sized(storage, origin, expected_size));
	if (pg_strcasecmp(format, "orc") == 0)
		return orc_open(input_open_sized(storage, origin, expected_size), options);
	if (pg_strcasecmp(format, "avro") == 0)
		return avro_open(input_open_sized(storage, origin, expected_size), options.row_count);
	fail_unsupported_file(origin, "the file format \"%s\"", format);
}

#include "format/reader.h"

#include "format/parquet/reader.h"

FileReader *
file_reader_open(const Storage *storage, const Origin *origin, int64 expected_size)
{
	const char *extension = strrchr(last_dir_separator(origin->path), '.');

	if (extension == NULL || pg_strcasecmp(extension, ".parquet") != 0)
		fail_unsupported_file(origin, "the file format \"%s\"",
							  extension != NULL ? extension + 1 : "");
	return parquet_open(input_open_sized(storage, origin, expected_size));
}

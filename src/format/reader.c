#include "format/reader.h"

#include "format/parquet/reader.h"

FileReader *
file_reader_open(const Storage *storage, const Origin *origin, int64 expected_size)
{
	const char *extension = strrchr(last_dir_separator(origin->path), '.');
	InputFile *file;

	if (extension == NULL || pg_strcasecmp(extension, ".parquet") != 0)
		fail_unsupported_file(origin, "the file format \"%s\"",
							  extension != NULL ? extension + 1 : "");
	file = input_open(storage, origin);
	if (input_size(file) != expected_size)
		fail_damaged(origin, "it has " INT64_FORMAT " bytes, but its manifest says " INT64_FORMAT,
					 input_size(file), expected_size);
	return parquet_open(file);
}

/* A Parquet data file, with nested and VARIANT columns. */
#include "fuzz.h"

#include "format/parquet/reader.h"

void
fuzz_target(Bytes input)
{
	read_data_file(parquet_open(fuzzed_file(input)));
}

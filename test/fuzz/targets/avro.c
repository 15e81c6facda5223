/* An Avro data file. */
#include "fuzz.h"

#include "format/avro/reader.h"

void
fuzz_target(Bytes input)
{
	read_data_file(
		avro_open(fuzzed_file(input), avro_open(fuzzed_file(input), UNKNOWN_COUNT)->row_count));
}

/* An ORC data file. */
#include "fuzz.h"

#include "format/orc/reader.h"

void
fuzz_target(Bytes input)
{
	FormatOptions options = {zone_find("Europe/Paris"), .orc_shifts_instants = true};

	read_data_file(orc_open(fuzzed_file(input), options));
}

/* A formatter's pattern on one line, and then a text, which is also read as a cast would. */
#include "fuzz.h"

#include "action/expire/time_format.h"
#include "table/value/value_parse.h"

static void
parse_as_each_type(const char *text)
{
	static const char *const types[] = {"BOOLEAN",		  "BIGINT",		  "FLOAT",
										"DECIMAL(38, 4)", "DATE",		  "TIME(3)",
										"TIMESTAMP(0)",	  "TIMESTAMP(9)", "TIMESTAMP_LTZ(6)"};
	static DataType parsed[lengthof(types)];
	TimeZone *zone = zone_find("Europe/Paris");
	Value value;

	for (size_t i = 0; i < lengthof(types); i++)
	{
		/* Its name does not outlive this input, and is not needed. */
		if (parsed[i].name == NULL)
			parsed[i] = type_parse(types[i]);
		value_parse(text, &parsed[i], zone, &value);
	}
}

void
fuzz_target(Bytes input)
{
	const char *whole = (const char *) bytes_copy(input).data;
	size_t pattern_size = strcspn(whole, "\n");
	size_t start = Min(pattern_size + 1, input.size);
	Bytes text = bytes_of(input.data + start, input.size - start);
	FormatProblem problem = {0};
	const TimeFormat *format =
		time_format_compile(pattern_size > 0 ? pnstrdup(whole, pattern_size) : NULL, &problem);
	int128 nanos;

	if (format != NULL)
		time_format_parse(format, text, &nanos);
	else
		require(problem.sqlstate != 0 && bytes_are_text(bytes_of_string(problem.cause)));
	parse_as_each_type(whole + start);
}

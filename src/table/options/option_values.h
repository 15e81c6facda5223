/* The syntax of options' values, as Java's OptionsUtils, TimeUtils and MemorySize parse them. */
#ifndef PAIMON_TABLE_OPTIONS_OPTION_VALUES_H
#define PAIMON_TABLE_OPTIONS_OPTION_VALUES_H

#include "table/options/option_registry.h"

/* Parses "7 d" and the like. *has_unit is false for a bare number, which counts milliseconds. */
extern bool parse_duration(const char *text, int128 *nanos, bool *has_unit);
extern bool parse_size(const char *text, int64 *size);

/* NULL if the option can have this value; else what it must be, such as "true or false". */
extern const char *option_expectation(const TableOption *option, const char *value);

#endif

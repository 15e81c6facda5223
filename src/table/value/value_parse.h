/* Values from text, as Paimon's casts read them (Java's BinaryStringUtils). */
#ifndef PAIMON_TABLE_VALUE_VALUE_PARSE_H
#define PAIMON_TABLE_VALUE_VALUE_PARSE_H

#include "base/clock.h"
#include "vector/value.h"

/*
 * Returns false for text that Java rejects, and for the odd spellings that it accepts and we do not
 * follow, such as February 30. A DECIMAL with too many digits is NULL. The zone is that of a
 * TIMESTAMP WITH LOCAL TIME ZONE.
 */
extern bool value_parse(const char *text, const DataType *type, TimeZone *zone, Value *value);

/*
 * Nanoseconds since 1970 as a value of the type. Returns false if the type cannot count that far.
 */
extern bool timestamp_value(int128 nanos, const DataType *type, Value *value);

#endif

/*
 * A column's default. The schema has it as text, which a writer casts (Java's DefaultValueUtils).
 */
#ifndef PAIMON_TABLE_VALUE_DEFAULT_VALUE_H
#define PAIMON_TABLE_VALUE_DEFAULT_VALUE_H

#include "base/clock.h"
#include "table/schema/schema.h"
#include "vector/value.h"

/*
 * Gives a NULL value if the column has no default. Returns false for text that we cannot read as
 * Java does. The zone stands for the JVM's, and new bytes are in the current context.
 */
extern bool default_value_parse(const Field *field, TimeZone *zone, Value *value);

#endif

/* A column's default. The schema has it as text, which a writer casts by Java's rules. */
#ifndef PAIMON_TABLE_VALUE_DEFAULT_VALUE_H
#define PAIMON_TABLE_VALUE_DEFAULT_VALUE_H

#include "base/clock.h"
#include "table/schema/schema.h"
#include "vector/value.h"

/*
 * NULL if the column has none. Returns false for text that we cannot read as Java does. The zone
 * stands for the JVM's, and new bytes are in the current context.
 */
extern bool default_value_parse(const Field *field, TimeZone *zone, Value *value);

#endif

/*
 * Values as Java prints them (InternalRowPartitionComputer, and the casts to string of
 * CastExecutors). Folder names and the expiry of partitions depend on every character.
 */
#ifndef PAIMON_TABLE_VALUE_VALUE_TEXT_H
#define PAIMON_TABLE_VALUE_VALUE_TEXT_H

#include "base/clock.h"
#include "vector/value.h"

typedef enum TextStyle
{
	TEXT_INTERNAL, /* toString() of Paimon's internal value: a DATE is its day number */
	TEXT_CAST	   /* Paimon's cast to STRING */
} TextStyle;

/* The value is not NULL. The zone matters only to a cast of TIMESTAMP WITH LOCAL TIME ZONE. */
extern Bytes value_text(const Value *value, const DataType *type, TextStyle style, TimeZone *zone);

extern char *decimal_text(int128 unscaled, int scale);

/* Is it empty, or all white space by Java's Character.isWhitespace()? */
extern bool text_is_blank(Bytes text);

/* Does every version of Java spell the value as value_text() does? */
extern bool value_text_is_certain(const Value *value, const DataType *type);

#endif

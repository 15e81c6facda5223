/*
 * What Java makes of a value that was written before its column changed type (CastExecutors). Where
 * PostgreSQL would raise an error, these casts often wrap around, cut, or give NULL.
 */
#ifndef PAIMON_TABLE_VALUE_CAST_H
#define PAIMON_TABLE_VALUE_CAST_H

#include "base/clock.h"
#include "vector/value.h"

typedef struct Cast Cast;

/* Returns NULL if Java has no such cast, or we lack it. The zone stands for the JVM's. */
extern const Cast *cast_find(const DataType *from, const DataType *to, TimeZone *zone);

/* Does it leave every value as it lies in memory? */
extern bool cast_is_identity(const Cast *cast);

/* Returns false if the value has no counterpart. New bytes are in the current context. */
extern bool cast_apply(const Cast *cast, Value value, Value *result);

#endif

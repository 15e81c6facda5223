/*
 * Java's BinaryRow, in which manifests hold partitions, keys and bounds.
 *
 * It has a header with a bit for each NULL, then 8 bytes for each field, then the values that do
 * not fit in those. In a manifest a big-endian field count comes first (SerializationUtils), and
 * every row here has that prefix.
 */
#ifndef PAIMON_TABLE_VALUE_BINARY_ROW_H
#define PAIMON_TABLE_VALUE_BINARY_ROW_H

#include "base/cursor.h"
#include "table/schema/schema.h"
#include "vector/value.h"

#define BINARY_ROW_PREFIX_SIZE 4

extern int binary_row_field_count(Bytes row, const Origin *origin);

/* Strings point into the row. */
extern Value binary_row_value(Bytes row, int index, const DataType *type, const Origin *origin);
extern Value *binary_row_values(Bytes row, FieldArray fields, const Origin *origin);

/* Orders two rows of values of these fields. */
extern int values_compare(FieldArray fields, const Value *a, const Value *b);

/*
 * Replaces the buffer's contents with exactly the bytes that Java's BinaryRowWriter makes, padding
 * included. Partitions are compared by these bytes, and bucket keys hashed.
 */
extern void binary_row_encode(StringInfo out, FieldArray fields, const Value *values);
extern Bytes binary_row_create(FieldArray fields, const Value *values);

#endif

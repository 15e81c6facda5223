/*
 * The key of a value: what a file index knows it by.
 *
 * A string's key is its bytes, with no padding. Every other key is an integer, and keys are in
 * Java's order of the values. As in Java, all NaNs have one key, the two zeros have different ones,
 * and a timestamp's key has no nanoseconds. So several values can share a key, and an index can
 * only ever say which rows may match.
 */
#ifndef PAIMON_FORMAT_FILE_INDEX_KEY_H
#define PAIMON_FORMAT_FILE_INDEX_KEY_H

#include "vector/value.h"

typedef ArrayOf(Value) IndexKeyArray;

static inline Layout
index_key_layout(const DataType *type)
{
	return type->layout == LAYOUT_BYTES ? LAYOUT_BYTES : LAYOUT_INTEGER;
}

/* The value is not NULL. */
extern Value index_key(const DataType *type, Value value);

/* The bounds of the values that have this key. */
extern ColumnStats index_key_stats(const DataType *type, Value key);

/*
 * An integer key as Java hashes and stores it, which for a float is its bits. Given that, it
 * returns the key.
 */
extern int64 index_key_flip(const DataType *type, int64 key);

/* How many bytes Java stores of an integer key. */
extern int index_key_width(const DataType *type);

#endif

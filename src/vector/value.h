/* One value of any scalar type. Its layout is known from elsewhere. */
#ifndef PAIMON_VECTOR_VALUE_H
#define PAIMON_VECTOR_VALUE_H

#include <math.h>

#include "base/hash.h"
#include "vector/type.h"

typedef struct Value
{
	union
	{
		int64 integer;
		int128 wide;
		double real;
		Bytes bytes;
	};
	bool is_null;
} Value;

#define NULL_VALUE ((Value){.is_null = true})
#define UNKNOWN_COUNT (-1)

/* What is known about a column over some rows. Bounds need not be values that occur. */
typedef struct ColumnStats
{
	Value min; /* NULL if unknown, as is max */
	Value max;
	int64 null_count; /* or UNKNOWN_COUNT */
	bool all_null;
	bool is_loose; /* the bounds were widened to be safe, and cannot answer min() or max() */
} ColumnStats;

#define UNKNOWN_STATS                                                                              \
	((ColumnStats){.min.is_null = true, .max.is_null = true, .null_count = UNKNOWN_COUNT})

#define THREE_WAY(a, b) (((a) > (b)) - ((a) < (b)))

/* PostgreSQL's order: NaN is the greatest, and the two zeros are equal. */
static inline int
real_compare(double a, double b)
{
	if (unlikely(isnan(a) || isnan(b)))
		return (isnan(a) != 0) - (isnan(b) != 0);
	return THREE_WAY(a, b);
}

/* Paimon's order: NULL first, strings by their bytes, -0.0 below 0.0. */
static inline int
value_compare(Layout layout, const Value *a, const Value *b)
{
	if (unlikely(a->is_null || b->is_null))
		return b->is_null - a->is_null;
	switch (layout)
	{
		case LAYOUT_INTEGER:
			return THREE_WAY(a->integer, b->integer);
		case LAYOUT_WIDE:
			return THREE_WAY(a->wide, b->wide);
		case LAYOUT_REAL:
			return a->real == 0 && b->real == 0 ? THREE_WAY(a->integer, b->integer)
												: real_compare(a->real, b->real);
		case LAYOUT_BYTES:
			return bytes_compare(a->bytes, b->bytes);
	}
	pg_unreachable();
}

/* Reals are hashed by their bits. */
static inline uint64
value_hash(Layout layout, const Value *value)
{
	if (layout == LAYOUT_BYTES)
		return hash_of_bytes(value->bytes);
	if (layout == LAYOUT_WIDE)
		return hash_word(hash_two_words((uint64) value->wide, (uint64) (value->wide >> 64)));
	return hash_word(value->integer);
}

/* For the two layouts that hold whole numbers. */
static inline int128
value_number(Layout layout, const Value *value)
{
	return layout == LAYOUT_WIDE ? value->wide : value->integer;
}

static inline Value
value_of_number(Layout layout, int128 number)
{
	return layout == LAYOUT_WIDE ? (Value){.wide = number} : (Value){.integer = (int64) number};
}

/* Gives the value its own bytes, in the current context. */
extern Value value_copy(Layout layout, Value value);

/* Needs type_widens_to(from, to). A result that overflows, as only damage can, wraps around. */
extern Value value_widen(Value value, const DataType *from, const DataType *to);

extern ColumnStats stats_of_constant(Value value);
extern ColumnStats stats_widen(ColumnStats stats, const DataType *from, const DataType *to);

/* Two's complement, most significant byte first, of 1 to 16 bytes. */
extern int128 wide_from_big_endian(Bytes bytes);

/* Writes all 16 bytes, and returns how many of the last ones Java's shortest form has. */
extern int wide_to_big_endian(int128 number, uint8 out[16]);

#endif

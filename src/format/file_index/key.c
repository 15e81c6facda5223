#include "format/file_index/key.h"

#include "base/clock.h"

#define NANOS_PER_MICRO 1000

/* Java's Float.floatToIntBits and Double.doubleToLongBits give these for any NaN. */
#define FLOAT_NAN_BITS 0x7FC00000
#define DOUBLE_NAN_BITS INT64CONST(0x7FF8000000000000)

typedef union Single
{
	float real;
	int32 bits;
} Single;

/* The bits of negative floats descend as the floats ascend. */
int64
index_key_flip(const DataType *type, int64 key)
{
	if (type->layout != LAYOUT_REAL || key >= 0)
		return key;
	return key ^ (type->kind == TYPE_FLOAT ? PG_INT32_MAX : PG_INT64_MAX);
}

static int64
real_bits(const DataType *type, Value value)
{
	if (type->kind == TYPE_FLOAT)
		return isnan(value.real) ? FLOAT_NAN_BITS : (Single){.real = (float) value.real}.bits;
	return isnan(value.real) ? DOUBLE_NAN_BITS : value.integer;
}

Value
index_key(const DataType *type, Value value)
{
	if (type->layout == LAYOUT_REAL)
		return (Value){.integer = index_key_flip(type, real_bits(type, value))};
	if (type->layout == LAYOUT_WIDE)
		return (Value){.integer = (int64) floor_divide(value.wide, NANOS_PER_MICRO)};
	return value;
}

ColumnStats
index_key_stats(const DataType *type, Value key)
{
	if (type->layout == LAYOUT_WIDE)
	{
		int128 nanos = (int128) key.integer * NANOS_PER_MICRO;

		return (ColumnStats){.min.wide = nanos, .max.wide = nanos + NANOS_PER_MICRO - 1};
	}
	if (type->kind == TYPE_FLOAT)
		key.real = (Single){.bits = (int32) index_key_flip(type, key.integer)}.real;
	else if (type->kind == TYPE_DOUBLE)
		key.integer = index_key_flip(type, key.integer);
	return stats_of_constant(key);
}

int
index_key_width(const DataType *type)
{
	switch (type->kind)
	{
		case TYPE_BOOLEAN:
		case TYPE_TINYINT:
			return 1;
		case TYPE_SMALLINT:
			return 2;
		case TYPE_INT:
		case TYPE_FLOAT:
		case TYPE_DATE:
		case TYPE_TIME:
			return 4;
		default:
			return 8;
	}
}

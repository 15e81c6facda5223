#include "vector/value.h"

Value
value_copy(Layout layout, Value value)
{
	if (layout == LAYOUT_BYTES && !value.is_null)
		value.bytes = bytes_copy(value.bytes);
	return value;
}

Value
value_widen(Value value, const DataType *from, const DataType *to)
{
	if (value.is_null || (from->layout == to->layout && from->scale == to->scale))
		return value;
	return value_of_number(to->layout, value_number(from->layout, &value) *
										   power_of_ten(to->scale - from->scale));
}

ColumnStats
stats_of_constant(Value value)
{
	return (ColumnStats){value, value, value.is_null ? UNKNOWN_COUNT : 0, value.is_null};
}

ColumnStats
stats_widen(ColumnStats stats, const DataType *from, const DataType *to)
{
	stats.min = value_widen(stats.min, from, to);
	stats.max = value_widen(stats.max, from, to);
	return stats;
}

int128
wide_from_big_endian(Bytes bytes)
{
	uint128 number = (bytes.data[0] & 0x80) != 0 ? ~(uint128) 0 : 0;

	for (size_t i = 0; i < bytes.size; i++)
		number = number << 8 | bytes.data[i];
	return (int128) number;
}

int
wide_to_big_endian(int128 number, uint8 out[16])
{
	int size = 1;

	for (int i = 0; i < 16; i++)
		out[15 - i] = (uint8) (number >> (8 * i));
	for (int128 rest = number >> 7; rest != 0 && rest != -1; rest >>= 8)
		size++;
	return size;
}

#include "vector/tally.h"

void
tally_init(Tally *tally, Layout layout)
{
	tally->layout = layout;
	scratch_init(&tally->min_bytes);
	scratch_init(&tally->max_bytes);
	tally_reset(tally);
}

void
tally_reset(Tally *tally)
{
	tally->row_count = tally->null_count = 0;
	tally->min = tally->max = NULL_VALUE;
}

static void
keep_bound(Layout layout, Value *bound, Scratch *scratch, const Value *value)
{
	*bound = *value;
	if (layout == LAYOUT_BYTES)
		bound->bytes.data = memcpy(scratch_reserve(scratch, value->bytes.size), value->bytes.data,
								   value->bytes.size);
}

static void
extend_bounds(Tally *tally, const Value *min, const Value *max)
{
	if (min->is_null)
		return;
	if (tally->min.is_null || value_compare(tally->layout, min, &tally->min) < 0)
		keep_bound(tally->layout, &tally->min, &tally->min_bytes, min);
	if (value_compare(tally->layout, max, &tally->max) > 0)
		keep_bound(tally->layout, &tally->max, &tally->max_bytes, max);
}

static pg_attribute_always_inline void
add_rows_of_layout(Tally *tally, const Layout layout, const Vector *vector, const RowNumber *rows,
				   int count)
{
	Value min = NULL_VALUE;
	Value max = NULL_VALUE;
	int nulls = 0;

	for (int i = 0; i < count; i++)
	{
		Value value = vector_value(vector, rows[i]);

		if (value.is_null)
			nulls++;
		else if (unlikely(min.is_null))
			min = max = value;
		else if (value_compare(layout, &value, &max) > 0)
			max = value;
		else if (value_compare(layout, &value, &min) < 0)
			min = value;
	}
	extend_bounds(tally, &min, &max);
	tally->row_count += count;
	tally->null_count += nulls;
}

void
tally_add_rows(Tally *tally, const Vector *vector, const RowNumber *rows, int count)
{
	if (tally->layout == LAYOUT_INTEGER)
		add_rows_of_layout(tally, LAYOUT_INTEGER, vector, rows, count);
	else
		add_rows_of_layout(tally, tally->layout, vector, rows, count);
}

void
tally_add_value(Tally *tally, const Value *value)
{
	extend_bounds(tally, value, value);
	tally->row_count++;
	tally->null_count += value->is_null;
}

void
tally_merge(Tally *tally, const Tally *other)
{
	extend_bounds(tally, &other->min, &other->max);
	tally->row_count += other->row_count;
	tally->null_count += other->null_count;
}

ColumnStats
tally_stats(const Tally *tally)
{
	ColumnStats stats = {tally->min, tally->max, tally->null_count,
						 tally->null_count == tally->row_count};

	if (tally->layout == LAYOUT_REAL && !stats.max.is_null && isnan(stats.max.real))
		stats.min = stats.max = NULL_VALUE;
	return stats;
}

static bool
continues_character(uint8 byte)
{
	return (byte & 0xC0) == 0x80;
}

/* Can a character's last byte be raised, so that it is still that of one valid character? */
static bool
can_raise(uint8 byte, bool is_text)
{
	return is_text ? byte != 0x7F && byte < 0xBF : byte != 0xFF;
}

Value
truncate_bound(Value bound, const DataType *type, int length, bool upper)
{
	bool is_text = type_is_string(type);
	size_t size = 0;
	uint8 *raised;

	if (bound.is_null || type->layout != LAYOUT_BYTES)
		return bound;
	for (; length > 0 && size < bound.bytes.size; length--)
		do
			size++;
		while (is_text && size < bound.bytes.size && continues_character(bound.bytes.data[size]));
	if (size == bound.bytes.size || !upper)
		return (Value){.bytes = bytes_of(bound.bytes.data, size)};

	while (size > 0 && !can_raise(bound.bytes.data[size - 1], is_text))
		do
			size--;
		while (is_text && size > 0 && continues_character(bound.bytes.data[size]));
	if (size == 0)
		return NULL_VALUE;
	raised = memcpy(palloc(size), bound.bytes.data, size);
	raised[size - 1]++;
	return (Value){.bytes = bytes_of(raised, size)};
}

#include "vector/stats_builder.h"

#include "vector/order_prefix.h"

void
stats_builder_init(StatsBuilder *builder, Layout layout)
{
	builder->layout = layout;
	scratch_init(&builder->min_bytes);
	scratch_init(&builder->max_bytes);
	stats_builder_reset(builder);
}

void
stats_builder_reset(StatsBuilder *builder)
{
	builder->row_count = builder->null_count = 0;
	builder->min = builder->max = NULL_VALUE;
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
extend_bounds(StatsBuilder *builder, const Value *min, const Value *max)
{
	if (min->is_null)
		return;
	if (builder->min.is_null || value_compare(builder->layout, min, &builder->min) < 0)
		keep_bound(builder->layout, &builder->min, &builder->min_bytes, min);
	if (value_compare(builder->layout, max, &builder->max) > 0)
		keep_bound(builder->layout, &builder->max, &builder->max_bytes, max);
}

static void
bound_integers(StatsBuilder *builder, const int64 *numbers, int count)
{
	int64 min = numbers[0];
	int64 max = numbers[0];

	for (int i = 1; i < count; i++)
	{
		min = Min(min, numbers[i]);
		max = Max(max, numbers[i]);
	}
	extend_bounds(builder, &(Value){.integer = min}, &(Value){.integer = max});
}

/* A NaN, or a zero that equals a bound, fails the quick test and gets the full comparison. */
static void
bound_reals(StatsBuilder *builder, const double *numbers, int count)
{
	for (int i = 0; i < count; i++)
		if (builder->min.is_null ||
			!(numbers[i] > builder->min.real && numbers[i] < builder->max.real))
			extend_bounds(builder, &(Value){.real = numbers[i]}, &(Value){.real = numbers[i]});
}

/* The prefixes show most strings to lie between the bounds, without a full comparison. */
static void
bound_strings(StatsBuilder *builder, const Bytes *strings, int count)
{
	uint64 low = builder->min.is_null ? PG_UINT64_MAX : bytes_order_prefix(builder->min.bytes);
	uint64 high = builder->max.is_null ? 0 : bytes_order_prefix(builder->max.bytes);
	Value min = NULL_VALUE;
	Value max = NULL_VALUE;

	for (int i = 0; i < count; i++)
	{
		uint64 word = bytes_order_prefix(strings[i]);

		if (likely(word > low && word < high))
			continue;
		low = Min(low, word);
		high = Max(high, word);
		if (max.is_null || bytes_compare(strings[i], max.bytes) > 0)
			max = (Value){.bytes = strings[i]};
		if (min.is_null || bytes_compare(strings[i], min.bytes) < 0)
			min = (Value){.bytes = strings[i]};
	}
	extend_bounds(builder, &min, &max);
}

void
stats_builder_add_bounds(StatsBuilder *builder, const void *cells, int count)
{
	if (count > 0 && builder->layout == LAYOUT_INTEGER)
		bound_integers(builder, cells, count);
	else if (builder->layout == LAYOUT_REAL)
		bound_reals(builder, cells, count);
	else if (builder->layout == LAYOUT_BYTES)
		bound_strings(builder, cells, count);
	else
		for (int i = 0; i < count; i++)
		{
			Value value = vector_cell(&(Vector){.layout = builder->layout, .cells = cells}, i);

			extend_bounds(builder, &value, &value);
		}
}

void
stats_builder_add_value(StatsBuilder *builder, const Value *value)
{
	extend_bounds(builder, value, value);
	builder->row_count++;
	builder->null_count += value->is_null;
}

void
stats_builder_merge(StatsBuilder *builder, const StatsBuilder *other)
{
	extend_bounds(builder, &other->min, &other->max);
	builder->row_count += other->row_count;
	builder->null_count += other->null_count;
}

ColumnStats
stats_builder_finish(const StatsBuilder *builder)
{
	ColumnStats stats = {builder->min, builder->max, builder->null_count,
						 builder->null_count == builder->row_count};

	if (builder->layout == LAYOUT_REAL && !stats.max.is_null && isnan(stats.max.real))
		stats.min = stats.max = NULL_VALUE;
	return stats;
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

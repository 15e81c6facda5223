#include "vector/stats_builder.h"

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

static void
bound_integers(Tally *tally, const int64 *numbers, int count)
{
	int64 min = numbers[0];
	int64 max = numbers[0];

	for (int i = 1; i < count; i++)
	{
		min = Min(min, numbers[i]);
		max = Max(max, numbers[i]);
	}
	extend_bounds(tally, &(Value){.integer = min}, &(Value){.integer = max});
}

/* A NaN, or a zero that equals a bound, fails the quick test and gets the full comparison. */
static void
bound_reals(Tally *tally, const double *numbers, int count)
{
	for (int i = 0; i < count; i++)
		if (tally->min.is_null || !(numbers[i] > tally->min.real && numbers[i] < tally->max.real))
			extend_bounds(tally, &(Value){.real = numbers[i]}, &(Value){.real = numbers[i]});
}

/* Its first bytes show most strings to lie between the bounds, without a comparison. */
static inline uint64
leading_word(Bytes string)
{
	uint64 word = 0;

	if (likely(string.size >= sizeof(word)))
		memcpy(&word, string.data, sizeof(word));
	else if (string.size > 0)
		memcpy(&word, string.data, string.size);
	return pg_bswap64(word);
}

static void
bound_strings(Tally *tally, const Bytes *strings, int count)
{
	uint64 low = tally->min.is_null ? PG_UINT64_MAX : leading_word(tally->min.bytes);
	uint64 high = tally->max.is_null ? 0 : leading_word(tally->max.bytes);
	Value min = NULL_VALUE;
	Value max = NULL_VALUE;

	for (int i = 0; i < count; i++)
	{
		uint64 word = leading_word(strings[i]);

		if (likely(word > low && word < high))
			continue;
		low = Min(low, word);
		high = Max(high, word);
		if (max.is_null || bytes_compare(strings[i], max.bytes) > 0)
			max = (Value){.bytes = strings[i]};
		if (min.is_null || bytes_compare(strings[i], min.bytes) < 0)
			min = (Value){.bytes = strings[i]};
	}
	extend_bounds(tally, &min, &max);
}

void
tally_add_bounds(Tally *tally, const void *cells, int count)
{
	if (count > 0 && tally->layout == LAYOUT_INTEGER)
		bound_integers(tally, cells, count);
	else if (tally->layout == LAYOUT_REAL)
		bound_reals(tally, cells, count);
	else if (tally->layout == LAYOUT_BYTES)
		bound_strings(tally, cells, count);
	else
		for (int i = 0; i < count; i++)
		{
			Value value = vector_cell(&(Vector){.layout = tally->layout, .cells = cells}, i);

			extend_bounds(tally, &value, &value);
		}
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

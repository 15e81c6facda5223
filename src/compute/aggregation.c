#include "compute/aggregation.h"

#include "vector/filter.h"
#include "vector/kernels.h"

/* With this few groups it pays to sort a batch by group, and then add up whole stretches. */
#define FEW_GROUPS 16

/* BATCH_ROWS values of this size add up within 64 bits. */
#define MAX_SUMMABLE_BITS 51

/* The rows of a batch in the order in which they are computed. */
typedef struct Arrangement
{
	int count;
	const RowNumber *rows;
	uint32 groups[BATCH_ROWS]; /* by index in rows */
	int stretch_count;		   /* the number of groups, if the rows are sorted by them; else 0 */
	int stretch_ends[FEW_GROUPS];
	RowNumber sorted_rows[BATCH_ROWS + KERNEL_SLACK];
} Arrangement;

int
aggregation_measure(Aggregation *aggregation, MeasureKind kind, const Expression *input)
{
	for (int i = 0; i < aggregation->measures.count; i++)
		if (aggregation->measures.items[i].kind == kind &&
			aggregation->measures.items[i].input == input)
			return i;
	array_push(aggregation->measures, (Measure){kind, input});
	return aggregation->measures.count - 1;
}

static MeasureState
initial_state(MeasureKind kind)
{
	MeasureState state;

	memset(&state, 0, sizeof(state));
	if (kind == MEASURE_MIN || kind == MEASURE_MAX)
		state.extreme.is_null = true;

	/* PostgreSQL's sum starts from its first value, and this is what adds nothing even to -0. */
	if (kind == MEASURE_FLOAT_SUM || kind == MEASURE_DOUBLE_SUM)
		state.real_sum = -0.0;
	return state;
}

static void
grow_states(Aggregation *aggregation)
{
	uint32 old = aggregation->capacity;
	size_t capacity;

	if (grouping_size(aggregation->grouping) <= old)
		return;
	capacity = aggregation->capacity = pg_nextpower2_32(grouping_size(aggregation->grouping));
	aggregation->row_counts = repalloc_huge(aggregation->row_counts, capacity * sizeof(int64));
	memset(aggregation->row_counts + old, 0, (capacity - old) * sizeof(int64));
	for (int i = 0; i < aggregation->measures.count; i++)
	{
		aggregation->states[i] =
			repalloc_huge(aggregation->states[i], capacity * sizeof(MeasureState));
		for (size_t group = old; group < capacity; group++)
			aggregation->states[i][group] = initial_state(aggregation->measures.items[i].kind);
	}
}

void
aggregation_clear(Aggregation *aggregation)
{
	MemoryContext caller;

	if (aggregation->context == NULL)
		aggregation->context = context_create("Paimon groups");
	MemoryContextReset(aggregation->context);
	caller = MemoryContextSwitchTo(aggregation->context);
	aggregation->grouping = grouping_create(aggregation->keys);
	aggregation->capacity = 0;
	aggregation->total_rows = 0;
	aggregation->row_counts = palloc(0);
	aggregation->states = palloc(aggregation->measures.count * sizeof(MeasureState *));
	for (int i = 0; i < aggregation->measures.count; i++)
		aggregation->states[i] = palloc(0);
	grow_states(aggregation);
	MemoryContextSwitchTo(caller);
}

bool
aggregation_is_full(const Aggregation *aggregation, size_t memory_limit)
{
	return aggregation->total_rows > MAX_SUMMED_ROWS - BATCH_ROWS ||
		   MemoryContextMemAllocated(aggregation->context, true) >
			   Min(memory_limit, MaxAllocSize / 4);
}

/* It is stable, so that each group's reals are still added in order. */
static void
sort_by_group(Arrangement *arrangement, int group_count)
{
	int end = 0;

	for (int group = 0; group < group_count; group++)
	{
		end += kernels->select_equal(arrangement->groups, arrangement->rows, arrangement->count,
									 group, arrangement->sorted_rows + end);
		arrangement->stretch_ends[group] = end;
	}
	for (int group = 0, i = 0; group < group_count; group++)
		for (end = arrangement->stretch_ends[group]; i < end; i++)
			arrangement->groups[i] = group;
	arrangement->rows = arrangement->sorted_rows;
}

static void
arrange(Aggregation *aggregation, Batch *batch, Arrangement *arrangement)
{
	uint32 group_count;

	grouping_assign(aggregation->grouping, batch, arrangement->groups);
	grow_states(aggregation);
	group_count = grouping_size(aggregation->grouping);
	arrangement->count = arrangement->stretch_ends[0] = batch->selection.count;
	arrangement->rows = batch->selection.rows;
	arrangement->stretch_count = group_count <= FEW_GROUPS ? (int) group_count : 0;
	if (arrangement->stretch_count > 1)
		sort_by_group(arrangement, arrangement->stretch_count);
}

static void
add_numbers(const Expression *input, const Arrangement *arrangement, MeasureState *states)
{
	const VectorSpace *space = input->space;
	int count = arrangement->count;

	if (input->layout == LAYOUT_WIDE)
		for (int i = 0; i < count; i++)
			states[arrangement->groups[i]].sum += space->wides[i];
	else if (arrangement->stretch_count == 0 || input->bits > MAX_SUMMABLE_BITS)
		for (int i = 0; i < count; i++)
			states[arrangement->groups[i]].sum += space->integers[i];
	else
		for (int group = 0, start = 0; group < arrangement->stretch_count;
			 start = arrangement->stretch_ends[group++])
			states[group].sum +=
				kernels->sum(space->integers + start, arrangement->stretch_ends[group] - start);
}

/* As PostgreSQL's float4pl(), float8pl() and float8_accum(), with their test for overflow. */
static inline void
add_real(MeasureKind kind, MeasureState *state, double value)
{
	double before = state->real_sum;

	state->real_sum = kind == MEASURE_FLOAT_SUM ? (float) (before + value) : before + value;
	if (kind == MEASURE_MOMENTS && state->real_count++ > 0)
	{
		double count = (double) state->real_count;
		double deviation = value * count - state->real_sum;

		state->squares += deviation * deviation / (count * (count - 1));
	}
	if (unlikely(!isfinite(state->real_sum) || isinf(state->squares)))
	{
		if ((isinf(state->real_sum) || isinf(state->squares)) && !isinf(before) && !isinf(value))
			ereport(ERROR, errcode(ERRCODE_NUMERIC_VALUE_OUT_OF_RANGE),
					errmsg("value out of range: overflow"));
		state->squares = NAN;
	}
}

/*
 * For a minimum or maximum. Of two equal values PostgreSQL keeps the later, which shows for 0 and
 * -0.
 */
static inline void
add_candidate(const Aggregation *aggregation, const Measure *measure, Layout layout,
			  MeasureState *state, Value value)
{
	int order;

	if (layout == LAYOUT_INTEGER)
	{
		value = (Value){.wide = value.integer};
		layout = LAYOUT_WIDE;
	}
	order = state->extreme.is_null ? 1
								   : THREE_WAY(filter_order(layout, &value, &state->extreme), 0) *
										 (measure->kind == MEASURE_MAX ? 1 : -1);
	if (order < 0 || (order == 0 && layout != LAYOUT_REAL))
		return;
	if (layout == LAYOUT_BYTES)
	{
		MemoryContext caller = MemoryContextSwitchTo(aggregation->context);

		if (!state->extreme.is_null)
			pfree(unconstify(uint8 *, state->extreme.bytes.data));
		value = value_copy(layout, value);
		MemoryContextSwitchTo(caller);
	}
	state->extreme = value;
}

static void
add_measure(const Aggregation *aggregation, const Measure *measure, const Arrangement *arrangement,
			MeasureState *states)
{
	const Expression *input = measure->input;

	for (int i = 0; input->has_nulls && i < arrangement->count; i++)
		states[arrangement->groups[i]].null_count += input->space->nulls[i];
	if (measure->kind == MEASURE_SUM)
		add_numbers(input, arrangement, states);
	for (int i = 0; measure->kind > MEASURE_SUM && i < arrangement->count; i++)
	{
		Value value = expression_value(input, i);

		if (value.is_null)
			continue;
		if (measure->kind >= MEASURE_MIN)
			add_candidate(aggregation, measure, input->layout, &states[arrangement->groups[i]],
						  value);
		else
			add_real(measure->kind, &states[arrangement->groups[i]], value.real);
	}
}

static void
count_rows(Aggregation *aggregation, const Arrangement *arrangement)
{
	int64 *row_counts = aggregation->row_counts;

	for (int group = 0, start = 0; group < arrangement->stretch_count;
		 start = arrangement->stretch_ends[group++])
		row_counts[group] += arrangement->stretch_ends[group] - start;
	for (int i = 0; arrangement->stretch_count == 0 && i < arrangement->count; i++)
		row_counts[arrangement->groups[i]]++;
	aggregation->total_rows += arrangement->count;
}

bool
aggregation_add_batch(Aggregation *aggregation, Batch *batch)
{
	Arrangement arrangement;

	arrange(aggregation, batch, &arrangement);
	if (!program_run(&aggregation->program, batch, arrangement.rows, arrangement.count))
		return false;
	array_each(measure, aggregation->measures)
		if (measure.kind == MEASURE_SUM && measure.input->bits > MAX_RESULT_BITS)
			return false;

	count_rows(aggregation, &arrangement);
	for (int i = 0; i < aggregation->measures.count; i++)
		add_measure(aggregation, &aggregation->measures.items[i], &arrangement,
					aggregation->states[i]);
	return true;
}

void
aggregation_add_summary(Aggregation *aggregation, int64 row_count, const ColumnStats *stats)
{
	aggregation->row_counts[0] += row_count;
	for (int i = 0; i < aggregation->measures.count; i++)
	{
		const Measure *measure = &aggregation->measures.items[i];

		aggregation->states[i][0].null_count += Max(stats[i].null_count, 0);
		if (measure->kind != MEASURE_COUNT && !stats[i].all_null)
			add_candidate(aggregation, measure, measure->input->layout, &aggregation->states[i][0],
						  measure->kind == MEASURE_MIN ? stats[i].min : stats[i].max);
	}
}

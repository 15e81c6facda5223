/*
 * Each column's values are numbered on their own, once for each dictionary entry. The group of the
 * first two columns is the number of their pair of numbers, and so on for further columns.
 */
#include "compute/grouping.h"

#include "vector/kernels.h"

#define NULL_NUMBER 0
#define UNKNOWN_NUMBER PG_UINT32_MAX

/* Pairs of numbers below this are looked up directly. */
#define DIRECT_LIMIT 64

typedef struct GroupColumn
{
	int column;
	ValueSet *values; /* NULL until the first batch. A value's number is its index here plus one. */
	Scratch entry_numbers; /* by entry of the dictionary below, or UNKNOWN_NUMBER */
	uint64 dictionary_id;

	/* For all columns but the first: the groups so far, paired with this column's numbers. */
	ValueSet *pairs;
	uint32 (*direct)[DIRECT_LIMIT];
} GroupColumn;

struct Grouping
{
	MemoryContext context;
	int column_count;
	GroupColumn *columns;

	/* For two columns with small dictionaries: the group of each pair of codes. */
	uint32 (*by_codes)[DIRECT_LIMIT];
	uint64 coded_dictionaries[2];
};

Grouping *
grouping_create(IntegerArray columns)
{
	Grouping *grouping = palloc(sizeof(Grouping));

	*grouping = (Grouping){CurrentMemoryContext, columns.count,
						   palloc0(columns.count * sizeof(GroupColumn))};
	if (columns.count == 2)
		grouping->by_codes = palloc(DIRECT_LIMIT * sizeof(*grouping->by_codes));
	for (int i = 0; i < columns.count; i++)
	{
		GroupColumn *column = &grouping->columns[i];

		column->column = (int) columns.items[i];
		scratch_init(&column->entry_numbers);
		if (i == 0)
			continue;
		column->pairs = value_set_create(LAYOUT_INTEGER);
		column->direct = memset(palloc(DIRECT_LIMIT * sizeof(*column->direct)), 0xFF,
								DIRECT_LIMIT * sizeof(*column->direct));
	}
	return grouping;
}

static uint32
number_value(const GroupColumn *column, Value value)
{
	return value.is_null ? NULL_NUMBER : value_set_add(column->values, &value) + 1;
}

static void
number_rows(GroupColumn *column, const Vector *vector, const Selection *selection,
			uint32 *restrict numbers)
{
	const uint32 *codes = vector->codes;
	const bool *nulls = vector->nulls;
	int count = selection->count;
	uint32 *known;

	if (codes == NULL)
	{
		for (int i = 0; i < count; i++)
			numbers[i] = number_value(column, vector_value(vector, selection->rows[i]));
		return;
	}
	known = scratch_reserve(&column->entry_numbers, vector->dictionary_size * sizeof(uint32));
	if (column->dictionary_id != vector->dictionary_id)
		memset(known, 0xFF, vector->dictionary_size * sizeof(uint32));
	column->dictionary_id = vector->dictionary_id;
#pragma GCC unroll 4
	for (int i = 0; i < count; i++)
	{
		uint32 code = codes[selection->rows[i]];

		if (unlikely(known[code] == UNKNOWN_NUMBER))
			known[code] = number_value(column, vector_cell(vector, code));
		numbers[i] = known[code];
	}
	for (int i = 0; nulls != NULL && i < count; i++)
		if (nulls[selection->rows[i]])
			numbers[i] = NULL_NUMBER;
}

static uint32
number_pair(const GroupColumn *column, uint32 group, uint32 number)
{
	uint32 pair = value_set_add(column->pairs, &(Value){.integer = (int64) group << 32 | number});

	if ((group | number) < DIRECT_LIMIT)
		column->direct[group][number] = pair;
	return pair;
}

static void
refine_groups(const GroupColumn *column, const uint32 *numbers, int count, uint32 *restrict groups)
{
	uint32(*direct)[DIRECT_LIMIT] = column->direct;

#pragma GCC unroll 4
	for (int i = 0; i < count; i++)
	{
		uint32 pair = (groups[i] | numbers[i]) < DIRECT_LIMIT ? direct[groups[i]][numbers[i]]
															  : UNKNOWN_NUMBER;

		groups[i] =
			likely(pair != UNKNOWN_NUMBER) ? pair : number_pair(column, groups[i], numbers[i]);
	}
}

static bool
has_few_codes(const Vector *vector)
{
	return vector->codes != NULL && vector->nulls == NULL &&
		   vector->dictionary_size <= DIRECT_LIMIT;
}

/* For two columns: finds the groups in one pass, not three. False if a pair of codes is new. */
static bool
look_up_codes(Grouping *grouping, const Vector *first, const Vector *second,
			  const Selection *selection, uint32 *restrict groups)
{
	uint32(*by_codes)[DIRECT_LIMIT] = grouping->by_codes;
	const uint32 *first_codes = first->codes;
	const uint32 *second_codes = second->codes;
	int count = selection->count;

	if (grouping->coded_dictionaries[0] != first->dictionary_id ||
		grouping->coded_dictionaries[1] != second->dictionary_id)
		memset(by_codes, 0xFF, first->dictionary_size * sizeof(*by_codes));
	grouping->coded_dictionaries[0] = first->dictionary_id;
	grouping->coded_dictionaries[1] = second->dictionary_id;
#pragma GCC unroll 4
	for (int i = 0; i < count; i++)
		groups[i] = by_codes[first_codes[selection->rows[i]]][second_codes[selection->rows[i]]];
	return kernels->greatest(groups, count) != UNKNOWN_NUMBER;
}

static void
assign_by_values(const Grouping *grouping, Batch *batch, uint32 *groups)
{
	uint32 numbers[BATCH_ROWS];

	if (grouping->column_count == 0)
		memset(groups, 0, batch->selection.count * sizeof(uint32));
	for (int i = 0; i < grouping->column_count; i++)
	{
		GroupColumn *column = &grouping->columns[i];
		const Vector *vector = batch_column(batch, column->column);

		if (column->values == NULL)
		{
			MemoryContext caller = MemoryContextSwitchTo(grouping->context);

			column->values = value_set_create(vector->layout);
			MemoryContextSwitchTo(caller);
		}
		number_rows(column, vector, &batch->selection, i == 0 ? groups : numbers);
		if (i > 0)
			refine_groups(column, numbers, batch->selection.count, groups);
	}
}

void
grouping_assign(Grouping *grouping, Batch *batch, uint32 *groups)
{
	const Selection *selection = &batch->selection;
	const Vector *first =
		grouping->by_codes != NULL ? batch_column(batch, grouping->columns[0].column) : NULL;
	const Vector *second = first != NULL ? batch_column(batch, grouping->columns[1].column) : NULL;
	bool by_codes = first != NULL && has_few_codes(first) && has_few_codes(second);

	if (by_codes && look_up_codes(grouping, first, second, selection, groups))
		return;
	assign_by_values(grouping, batch, groups);
	for (int i = 0; by_codes && i < selection->count; i++)
		grouping->by_codes[first->codes[selection->rows[i]]][second->codes[selection->rows[i]]] =
			groups[i];
}

uint32
grouping_size(const Grouping *grouping)
{
	const GroupColumn *last =
		grouping->column_count > 0 ? &grouping->columns[grouping->column_count - 1] : NULL;

	if (last == NULL || last->values == NULL)
		return 1;
	return last->pairs != NULL ? last->pairs->values.count : last->values->values.count + 1;
}

void
grouping_values(const Grouping *grouping, uint32 group, Value *values)
{
	for (int i = grouping->column_count - 1; i >= 0; i--)
	{
		const GroupColumn *column = &grouping->columns[i];
		int64 pair = i > 0 ? column->pairs->values.items[group].integer : group;

		values[i] = (uint32) pair == NULL_NUMBER ? NULL_VALUE
												 : column->values->values.items[(uint32) pair - 1];
		group = (uint32) (pair >> 32);
	}
}

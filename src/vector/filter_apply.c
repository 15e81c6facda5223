/* Runs filters on batches. The loops store every row and advance by the verdict, without a branch.
 */
#include "vector/filter.h"

typedef enum Verdict
{
	VERDICT_UNKNOWN,
	VERDICT_REJECT,
	VERDICT_ACCEPT
} Verdict;

static void narrow(Filter *filter, Batch *batch, Selection *selection);

static void
select_by_nullness(const Vector *vector, bool wanted, Selection *selection)
{
	int kept = 0;

	if (vector->nulls == NULL)
	{
		if (wanted)
			selection->count = 0;
		return;
	}
	for (int i = 0; i < selection->count; i++)
	{
		RowNumber row = selection->rows[i];

		selection->rows[kept] = row;
		kept += vector->nulls[row] == wanted;
	}
	selection->count = kept;
}

/* Every comparison of integers is a test for lying inside one range, or outside it. */
static void
select_integers(const Filter *filter, const Vector *vector, Selection *selection)
{
	bool outside = (filter->comparison & COMPARE_EQUAL) == 0;
	int inside = outside ? ~filter->comparison : filter->comparison;
	uint64 low = (inside & COMPARE_LESS) != 0 ? PG_INT64_MIN : filter->operand.integer;
	uint64 width =
		(uint64) ((inside & COMPARE_GREATER) != 0 ? PG_INT64_MAX : filter->operand.integer) - low;
	const uint64 *cells = vector->cells;
	const uint32 *codes = vector->codes;
	int count = selection->count;
	int kept = 0;

	for (int i = 0; i < count; i++)
	{
		RowNumber row = selection->rows[i];

		selection->rows[kept] = row;
		kept += (cells[codes != NULL ? codes[row] : row] - low <= width) != outside;
	}
	selection->count = kept;
}

static inline bool
accepts(const Filter *filter, const Value *value)
{
	if (filter->kind == FILTER_SKETCH)
		return key_sketch_may_contain(filter->sketch, value);
	if (filter->kind == FILTER_COMPARE)
		return comparison_accepts(filter->comparison,
								  filter_order(filter->layout, value, &filter->operand));
	if (filter->pattern != NULL)
		return like_matches(filter->pattern, value->bytes) == (filter->kind == FILTER_LIKE);
	return value_set_contains(filter->set, value) == (filter->kind == FILTER_IN);
}

static void
select_values(const Filter *filter, const Vector *vector, Selection *selection)
{
	int count = selection->count;
	int kept = 0;

	for (int i = 0; i < count; i++)
	{
		RowNumber row = selection->rows[i];
		Value value = vector_cell(vector, row);

		selection->rows[kept] = row;
		kept += accepts(filter, &value);
	}
	selection->count = kept;
}

static void
select_entries(Filter *filter, const Vector *vector, Selection *selection)
{
	uint8 *verdicts = scratch_reserve(&filter->verdicts, vector->dictionary_size);
	int count = selection->count;
	int kept = 0;

	if (filter->verdicts_dictionary != vector->dictionary_id)
	{
		memset(verdicts, VERDICT_UNKNOWN, vector->dictionary_size);
		filter->verdicts_dictionary = vector->dictionary_id;
	}
	for (int i = 0; i < count; i++)
	{
		RowNumber row = selection->rows[i];
		uint32 code = vector->codes[row];

		if (unlikely(verdicts[code] == VERDICT_UNKNOWN))
		{
			Value value = vector_cell(vector, code);

			verdicts[code] = accepts(filter, &value) ? VERDICT_ACCEPT : VERDICT_REJECT;
		}
		selection->rows[kept] = row;
		kept += verdicts[code] == VERDICT_ACCEPT;
	}
	selection->count = kept;
}

static void
keep_rows(Selection *selection, const bool *passed, bool wanted)
{
	int kept = 0;

	for (int i = 0; i < selection->count; i++)
	{
		RowNumber row = selection->rows[i];

		selection->rows[kept] = row;
		kept += passed[row] == wanted;
	}
	selection->count = kept;
}

/* Each alternative sees only the rows that none before it has accepted. */
static void
select_any(const Filter *filter, Batch *batch, Selection *selection)
{
	bool passed[BATCH_ROWS] = {false};
	Selection undecided = *selection;

	for (int i = 0; i < filter->children.count && undecided.count > 0; i++)
	{
		Selection accepted = undecided;

		CHECK_FOR_INTERRUPTS();
		narrow(filter->children.items[i], batch, &accepted);
		for (int j = 0; j < accepted.count; j++)
			passed[accepted.rows[j]] = true;
		keep_rows(&undecided, passed, false);
	}
	keep_rows(selection, passed, true);
}

static void
narrow(Filter *filter, Batch *batch, Selection *selection)
{
	const Vector *vector;

	check_stack_depth();
	if (filter->kind == FILTER_AND)
	{
		for (int i = 0; i < filter->children.count && selection->count > 0; i++)
			narrow(filter->children.items[i], batch, selection);
		return;
	}
	if (filter->kind == FILTER_OR)
	{
		select_any(filter, batch, selection);
		return;
	}

	vector = batch_column(batch, filter->column);
	select_by_nullness(vector, filter->kind == FILTER_IS_NULL, selection);
	if (filter->kind == FILTER_IS_NULL || filter->kind == FILTER_IS_NOT_NULL)
		return;
	Assert(vector->layout == filter->layout);
	if (filter->kind == FILTER_COMPARE && filter->layout == LAYOUT_INTEGER)
		select_integers(filter, vector, selection);
	else if (vector->codes != NULL)
		select_entries(filter, vector, selection);
	else
		select_values(filter, vector, selection);
}

void
filter_apply(Filter *filter, Batch *batch)
{
	narrow(filter, batch, &batch->selection);
}

/*
 * Runs filters on batches.
 *
 * Each loop stores every row, and advances its output by 1 or 0. That avoids a branch, which the
 * processor would mispredict. The output is a second list, because a load that may depend on the
 * last store stalls.
 */
#include "vector/filter.h"

#include "vector/kernels.h"

/* The answer for a dictionary entry. The first two are added to the count of kept rows. */
typedef enum Verdict
{
	VERDICT_REJECT,
	VERDICT_ACCEPT,
	VERDICT_UNKNOWN
} Verdict;

/* A dictionary up to this size is judged whole when it is first seen. */
#define SMALL_DICTIONARY 4096

static void narrow(Filter *filter, Batch *batch, Selection *selection);

/* Does the selection have every row up to its last? */
static inline bool
is_dense(const Selection *selection)
{
	return selection->rows[selection->count - 1] == selection->count - 1;
}

static void
keep_rows(Selection *selection, const bool *flags, bool wanted)
{
	RowNumber out[BATCH_ROWS];
	int kept = 0;

	for (int i = 0; i < selection->count; i++)
	{
		out[kept] = selection->rows[i];
		kept += flags[selection->rows[i]] == wanted;
	}
	selection_assign(selection, out, kept);
}

static void
select_by_nullness(const Vector *vector, bool wanted, Selection *selection)
{
	if (vector->nulls != NULL)
		keep_rows(selection, vector->nulls, wanted);
	else if (wanted)
		selection->count = 0;
}

/* Every comparison of integers is a test for lying inside one range, or outside it. */
static IntegerRange
range_of_comparison(const Filter *filter)
{
	bool outside = (filter->comparison & COMPARE_EQUAL) == 0;
	int inside = outside ? ~filter->comparison : filter->comparison;
	uint64 low = (inside & COMPARE_LESS) != 0 ? PG_INT64_MIN : filter->operand.integer;

	return (IntegerRange){
		low,
		(uint64) ((inside & COMPARE_GREATER) != 0 ? PG_INT64_MAX : filter->operand.integer) - low,
		outside};
}

static int
select_integers(const Filter *filter, const Vector *vector, const Selection *selection,
				RowNumber *out)
{
	IntegerRange range = range_of_comparison(filter);
	int kept = 0;

	if (vector->codes == NULL && is_dense(selection))
		return kernels->select_range(vector->cells, selection->count, range, out);
	for (int i = 0; i < selection->count; i++)
	{
		out[kept] = selection->rows[i];
		kept += ((uint64) vector_integer(vector, selection->rows[i]) - range.low <= range.width) !=
				range.outside;
	}
	return kept;
}

static bool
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

static int
select_values(const Filter *filter, const Vector *vector, const Selection *selection,
			  RowNumber *out)
{
	int kept = 0;

	for (int i = 0; i < selection->count; i++)
	{
		Value value = vector_cell(vector, selection->rows[i]);

		out[kept] = selection->rows[i];
		kept += accepts(filter, &value);
	}
	return kept;
}

/* In two passes, because decompressing a page pushes the sketch out of the processor's cache. */
static int
select_by_sketch(const KeySketch *sketch, const Vector *vector, const Selection *selection,
				 RowNumber *out)
{
	bool has_strings = vector->layout == LAYOUT_BYTES;
	const uint64 *words = sketch->words;
	uint64 word_mask = sketch->word_mask;
	uint64 hashes[BATCH_ROWS];
	int count = selection->count;
	int kept = 0;

	for (int i = 0; i < count; i++)
	{
		RowNumber row = selection->rows[i];

		hashes[i] = has_strings ? hash_of_bytes(((const Bytes *) vector->cells)[row])
								: hash_word(((const int64 *) vector->cells)[row]);
		__builtin_prefetch(&words[hashes[i] & word_mask]);
	}
	for (int i = 0; i < count; i++)
	{
		out[kept] = selection->rows[i];
		kept += key_sketch_has_hash(sketch, hashes[i]);
	}
	return kept;
}

/*
 * For LIKE on strings that lie in one buffer. One search runs through them all for the pattern's
 * longest literal, and only the strings that have it are matched in full.
 */
static int
select_by_search(const Filter *filter, const Vector *vector, const Selection *selection,
				 RowNumber *out)
{
	const Bytes *cells = vector->cells;
	const uint8 *end = cells[selection->rows[selection->count - 1]].data +
					   cells[selection->rows[selection->count - 1]].size;
	Bytes wanted = like_longest_literal(filter->pattern);
	const uint8 *found = NULL;
	int kept = 0;

	for (int i = 0; i < selection->count; i++)
	{
		Bytes text = cells[selection->rows[i]];
		bool matches;

		if (found == NULL || found < text.data)
		{
			found = kernels->search(bytes_of(text.data, end - text.data), wanted);
			if (found == NULL)
				found = end;
		}
		matches = found < text.data + text.size && like_matches(filter->pattern, text);
		out[kept] = selection->rows[i];
		kept += matches == (filter->kind == FILTER_LIKE);
	}
	return kept;
}

static void
judge_entry(const Filter *filter, const Vector *vector, uint32 code, uint8 *verdicts)
{
	Value value = vector_cell(vector, code);

	verdicts[code] = accepts(filter, &value) ? VERDICT_ACCEPT : VERDICT_REJECT;
}

/* Returns the verdicts by dictionary entry, with one for at least each entry that is selected. */
static const uint8 *
judge_entries(Filter *filter, const Vector *vector, const Selection *selection)
{
	uint8 *verdicts = scratch_reserve(&filter->verdicts, vector->dictionary_size);
	bool is_small = vector->dictionary_size <= SMALL_DICTIONARY;

	if (filter->verdicts_dictionary != vector->dictionary_id)
	{
		memset(verdicts, VERDICT_UNKNOWN, vector->dictionary_size);
		for (uint32 code = 0; is_small && code < vector->dictionary_size; code++)
			judge_entry(filter, vector, code, verdicts);
		filter->verdicts_dictionary = vector->dictionary_id;
	}
	for (int i = 0; !is_small && i < selection->count; i++)
		if (unlikely(verdicts[vector->codes[selection->rows[i]]] == VERDICT_UNKNOWN))
			judge_entry(filter, vector, vector->codes[selection->rows[i]], verdicts);
	return verdicts;
}

static int
select_entries(Filter *filter, const Vector *vector, const Selection *selection, RowNumber *out)
{
	const uint8 *verdicts = judge_entries(filter, vector, selection);
	const uint32 *codes = vector->codes;
	size_t count = selection->count;
	size_t kept = 0;

#pragma GCC unroll 4
	for (size_t i = 0; i < count; i++)
	{
		RowNumber row = selection->rows[i];

		out[kept] = row;
		kept += verdicts[codes[row]];
	}
	return (int) kept;
}

/* The outcome, from -1 to 1, picks the matching bit of the Comparison. */
static int
select_by_other_column(const Filter *filter, const Vector *vector, const Vector *other,
					   const Selection *selection, RowNumber *out)
{
	int kept = 0;

	for (int i = 0; i < selection->count; i++)
	{
		RowNumber row = selection->rows[i];

		out[kept] = row;
		kept += (filter->comparison >>
					 (1 + THREE_WAY(vector_integer(vector, row), vector_integer(other, row))) &
				 1) &
				!vector_is_null(other, row);
	}
	return kept;
}

/* Chooses the loop for a leaf. The selection has no NULLs. Returns the number of rows in out. */
static int
select_rows(Filter *filter, Batch *batch, const Vector *vector, const Selection *selection,
			RowNumber *out)
{
	Assert(vector->layout == filter->layout);
	if (filter->kind == FILTER_COMPARE_COLUMNS)
		return select_by_other_column(filter, vector, batch_column(batch, filter->other_column),
									  selection, out);
	if (filter->kind == FILTER_COMPARE && filter->layout == LAYOUT_INTEGER &&
		(vector->codes == NULL || vector->dictionary_size > SMALL_DICTIONARY))
		return select_integers(filter, vector, selection, out);
	if (vector->codes != NULL)
		return select_entries(filter, vector, selection, out);
	if (filter->kind == FILTER_SKETCH && filter->layout != LAYOUT_WIDE)
		return select_by_sketch(filter->sketch, vector, selection, out);
	if (filter->pattern != NULL && vector->strings_are_in_order &&
		like_longest_literal(filter->pattern).size > 1)
		return select_by_search(filter, vector, selection, out);
	return select_values(filter, vector, selection, out);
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
narrow_by_leaf(Filter *filter, Batch *batch, Selection *selection)
{
	const Vector *vector = batch_column(batch, filter->column);
	RowNumber out[BATCH_ROWS + KERNEL_SLACK];

	select_by_nullness(vector, filter->kind == FILTER_IS_NULL, selection);
	if (filter->kind != FILTER_IS_NULL && filter->kind != FILTER_IS_NOT_NULL &&
		selection->count > 0)
		selection_assign(selection, out, select_rows(filter, batch, vector, selection, out));
}

static void
narrow(Filter *filter, Batch *batch, Selection *selection)
{
	check_stack_depth();
	if (filter->kind == FILTER_AND)
		for (int i = 0; i < filter->children.count && selection->count > 0; i++)
			narrow(filter->children.items[i], batch, selection);
	else if (filter->kind == FILTER_OR)
		select_any(filter, batch, selection);
	else
		narrow_by_leaf(filter, batch, selection);
}

void
filter_apply(Filter *filter, Batch *batch)
{
	narrow(filter, batch, &batch->selection);
}

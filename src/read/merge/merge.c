#include "read/merge/merge.h"

#include "base/settings.h"
#include "read/merge/ranked_merge.h"

/* Each round of merging in bulk does some work for every input. */
#define MAX_BULK_INPUTS 32

/* A sorted run, and how far the merge has come in it. */
typedef struct Input
{
	SortedRun run;
	int number; /* its index in Merger.inputs */
	Batch *batch;
	int index;					 /* of the current record, in the batch's selection */
	uint64 prefix;				 /* order_prefix() of the current key's first column */
	Value *record;				 /* the current record's values, as far as they are needed */
	Scratch ranked;				 /* for take_ranked_keys() */
	uint64 prefixes[BATCH_ROWS]; /* by index */
} Input;

typedef struct Merger
{
	BatchSource source;
	Batch batch;
	const MergeRules *rules;
	Filter *filter;
	bool prefix_decides;		/* equal prefixes mean equal keys */
	bool highest_sequence_wins; /* no other column or option has a say */
	MemoryContext context;
	MemoryContext batch_context;

	ArrayOf(Input *) inputs;
	ArrayOf(Input *) heap;		/* the least key first */
	ArrayOf(Input *) exhausted; /* those whose batches are used up */
	Input **tied;				/* the inputs that have the current key */
	const Value **records;		/* their records, for the engine */
	Value *folded;				/* the engine's result */

	/* For merging in bulk, which uses the heap as a mere list. */
	bool merges_in_bulk;
	Scratch merged_space;
	RankedList merged; /* not emitted yet */

	/*
	 * The output batch. When picking, each row refers to an input and a row of that input's batch.
	 */
	int row_count;
	int picked_inputs[BATCH_ROWS];
	RowNumber picked_rows[BATCH_ROWS];
	const Vector **input_vectors;
	VectorSpace **spaces; /* by column; NULL until needed */
} Merger;

static inline int
current_row(const Input *input)
{
	return input->batch->selection.rows[input->index];
}

static inline Value
current_value(const Input *input, int column)
{
	return vector_value(batch_column(input->batch, column), current_row(input));
}

static int
compare_whole_keys(const MergeRules *rules, const Input *a, const Input *b)
{
	array_each(column, rules->keys)
	{
		Value left = current_value(a, (int) column);
		Value right = current_value(b, (int) column);
		int order = value_compare(rules->columns.items[column]->type.layout, &left, &right);

		if (order != 0)
			return order;
	}
	return 0;
}

static inline int
compare_inputs(const Merger *merger, const Input *a, const Input *b)
{
	if (a->prefix != b->prefix || merger->prefix_decides)
		return THREE_WAY(a->prefix, b->prefix);
	return compare_whole_keys(merger->rules, a, b);
}

static inline void
heap_push(Merger *merger, Input *input)
{
	Input **heap = merger->heap.items;
	int at = merger->heap.count++;

	for (; at > 0 && compare_inputs(merger, input, heap[(at - 1) / 2]) < 0; at = (at - 1) / 2)
		heap[at] = heap[(at - 1) / 2];
	heap[at] = input;
}

static inline Input *
heap_pop(Merger *merger)
{
	Input **heap = merger->heap.items;
	Input *least = heap[0];
	int count = --merger->heap.count;
	int at = 0;

	for (int child = 1; child < count; at = child, child = 2 * child + 1)
	{
		if (child + 1 < count && compare_inputs(merger, heap[child + 1], heap[child]) < 0)
			child++;
		if (compare_inputs(merger, heap[child], heap[count]) >= 0)
			break;
		heap[at] = heap[child];
	}
	heap[at] = heap[count];
	Assert(count == 0 || compare_inputs(merger, least, heap[0]) <= 0);
	return least;
}

/* Fetches the input's next batch and puts it on the heap. An input that has ended is forgotten. */
static void
refill(Merger *merger, Input *input)
{
	const Selection *selection;
	const Vector *keys;

	input->batch = input->run.source->next(input->run.source);
	if (input->batch == NULL)
		return;
	selection = &input->batch->selection;
	keys = batch_column(input->batch, (int) merger->rules->keys.items[0]);
	Assert(selection->count > 0);
	Assert(keys->layout == merger->rules->columns.items[merger->rules->keys.items[0]]->type.layout);
	if (merger->prefix_decides)
		for (int i = 0; i < selection->count; i++)
			input->prefixes[i] = order_prefix(
				LAYOUT_INTEGER, &(Value){.integer = vector_integer(keys, selection->rows[i])});
	else
		for (int i = 0; i < selection->count; i++)
		{
			Value key = vector_value(keys, selection->rows[i]);

			input->prefixes[i] = order_prefix(keys->layout, &key);
		}
	input->index = 0;
	input->prefix = input->prefixes[0];
	heap_push(merger, input);
}

/* Returns false if the input's batch is used up. */
static inline bool
advance(Merger *merger, Input *input)
{
	if (++input->index == input->batch->selection.count)
	{
		merger->exhausted.items[merger->exhausted.count++] = input;
		return false;
	}
	input->prefix = input->prefixes[input->index];
	return true;
}

static VectorSpace *
column_space(Merger *merger, int column)
{
	if (merger->spaces[column] == NULL)
		merger->spaces[column] = MemoryContextAlloc(merger->context, sizeof(VectorSpace));
	return merger->spaces[column];
}

static inline void
emit_pick(Merger *merger, const Input *input)
{
	Assert(merger->row_count < BATCH_ROWS);
	merger->picked_inputs[merger->row_count] = input->number;
	merger->picked_rows[merger->row_count++] = current_row(input);
}

static void
emit_values(Merger *merger, const Value *row)
{
	FieldArray columns = merger->rules->columns;

	for (int column = 0; column < columns.count; column++)
		space_store(column_space(merger, column), columns.items[column]->type.layout,
					merger->row_count, row[column]);
	merger->row_count++;
}

/* An engine that picks needs only the columns that order the records. */
static void
fetch_record(const MergeRules *rules, Input *input)
{
	if (!engine_picks(rules))
	{
		for (int column = 0; column < rules->columns.count; column++)
			input->record[column] = current_value(input, column);
		return;
	}
	array_each(column, rules->sequence_fields)
		input->record[column] = current_value(input, (int) column);
	input->record[rules->sequence] = current_value(input, rules->sequence);
	input->record[rules->kind] = current_value(input, rules->kind);
}

/*
 * Sorts the tied inputs by the age of their records, the oldest first, and returns how many count.
 * If levels are cumulative, only the lowest level above 0 counts beside level 0, as in Java's
 * LookupMergeFunction. The other inputs go to the end of the array, since they must still advance.
 */
static int
order_records(Merger *merger, int count)
{
	Input **tied = merger->tied;
	int64 lowest_level = PG_INT64_MAX;
	int kept = 0;

	for (int i = 0; i < count; i++)
		if (tied[i]->run.level > 0 && merger->rules->levels_are_cumulative)
			lowest_level = Min(lowest_level, tied[i]->run.level);
	for (int i = 0; i < count; i++)
	{
		Input *input = tied[i];
		int at = kept;

		if (input->run.level > lowest_level)
			continue;
		fetch_record(merger->rules, input);
		tied[i] = tied[kept++];
		for (;
			 at > 0 && compare_record_ages(merger->rules, tied[at - 1]->record, input->record) > 0;
			 at--)
			tied[at] = tied[at - 1];
		tied[at] = input;
	}
	for (int i = 0; i < kept; i++)
	{
		Assert(i == 0 ||
			   compare_record_ages(merger->rules, tied[i - 1]->record, tied[i]->record) <= 0);
		merger->records[i] = tied[i]->record;
	}
	return kept;
}

/*
 * The tied input with the highest sequence number, or NULL if two have it and the kind must decide.
 */
static inline const Input *
find_highest_sequence(const Merger *merger, int count)
{
	const Input *winner = NULL;
	int64 highest = PG_INT64_MIN;

	for (int i = 0; i < count; i++)
	{
		const Input *input = merger->tied[i];
		int64 sequence =
			vector_integer(batch_column(input->batch, merger->rules->sequence), current_row(input));

		if (sequence >= highest)
			winner = sequence > highest ? input : NULL;
		highest = Max(highest, sequence);
	}
	return winner;
}

/* Emits the one record that results from the count tied inputs, if any does. */
static void
emit_key(Merger *merger, int count)
{
	const MergeRules *rules = merger->rules;
	const Input *winner =
		merger->highest_sequence_wins ? find_highest_sequence(merger, count) : NULL;

	if (winner != NULL)
		emit_pick(merger, winner);
	else if (engine_picks(rules))
	{
		int picked = engine_pick(rules, merger->records, order_records(merger, count));

		if (picked >= 0)
			emit_pick(merger, merger->tied[picked]);
	}
	else
	{
		int kept = order_records(merger, count);
		MemoryContext caller = MemoryContextSwitchTo(merger->batch_context);

		if (rules->applies_lone_records && merger->tied[0]->run.level == 0)
		{
			engine_apply(rules, merger->records, kept, merger->folded);
			emit_values(merger, merger->folded);
		}
		else if (engine_fold(rules, merger->records, kept, merger->folded))
			emit_values(merger, merger->folded);
		MemoryContextSwitchTo(caller);
	}
}

/* Emits the input's records up to the next key of any other input, without using the heap. */
static inline void
emit_lone_keys(Merger *merger, Input *input)
{
	const Input *rival = merger->heap.count > 0 ? merger->heap.items[0] : NULL;

	do
	{
		emit_pick(merger, input);
		if (!advance(merger, input))
			return;
	} while (merger->row_count < BATCH_ROWS &&
			 (rival == NULL || compare_inputs(merger, input, rival) < 0));
	heap_push(merger, input);
}

static void
fill_batch(Merger *merger)
{
	bool picks = engine_picks(merger->rules);

	while (merger->exhausted.count == 0 && merger->row_count < BATCH_ROWS)
	{
		Input *least = heap_pop(merger);
		int count = 1;

		merger->tied[0] = least;
		while (merger->heap.count > 0 && compare_inputs(merger, merger->heap.items[0], least) == 0)
			merger->tied[count++] = heap_pop(merger);
		if (count == 1 && picks)
		{
			emit_lone_keys(merger, least);
			continue;
		}
		emit_key(merger, count);
		for (int i = 0; i < count; i++)
			if (advance(merger, merger->tied[i]))
				heap_push(merger, merger->tied[i]);
	}
}

/*
 * Takes the input's keys up to the limit. The rank is the sequence number, with one more bit that
 * makes a retraction lose a tie, as in compare_record_ages().
 */
static RankedList
take_ranked_keys(const Merger *merger, Input *input, uint64 limit)
{
	const Selection *selection = &input->batch->selection;
	RankedList list = {
		scratch_reserve(&input->ranked, (selection->count - input->index) * sizeof(RankedKey))};
	Vector sequences = *batch_column(input->batch, merger->rules->sequence);
	Vector kinds = *batch_column(input->batch, merger->rules->kind);
	bool is_constant = sequences.dictionary_size == 1 && kinds.dictionary_size == 1;
	int64 rank = 0;
	int index = input->index;

	for (; index < selection->count && input->prefixes[index] <= limit; index++)
	{
		int row = selection->rows[index];

		if (!is_constant || list.count == 0)
			rank =
				vector_integer(&sequences, row) * 2 + !is_retraction(vector_integer(&kinds, row));
		list.items[list.count++] = (RankedKey){input->prefixes[index], rank, input->number, row};
	}
	input->index = index;
	return list;
}

/* Merges all keys up to the end of the batch that ends first. */
static void
merge_in_bulk(Merger *merger)
{
	RankedList lists[MAX_BULK_INPUTS];
	uint64 limit = PG_UINT64_MAX;
	int count = merger->heap.count;

	Assert(count > 0 && count <= MAX_BULK_INPUTS);
	array_each(input, merger->heap)
		limit = Min(limit, input->prefixes[input->batch->selection.count - 1]);
	merger->heap.count = 0;
	for (int i = 0; i < count; i++)
	{
		Input *input = merger->heap.items[i];

		lists[i] = take_ranked_keys(merger, input, limit);

		/* Keys out of order, as in a damaged file, must not keep an input from ending. */
		if (input->index == input->batch->selection.count ||
			input->prefixes[input->batch->selection.count - 1] == limit)
			merger->exhausted.items[merger->exhausted.count++] = input;
		else
			merger->heap.items[merger->heap.count++] = input;
	}
	merger->merged = merge_ranked_lists(lists, count, &merger->merged_space);
}

static void
fill_batch_in_bulk(Merger *merger)
{
	if (merger->merged.count == 0)
		merge_in_bulk(merger);
	merger->row_count = Min(merger->merged.count, BATCH_ROWS);
	for (int i = 0; i < merger->row_count; i++)
	{
		merger->picked_inputs[i] = (int) merger->merged.items[i].input;
		merger->picked_rows[i] = merger->merged.items[i].row;
	}
	merger->merged.items += merger->row_count;
	merger->merged.count -= merger->row_count;
}

static Batch *
next_batch(BatchSource *source)
{
	Merger *merger = container_of(source, Merger, source);

	do
	{
		CHECK_FOR_INTERRUPTS();
		MemoryContextReset(merger->batch_context);
		while (merger->merged.count == 0 && merger->exhausted.count > 0)
			refill(merger, merger->exhausted.items[--merger->exhausted.count]);
		if (merger->merged.count == 0 && merger->heap.count == 0)
			return NULL;
		merger->row_count = 0;
		if (merger->merges_in_bulk)
			fill_batch_in_bulk(merger);
		else
			fill_batch(merger);
		batch_reset(&merger->batch, merger->row_count);
		filter_apply(merger->filter, &merger->batch);
	} while (merger->batch.selection.count == 0);
	return &merger->batch;
}

/*
 * A record that loses may have a value that cannot be cast. The error is therefore put off until
 * gather_cells() meets a winner that has one, unless the column decides who wins.
 */
static const Vector *
load_input_column(const Merger *merger, Batch *batch, int column)
{
	const Vector *vector;

	batch->defers_faults = true;
	array_each(ordering, merger->rules->sequence_fields)
		batch->defers_faults &= ordering != column;
	vector = batch_column(batch, column);
	batch->defers_faults = false;
	return vector;
}

/* Copies the picked rows' values of a column. It is inlined so that the width is a constant. */
static pg_attribute_always_inline void
gather_cells(Merger *merger, int column, const size_t width, VectorSpace *space)
{
	const Selection *selection = &merger->batch.selection;
	const Vector **vectors = merger->input_vectors;
	int count = selection->count;

	memset(vectors, 0, merger->inputs.count * sizeof(Vector *));
	memset(space->nulls, false, merger->row_count);
	for (int i = 0; i < count; i++)
	{
		int row = selection->rows[i];
		int input = merger->picked_inputs[row];
		int picked = merger->picked_rows[row];
		const Vector *vector = vectors[input];

		if (unlikely(vector == NULL))
			vector = vectors[input] =
				load_input_column(merger, merger->inputs.items[input]->batch, column);
		Assert(layout_width(vector->layout) == width);
		if (unlikely(vector->faults != NULL) && vector->faults->rows[picked])
			vector->faults->raise(vector->faults);
		memcpy((char *) space->wides + row * width,
			   (const char *) vector->cells + vector_cell_index(vector, picked) * width, width);
		if (vector->nulls != NULL)
			space->nulls[row] = vector->nulls[picked];
	}
}

/* When folding, emit_values() has filled the column already. */
static void
load_column(Batch *batch, int column, Vector *out)
{
	Merger *merger = container_of(batch, Merger, batch);
	Layout layout = merger->rules->columns.items[column]->type.layout;
	VectorSpace *space = column_space(merger, column);

	if (engine_picks(merger->rules) && layout_width(layout) == 8)
		gather_cells(merger, column, 8, space);
	else if (engine_picks(merger->rules))
		gather_cells(merger, column, 16, space);
	*out = space_vector(space, layout, batch->row_count);
}

/* Do equal prefixes of the first key column mean equal keys? */
static bool
prefix_is_whole_key(const MergeRules *rules)
{
	const DataType *type = &rules->columns.items[rules->keys.items[0]]->type;

	return rules->keys.count == 1 && type->layout == LAYOUT_INTEGER && !type->nullable;
}

BatchSource *
merge_open(const MergeRules *rules, SortedRunArray runs, Filter *filter)
{
	Merger *merger = palloc0(sizeof(Merger));

	merger->source.next = next_batch;
	batch_init(&merger->batch, rules->columns.count, load_column);
	merger->rules = rules;
	merger->filter = filter;
	merger->prefix_decides = prefix_is_whole_key(rules);
	merger->highest_sequence_wins = rules->schema->engine == ENGINE_DEDUPLICATE &&
									rules->sequence_fields.count == 0 && !rules->ignores_deletes &&
									!rules->levels_are_cumulative;
	merger->merges_in_bulk = settings.bulk_merge && merger->prefix_decides &&
							 merger->highest_sequence_wins && runs.count <= MAX_BULK_INPUTS;
	scratch_init(&merger->merged_space);
	merger->context = CurrentMemoryContext;
	merger->batch_context = context_create("Paimon merged values");
	merger->tied = palloc(runs.count * sizeof(Input *));
	merger->records = palloc(runs.count * sizeof(Value *));
	merger->folded = palloc(rules->columns.count * sizeof(Value));
	merger->input_vectors = palloc(runs.count * sizeof(Vector *));
	merger->spaces = palloc0(rules->columns.count * sizeof(VectorSpace *));

	array_each(run, runs)
	{
		Input *input = palloc(sizeof(Input));

		input->run = run;
		scratch_init(&input->ranked);
		input->number = merger->inputs.count;
		input->record = palloc(rules->columns.count * sizeof(Value));
		array_push(merger->inputs, input);
		array_push(merger->exhausted, input);
		array_push(merger->heap, input);
	}

	/* The pushes only reserved room. Each input joins the heap when it gets its first batch. */
	merger->heap.count = 0;
	return &merger->source;
}

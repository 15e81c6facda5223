#include "write/sort/sort.h"

#include "read/merge/merge.h"

#define MAX_RUNS_AT_ONCE 32
#define PREFETCH_DISTANCE 8
#define CACHE_LINE_SIZE 64

typedef struct SortItem
{
	uint64 prefix;
	const Value *record;
} SortItem;

typedef ArrayOf(SortItem) SortItemArray;

/* Reads a run in which a key can have several records. */
typedef struct RunCursor
{
	BatchSource *source;
	Batch *batch; /* NULL at the end */
	int row;
	Value *record;
	SortItem item;
} RunCursor;

/* Merges the records of one key after another, which arrive in order. */
typedef struct KeyMerger
{
	const MergeRules *rules;
	SpoolRun *output;
	size_t memory_limit;
	size_t shrunk_size;	   /* of the context, after the current key's records were last merged */
	MemoryContext context; /* of the current key's records */
	MemoryContext spare;
	ArrayOf(const Value *) records;
	Value *row;
} KeyMerger;

static int
by_key_then_age(const void *a, const void *b, void *rules)
{
	const SortItem *left = a;
	const SortItem *right = b;
	int order = THREE_WAY(left->prefix, right->prefix);

	if (order == 0)
		order = compare_record_keys(rules, left->record, right->record);
	return order != 0 ? order : compare_record_ages(rules, left->record, right->record);
}

/* The record and its strings, in one piece. */
static SortItem
copy_record(const MergeRules *rules, const Value *row)
{
	FieldArray columns = rules->columns;
	size_t size = columns.count * sizeof(Value);
	int first_key = (int) rules->keys.items[0];
	Value *copy;
	uint8 *next;

	for (int i = 0; i < columns.count; i++)
		if (columns.items[i]->type.layout == LAYOUT_BYTES && !row[i].is_null)
			size += row[i].bytes.size;
	copy = memcpy(palloc(size), row, columns.count * sizeof(Value));
	next = (uint8 *) (copy + columns.count);
	for (int i = 0; i < columns.count; i++)
		if (columns.items[i]->type.layout == LAYOUT_BYTES && !row[i].is_null)
		{
			copy[i].bytes.data = memcpy(next, row[i].bytes.data, row[i].bytes.size);
			next += row[i].bytes.size;
		}
	return (SortItem){order_prefix(columns.items[first_key]->type.layout, &copy[first_key]), copy};
}

/* Sorted records lie scattered in memory. The last line is for their first strings. */
static inline void
prefetch_record(const MergeRules *rules, const Value *record)
{
	for (size_t at = 0; at <= rules->columns.count * sizeof(Value) + CACHE_LINE_SIZE;
		 at += CACHE_LINE_SIZE)
		__builtin_prefetch((const char *) record + at);
}

static SpoolRun *
write_run(const MergeRules *rules, SortItemArray items, Spool *spool)
{
	MemoryContext folding = context_create("Paimon folded values");
	Value *row = palloc(rules->columns.count * sizeof(Value));
	SpoolRun *run = spool_start_run(spool);
	ArrayOf(const Value *) records = {0};

	array_sort(items, by_key_then_age, unconstify(MergeRules *, rules));
	for (int start = 0; start < items.count; start += records.count)
	{
		const SortItem *first = &items.items[start];
		MemoryContext caller;

		CHECK_FOR_INTERRUPTS();

		/* The order of prefixes has to agree with that of whole keys, by which runs are merged. */
		Assert(start == 0 || compare_record_keys(rules, first[-1].record, first->record) < 0);
		prefetch_record(rules, items.items[Min(start + PREFETCH_DISTANCE, items.count - 1)].record);
		records.count = 0;
		do
			array_push(records, first[records.count].record);
		while (start + records.count < items.count &&
			   first[records.count].prefix == first->prefix &&
			   compare_record_keys(rules, first[records.count].record, first->record) == 0);

		caller = MemoryContextSwitchTo(folding);
		if (engine_fold(rules, records.items, records.count, row))
			spool_append(run, row);
		MemoryContextSwitchTo(caller);
		MemoryContextReset(folding);
	}
	return run;
}

static SpoolRun *
write_unfolded_run(const MergeRules *rules, SortItemArray items, Spool *spool)
{
	SpoolRun *run = spool_start_run(spool);

	array_sort(items, by_key_then_age, unconstify(MergeRules *, rules));
	array_each(item, items)
		spool_append(run, item.record);
	return run;
}

static void
finish_key(KeyMerger *merger)
{
	MemoryContext caller = MemoryContextSwitchTo(merger->context);

	if (merger->records.count > 0 &&
		engine_fold(merger->rules, merger->records.items, merger->records.count, merger->row))
		spool_append(merger->output, merger->row);
	MemoryContextSwitchTo(caller);
	MemoryContextReset(merger->context);
	merger->shrunk_size = 0;
	memset(&merger->records, 0, sizeof(merger->records));
}

/*
 * When one key's records fill the memory, those so far are merged into one. They are its oldest, so
 * the row comes out the same. That one may be large, so the next time waits for as much again.
 */
static void
shrink_key(KeyMerger *merger)
{
	MemoryContext full = merger->context;
	MemoryContext caller = MemoryContextSwitchTo(full);

	engine_fold(merger->rules, merger->records.items, merger->records.count, merger->row);
	merger->context = merger->spare;
	merger->spare = full;
	MemoryContextSwitchTo(merger->context);
	memset(&merger->records, 0, sizeof(merger->records));
	array_push(merger->records, copy_record(merger->rules, merger->row).record);
	MemoryContextSwitchTo(caller);
	MemoryContextReset(full);
	merger->shrunk_size = MemoryContextMemAllocated(merger->context, false);
}

static void
fold_record(KeyMerger *merger, const Value *record)
{
	MemoryContext caller;

	Assert(merger->records.count == 0 ||
		   compare_record_keys(merger->rules, merger->records.items[0], record) <= 0);
	if (merger->records.count > 0 &&
		compare_record_keys(merger->rules, merger->records.items[0], record) != 0)
		finish_key(merger);
	else if (MemoryContextMemAllocated(merger->context, false) >
			 Max(merger->memory_limit, 2 * merger->shrunk_size))
		shrink_key(merger);
	caller = MemoryContextSwitchTo(merger->context);
	array_push(merger->records, copy_record(merger->rules, record).record);
	MemoryContextSwitchTo(caller);
}

static void
advance_cursor(const MergeRules *rules, RunCursor *cursor)
{
	int first_key = (int) rules->keys.items[0];

	if (cursor->batch == NULL || ++cursor->row == cursor->batch->row_count)
	{
		cursor->batch = cursor->source->next(cursor->source);
		cursor->row = 0;
	}
	if (cursor->batch == NULL)
		return;
	Assert(cursor->batch->selection.count == cursor->batch->row_count);
	batch_row(cursor->batch, cursor->row, rules->columns.count, cursor->record);
	cursor->item = (SortItem){
		order_prefix(rules->columns.items[first_key]->type.layout, &cursor->record[first_key]),
		cursor->record};
}

static RunCursor *
least_cursor(const MergeRules *rules, RunCursor *cursors, int count)
{
	RunCursor *least = NULL;

	for (RunCursor *cursor = cursors; cursor < cursors + count; cursor++)
		if (cursor->batch != NULL &&
			(least == NULL ||
			 by_key_then_age(&cursor->item, &least->item, unconstify(MergeRules *, rules)) < 0))
			least = cursor;
	return least;
}

static SpoolRun *
join_unfolded_runs(const MergeRules *rules, SpoolRunArray runs, Spool *spool, size_t memory_limit,
				   bool folds)
{
	MemoryContext context = context_create("Paimon merge pass");
	MemoryContext caller = MemoryContextSwitchTo(context);
	size_t record_size = rules->columns.count * sizeof(Value);
	RunCursor *cursors = palloc(runs.count * sizeof(RunCursor));
	KeyMerger merger = {rules,
						spool_start_run(spool),
						memory_limit,
						.context = context_create("Paimon records of a key"),
						.spare = context_create("Paimon records of a key"),
						.row = palloc(record_size)};

	for (int i = 0; i < runs.count; i++)
	{
		cursors[i] = (RunCursor){spool_read(runs.items[i]), .record = palloc(record_size)};
		advance_cursor(rules, &cursors[i]);
	}
	for (RunCursor *least; (least = least_cursor(rules, cursors, runs.count)) != NULL;
		 advance_cursor(rules, least))
	{
		if (folds)
			fold_record(&merger, least->record);
		else
			spool_append(merger.output, least->record);
	}
	finish_key(&merger);
	array_each(run, runs)
		spool_clear(run);
	MemoryContextSwitchTo(caller);
	MemoryContextDelete(context);
	return merger.output;
}

/* Joins the oldest runs into a new one, until the rest can all be open at once. */
static SpoolRunArray
fold_runs(const MergeRules *rules, SpoolRunArray runs, Spool *spool, size_t memory_limit)
{
	SpoolRunArray folded = {0};
	int first = 0;

	for (; runs.count - first > MAX_RUNS_AT_ONCE; first += MAX_RUNS_AT_ONCE)
	{
		SpoolRun *joined =
			join_unfolded_runs(rules, (SpoolRunArray){runs.items + first, MAX_RUNS_AT_ONCE}, spool,
							   memory_limit, false);

		array_push(runs, joined);
	}
	array_push(folded,
			   join_unfolded_runs(rules, (SpoolRunArray){runs.items + first, runs.count - first},
								  spool, memory_limit, true));
	return folded;
}

SpoolRunArray
sort_into_runs(const MergeRules *rules, BatchSource *records, Spool *spool, size_t memory_limit)
{
	MemoryContext context = context_create("Paimon sort");
	Value *row = palloc(rules->columns.count * sizeof(Value));
	SpoolRunArray runs = {0};
	SortItemArray items = {0};
	bool defers_folding = false;
	Batch *batch;

	do
	{
		SpoolRun *run = NULL;
		MemoryContext caller;

		batch = records->next(records);
		caller = MemoryContextSwitchTo(context);
		for (int i = 0; batch != NULL && i < batch->selection.count; i++)
		{
			batch_row(batch, batch->selection.rows[i], rules->columns.count, row);
			array_push(items, copy_record(rules, row));
		}
		if (items.count > 0 && (batch == NULL || MemoryContextMemAllocated(context, false) >
													 Min(memory_limit, MaxAllocSize)))
		{
			/* An engine that folds records can come to another row if it meets them in groups. */
			defers_folding |= batch != NULL && !engine_picks(rules);
			run = (defers_folding ? write_unfolded_run : write_run)(rules, items, spool);
		}
		MemoryContextSwitchTo(caller);
		if (run != NULL)
		{
			array_push(runs, run);
			MemoryContextReset(context);
			items = (SortItemArray){0};
		}
	} while (batch != NULL);
	MemoryContextDelete(context);
	return defers_folding ? fold_runs(rules, runs, spool, Min(memory_limit, MaxAllocSize)) : runs;
}

static BatchSource *
open_merge(const MergeRules *rules, SpoolRun *const *runs, int count, Filter *filter)
{
	SortedRunArray inputs = {0};

	if (count == 1 && filter->children.count == 0)
		return spool_read(runs[0]);
	for (int i = 0; i < count; i++)
		array_push(inputs, (SortedRun){spool_read(runs[i]), 0});
	return merge_open(rules, inputs, filter);
}

static SpoolRun *
join_runs(const MergeRules *rules, SpoolRun *const *runs, int count, Spool *spool)
{
	MemoryContext context = context_create("Paimon merge pass");
	MemoryContext caller = MemoryContextSwitchTo(context);
	BatchSource *merged = open_merge(rules, runs, count, filter_junction(FILTER_AND));
	SpoolRun *joined = spool_start_run(spool);

	for (Batch *batch; (batch = merged->next(merged)) != NULL;)
		spool_append_batch(joined, batch);
	for (int i = 0; i < count; i++)
		spool_clear(runs[i]);
	MemoryContextSwitchTo(caller);
	MemoryContextDelete(context);
	return joined;
}

BatchSource *
merge_spooled_runs(const MergeRules *rules, SpoolRunArray runs, Spool *spool, Filter *filter)
{
	/* Only neighbours are joined, so that an engine still sees each key's records in order. */
	while (runs.count > MAX_RUNS_AT_ONCE)
	{
		SpoolRunArray longer = {0};

		for (int start = 0; start < runs.count; start += MAX_RUNS_AT_ONCE)
			array_push(longer, join_runs(rules, runs.items + start,
										 Min(runs.count - start, MAX_RUNS_AT_ONCE), spool));
		runs = longer;
	}
	return open_merge(rules, runs.items, runs.count, filter);
}

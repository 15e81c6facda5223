#include "read/scan.h"

#include "base/settings.h"
#include "read/lookahead.h"
#include "read/merge/merge.h"
#include "read/plan/index_probe.h"
#include "read/plan/second_scan.h"
#include "read/row_kinds.h"
#include "read/segment_reader.h"
#include "table/schema/options.h"

/* Yields the batches of one source after another, each opened in a fresh context. */
typedef struct Chain
{
	BatchSource source;
	BatchSource *(*open_next)(struct Chain *chain); /* returns NULL at the end */
	MemoryContext context;
	BatchSource *current;
} Chain;

typedef struct Scan
{
	Chain chain;
	const ScanSpec *spec;
	SplitSupplier supplier;
	void *argument;
	Lookahead *lookahead; /* or NULL */
	MemoryContext context;
	struct Scan *second; /* opens the splits of the second branch; its own chain is unused */

	/* For merging; made when the first merge needs them. */
	const MergeRules *rules;
	Filter *key_filter;	  /* runs on each file, before the merge */
	Filter *value_filter; /* runs on the merged rows */
} Scan;

/* Reads the segments of one sorted run, one after another. */
typedef struct RunReader
{
	Chain chain;
	const Scan *scan;
	SegmentArray segments;
	int next;
} RunReader;

typedef struct SplitList
{
	SplitArray splits;
	int next;
} SplitList;

static bool
open_next_in_chain(Chain *chain)
{
	MemoryContext caller = MemoryContextSwitchTo(chain->context);

	chain->current = NULL;
	MemoryContextReset(chain->context);
	chain->current = chain->open_next(chain);
	MemoryContextSwitchTo(caller);
	return chain->current != NULL;
}

static Batch *
next_in_chain(BatchSource *source)
{
	Chain *chain = container_of(source, Chain, source);
	MemoryContext caller = MemoryContextSwitchTo(chain->context);
	Batch *batch = NULL;

	while (chain->current == NULL || (batch = chain->current->next(chain->current)) == NULL)
		if (!open_next_in_chain(chain))
			break;
	MemoryContextSwitchTo(caller);
	return batch;
}

static Chain
create_chain(BatchSource *(*open_next)(Chain *chain))
{
	return (Chain){.source.next = next_in_chain,
				   .open_next = open_next,
				   .context = context_create("Paimon files")};
}

Filter *
without_retractions(Filter *filter, int kind_column)
{
	Filter *both = filter_junction(FILTER_AND);

	filter_add(both, filter_compare(kind_column, LAYOUT_INTEGER, COMPARE_UNEQUAL,
									(Value){.integer = ROW_UPDATE_BEFORE}));
	filter_add(both, filter_compare(kind_column, LAYOUT_INTEGER, COMPARE_UNEQUAL,
									(Value){.integer = ROW_DELETE}));
	filter_add(both, filter);
	return both;
}

/* A key whose last record is a retraction has no row (Java's DropDeleteReader). */
static bool
must_drop_retractions(const ScanSpec *spec, const Split *split)
{
	if (spec->keeps_retractions)
		return false;
	array_each(segment, split->segments)
		if (segment->anchor->file.retraction_count != 0)
			return true;
	return !settings.merge_skipping;
}

/*
 * A query yields a key's only record as it is (Java's ReducerMergeFunctionWrapper). But a
 * compaction by lookup passes it through the engine (LookupMergeFunction). A sum then stays right
 * if a retraction comes before the value that it retracts. Where level 0 is hidden, a query meets
 * it only to show what that compaction will.
 */
static bool
applies_lone_records(const ScanSpec *spec)
{
	const TableSchema *schema = spec->view->schema;

	if (schema->engine != ENGINE_AGGREGATION && schema->engine != ENGINE_PARTIAL_UPDATE)
		return false;
	return spec->for_rewrite ? compacts_by_lookup(schema)
							 : hides_level_zero(schema) && !spec->keeps_retractions;
}

static BatchSource *
open_unmerged(const ScanSpec *spec, const Split *split)
{
	FieldArray columns = fields_copy(spec->columns);
	Filter *filter = spec->filter;

	if (schema_has_primary_key(spec->view->schema) && must_drop_retractions(spec, split))
		filter = without_retractions(filter, fields_include(&columns, &value_kind_field));
	return segment_reader_open(spec, split->segments.items[0], columns, filter, split->first_row,
							   split->end_row);
}

static BatchSource *
open_next_segment(Chain *chain)
{
	RunReader *run = container_of(chain, RunReader, chain);
	const Segment *segment;

	if (run->next == run->segments.count)
		return NULL;
	segment = run->segments.items[run->next++];
	return segment_reader_open(run->scan->spec, segment, run->scan->rules->columns,
							   run->scan->key_filter, 0, segment->anchor->file.row_count);
}

/*
 * Only conditions on the key may run before the merge, as in Java's MergeFileSplitRead. Any other
 * could drop a key's newest record, and so bring an older one back.
 */
static void
prepare_for_merging(Scan *scan)
{
	const TableSchema *schema = scan->spec->view->schema;
	FieldArray columns = scan->spec->columns;
	MemoryContext caller = MemoryContextSwitchTo(scan->context);
	bool *in_key = palloc(columns.count * sizeof(bool));
	MergeRules *rules = merge_rules_create(schema, columns);

	for (int i = 0; i < columns.count; i++)
		in_key[i] = scan->spec->filters_records ||
					fields_find(schema->sort_keys, columns.items[i]->id) >= 0 ||
					fields_find(schema->partition_keys, columns.items[i]->id) >= 0;
	filter_divide(scan->spec->filter, in_key, &scan->key_filter, &scan->value_filter);
	rules->applies_lone_records = applies_lone_records(scan->spec);
	scan->rules = rules;
	MemoryContextSwitchTo(caller);
}

static BatchSource *
open_merged(Scan *scan, const Split *split)
{
	RunReader *readers = palloc0(split->run_count * sizeof(RunReader));
	SortedRunArray runs = {0};

	if (scan->rules == NULL)
		prepare_for_merging(scan);
	array_each(segment, split->segments)
		array_push(readers[segment->run].segments, segment);
	for (int i = 0; i < split->run_count; i++)
	{
		readers[i].chain = create_chain(open_next_segment);
		readers[i].scan = scan;
		if (store_traits(scan->spec->view->table->root)->is_slow)

			/* Open every run now, so that their first requests are under way together. */
			open_next_in_chain(&readers[i].chain);
		array_push(runs, (SortedRun){&readers[i].chain.source,
									 readers[i].segments.items[0]->anchor->file.level});
	}
	return merge_open(scan->rules, runs,
					  must_drop_retractions(scan->spec, split)
						  ? without_retractions(scan->value_filter, scan->rules->kind)
						  : scan->value_filter);
}

static BatchSource *
open_split(void *argument, const Split *split)
{
	Scan *scan = split->in_second_branch ? ((Scan *) argument)->second : argument;

	if (split->segments.count > 1 && skip_by_file_indexes(scan->spec, split, ALL_INDEXES))
		return no_batches();
	if (split->segments.count > 1 ||
		(applies_lone_records(scan->spec) && split->segments.items[0]->anchor->file.level == 0))
		return open_merged(scan, split);
	return open_unmerged(scan->spec, split);
}

static BatchSource *
open_next_split(Chain *chain)
{
	Scan *scan = container_of(chain, Scan, chain);
	const Split *split;

	if (scan->lookahead != NULL)
		return lookahead_next(scan->lookahead);
	split = scan->supplier(scan->argument);
	return split != NULL ? open_split(scan, split) : NULL;
}

BatchSource *
scan_open(const ScanSpec *spec, SplitSupplier supplier, void *argument)
{
	Scan *scan;

	if (fields_find(spec->columns, row_kind_field.id) >= 0)
		return row_kind_scan_open(spec, supplier, argument);
	scan = palloc(sizeof(Scan));
	*scan = (Scan){.chain = create_chain(open_next_split),
				   .spec = spec,
				   .supplier = supplier,
				   .argument = argument,
				   .lookahead = lookahead_create(spec, supplier, argument, open_split, scan),
				   .context = CurrentMemoryContext};
	if (spec->view->second_branch != NULL)
	{
		scan->second = palloc(sizeof(Scan));
		*scan->second = (Scan){.spec = second_branch_spec(spec), .context = CurrentMemoryContext};
	}
	return &scan->chain.source;
}

static const Split *
next_listed_split(void *argument)
{
	SplitList *list = argument;

	return list->next < list->splits.count ? list->splits.items[list->next++] : NULL;
}

BatchSource *
scan_splits(const ScanSpec *spec, SplitArray splits)
{
	SplitList *list = palloc(sizeof(SplitList));

	*list = (SplitList){splits, 0};
	return scan_open(spec, next_listed_split, list);
}

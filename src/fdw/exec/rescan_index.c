#include "fdw/exec/rescan_index.h"

#include "base/settings.h"
#include "read/plan/plan.h"
#include "read/scan.h"
#include "write/sort/spool.h"

/* The cost of one rescan and of spooling one row, in rows that could be filtered in that time. */
#define RESCAN_OVERHEAD 250000 /* mostly for decompressing pages and dictionaries again */
#define SPOOLING_COST 8

#define MAX_ROWS_WITHOUT_KEY 6000

#define MIN_RESCANS 3
#define ROWS_PER_RUN 64
#define MAX_RUNS 4096
#define MAX_KEYS 64

/* With less, each of the runs would be spilled a few rows at a time. */
#define MIN_MEMORY ((size_t) 32 * 1024 * 1024)

struct RescanIndex
{
	int key_column;
	Layout key_layout;
	Spool *spool;
	SpoolRunArray runs;
};

typedef struct IndexSearch
{
	BatchSource source;
	SpoolRunArray runs; /* still to be read */
	MemoryContext context;
	BatchSource *rows; /* NULL between runs */
	Filter *filter;
} IndexSearch;

/*
 * Has a column changed its type in a way that can fail? Building the index reads every row, so it
 * would raise an error for a value that no rescan asks for.
 */
static bool
casts_can_fail(const ScanSpec *spec)
{
	for (int64 id = 0; id < spec->view->schema->id; id++)
		array_each(field, spec->columns)
		{
			const Field *old = schema_field_by_id(table_schema(spec->view->table, id), field->id);

			if (old != NULL && strcmp(old->type.name, field->type.name) != 0 &&
				old->type.layout != LAYOUT_INTEGER)
				return true;
		}
	return false;
}

/* The keys that the filter allows, or NULL unless they are few. */
static const ValueSet *
wanted_keys(const ScanSpec *spec, int key_column)
{
	const ValueSet *keys = filter_possible_values(spec->filter, key_column,
												  spec->columns.items[key_column]->type.layout);

	return keys != NULL && keys->values.count <= MAX_KEYS ? keys : NULL;
}

bool
rescan_index_pays(const ScanSpec *spec, int key_column, int64 rescans)
{
	if (!settings.rescan_index || rescans < MIN_RESCANS || spec->row_limit > 0 ||
		(key_column == NO_KEY_COLUMN ? records_in_view(spec->view) > MAX_ROWS_WITHOUT_KEY
									 : wanted_keys(spec, key_column) == NULL))
		return false;

	/* A spool cannot count rows that take no bytes. */
	if (spec->columns.count == 0)
		return false;
	array_each(field, spec->columns)
		if (field->type.kind == TYPE_BLOB)
			return false;
	return (rescans * RESCAN_OVERHEAD + spec->counters->rows_examined) / SPOOLING_COST >=
			   records_in_view(spec->view) &&
		   !casts_can_fail(spec);
}

static SpoolRun *
run_of_key(const RescanIndex *index, const Value *key)
{
	Assert(pg_popcount32(index->runs.count) == 1);
	return index->runs.items[value_hash(index->key_layout, key) & (index->runs.count - 1)];
}

/* A row whose key is NULL equals nothing, and is left out. */
static void
fill_runs(const RescanIndex *index, const ScanSpec *spec)
{
	MemoryContext context = context_create("Paimon index building");
	MemoryContext caller = MemoryContextSwitchTo(context);
	BatchSource *source = scan_splits(spec, plan_scan(spec));
	Value *row = palloc(spec->columns.count * sizeof(Value));

	for (Batch *batch; (batch = source->next(source)) != NULL;)
		for (int i = 0; i < batch->selection.count; i++)
		{
			batch_row(batch, batch->selection.rows[i], spec->columns.count, row);
			if (index->key_column == NO_KEY_COLUMN)
				spool_append(index->runs.items[0], row);
			else if (!row[index->key_column].is_null)
				spool_append(run_of_key(index, &row[index->key_column]), row);
		}
	MemoryContextSwitchTo(caller);
	MemoryContextDelete(context);
}

RescanIndex *
rescan_index_build(const ScanSpec *spec, int key_column)
{
	RescanIndex *index = palloc0(sizeof(RescanIndex));
	uint32 run_count =
		key_column != NO_KEY_COLUMN
			? pg_nextpower2_32(Min(records_in_view(spec->view) / ROWS_PER_RUN + 1, MAX_RUNS))
			: 1;

	index->key_column = key_column;
	if (key_column != NO_KEY_COLUMN)
		index->key_layout = spec->columns.items[key_column]->type.layout;
	index->spool = spool_create(spec->columns, Max(query_memory_limit(), MIN_MEMORY));
	while (run_count-- > 0)
		array_push(index->runs, spool_start_run(index->spool));
	fill_runs(index, spec);
	return index;
}

static Batch *
next_match(BatchSource *source)
{
	IndexSearch *search = container_of(source, IndexSearch, source);

	while (search->rows != NULL || search->runs.count > 0)
	{
		Batch *batch;

		if (search->rows == NULL)
		{
			MemoryContext caller = MemoryContextSwitchTo(search->context);

			MemoryContextReset(search->context);
			search->rows = spool_read(search->runs.items[--search->runs.count]);
			MemoryContextSwitchTo(caller);
		}
		batch = search->rows->next(search->rows);
		if (batch == NULL)
		{
			search->rows = NULL;
			continue;
		}
		filter_apply(search->filter, batch);
		if (batch->selection.count > 0)
			return batch;
	}
	return NULL;
}

static void
include_run(SpoolRunArray *runs, SpoolRun *wanted)
{
	array_each(run, *runs)
		if (run == wanted)
			return;
	array_push(*runs, wanted);
}

BatchSource *
rescan_index_search(const RescanIndex *index, const ScanSpec *spec)
{
	IndexSearch *search = palloc(sizeof(IndexSearch));
	const ValueSet *keys =
		index->key_column != NO_KEY_COLUMN ? wanted_keys(spec, index->key_column) : NULL;

	*search = (IndexSearch){.source.next = next_match,
							.context = context_create("Paimon index run"),
							.filter = spec->filter};
	if (index->key_column == NO_KEY_COLUMN)
		include_run(&search->runs, index->runs.items[0]);
	else if (keys == NULL)
		return NULL;
	else
		array_each(key, keys->values)
			include_run(&search->runs, run_of_key(index, &key));
	return &search->source;
}

void
rescan_index_close(RescanIndex *index)
{
	spool_close(index->spool);
}

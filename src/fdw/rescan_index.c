#include "fdw/rescan_index.h"

#include "base/settings.h"
#include "read/plan.h"
#include "read/scan.h"
#include "write/spool.h"

/* In rows that could be filtered in the same time. */
#define RESCAN_OVERHEAD 50000
#define SPOOLING_COST 8

#define MIN_RESCANS 3
#define ROWS_PER_RUN 64
#define MAX_RUNS 16384

/* Below this, the runs would be spilled in pieces of a few rows. */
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
	BatchSource *rows; /* NULL if there are none */
	Filter *filter;
} IndexSearch;

static int64
table_rows(const ScanSpec *spec)
{
	return spec->view->snapshot != NULL ? Max(spec->view->snapshot->total_records, 0) : 0;
}

bool
rescan_index_pays(const ScanSpec *spec, int key_column, int64 rescans)
{
	if (!settings.rescan_index || rescans < MIN_RESCANS || spec->row_limit > 0 ||
		(key_column == NO_KEY_COLUMN && table_rows(spec) > RESCAN_OVERHEAD / SPOOLING_COST))
		return false;
	array_each(field, spec->columns)
		if (field->type.kind == TYPE_BLOB)
			return false;
	return (rescans * RESCAN_OVERHEAD + spec->counters->rows_examined) / SPOOLING_COST >=
		   table_rows(spec);
}

static SpoolRun *
run_of_key(const RescanIndex *index, const Value *key)
{
	return index->runs.items[value_hash(index->key_layout, key) & (index->runs.count - 1)];
}

static void
deal_out(const RescanIndex *index, const ScanSpec *spec)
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
	uint32 run_count = key_column != NO_KEY_COLUMN
						   ? pg_nextpower2_32(Min(table_rows(spec) / ROWS_PER_RUN + 1, MAX_RUNS))
						   : 1;

	index->key_column = key_column;
	if (key_column != NO_KEY_COLUMN)
		index->key_layout = spec->columns.items[key_column]->type.layout;
	index->spool = spool_create(spec->columns, Max(query_memory_limit(), MIN_MEMORY));
	while (run_count-- > 0)
		array_push(index->runs, spool_start_run(index->spool));
	deal_out(index, spec);
	return index;
}

static Batch *
next_match(BatchSource *source)
{
	const IndexSearch *search = container_of(source, IndexSearch, source);
	Batch *batch = NULL;

	while (search->rows != NULL && (batch = search->rows->next(search->rows)) != NULL)
	{
		filter_apply(search->filter, batch);
		if (batch->selection.count > 0)
			break;
	}
	return batch;
}

BatchSource *
rescan_index_search(const RescanIndex *index, Filter *filter)
{
	IndexSearch *search = palloc(sizeof(IndexSearch));
	const ValueSet *keys;

	*search = (IndexSearch){.source.next = next_match, .filter = filter};
	if (index->key_column == NO_KEY_COLUMN)
	{
		search->rows = spool_read(index->runs.items[0]);
		return &search->source;
	}
	keys = filter_possible_values(filter, index->key_column, index->key_layout);
	if (keys == NULL || keys->values.count > 1)
		return NULL;
	if (keys->values.count == 1)
		search->rows = spool_read(run_of_key(index, &keys->values.items[0]));
	return &search->source;
}

void
rescan_index_close(RescanIndex *index)
{
	spool_close(index->spool);
}

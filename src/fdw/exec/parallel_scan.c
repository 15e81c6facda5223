/* The leader plans a parallel scan, and every process takes its splits from shared memory. */
#include "fdw/exec/paimon_scan.h"

#include "port/atomics.h"
#include "utils/dsa.h"

#define COUNTER_COUNT (sizeof(ScanCounters) / sizeof(int64))

StaticAssertDecl(sizeof(ScanCounters) % sizeof(int64) == 0,
				 "workers add up ScanCounters as an array of int64");

/* The work is kept apart because its size can change with each rescan. */
struct ParallelScan
{
	dsa_pointer work; /* the view, then where each split ends, then the splits */
	int64 view_size;
	uint32 split_count;
	pg_atomic_uint32 next_split;
	pg_atomic_uint64 worker_counters[COUNTER_COUNT];
	int process_count;
};

static void
serialize_view(const TableView *view, StringInfo out)
{
	table_serialize(view->table, out);
	append_zigzag(out, view->schema->id);
	append_byte(out, view->deleted != NULL);
	if (view->deleted != NULL)
		bitmap_write(view->deleted, BITMAP_WIDE, out);
	append_byte(out, view->second_branch != NULL);
	if (view->second_branch != NULL)
		serialize_view(view->second_branch, out);
}

static const TableView *
deserialize_view(Cursor cursor)
{
	TableView *view = palloc0(sizeof(TableView));

	view->table = table_deserialize(&cursor);
	view->schema = table_schema(view->table, cursor_zigzag(&cursor));
	cursor.origin = view->schema->origin;
	if (cursor_byte(&cursor))
		view->deleted = bitmap_restore(&cursor);
	if (cursor_byte(&cursor))
		view->second_branch = deserialize_view(cursor);
	return view;
}

static void
share_splits(PaimonScan *paimon)
{
	MemoryContext context = context_create("Paimon parallel planning");
	MemoryContext caller = MemoryContextSwitchTo(context);
	ParallelScan *shared = paimon->shared;
	SplitArray splits = splits_balance(paimon_scan_plan(paimon), shared->process_count);
	StringInfo work = makeStringInfo();
	StringInfo encoded = makeStringInfo();

	serialize_view(paimon->spec.view, work);
	shared->view_size = work->len;
	append_le32(work, 0);
	array_each(split, splits)
	{
		split_serialize(split, encoded);
		append_le32(work, encoded->len);
	}
	append_bytes(work, encoded->data, encoded->len);

	shared->work = dsa_allocate(paimon->area, work->len);
	memcpy(dsa_get_address(paimon->area, shared->work), work->data, work->len);
	shared->split_count = splits.count;
	pg_atomic_write_u32(&shared->next_split, 0);
	MemoryContextSwitchTo(caller);
	MemoryContextDelete(context);
}

const Split *
paimon_scan_claim_split(const PaimonScan *paimon)
{
	ParallelScan *shared = paimon->shared;
	uint32 number = pg_atomic_fetch_add_u32(&shared->next_split, 1);
	const uint8 *bounds;
	uint32 start, end;

	if (number >= shared->split_count)
		return NULL;
	bounds = (const uint8 *) dsa_get_address(paimon->area, shared->work) + shared->view_size;
	start = load_le32(bounds + number * sizeof(uint32));
	end = load_le32(bounds + (number + 1) * sizeof(uint32));
	Assert(start < end);
	return split_deserialize(
		cursor_over(bytes_copy(bytes_of(bounds + (shared->split_count + 1) * sizeof(uint32) + start,
										end - start)),
					paimon->spec.view->schema->origin));
}

static Size
paimonEstimateDSMForeignScan(ForeignScanState *node, ParallelContext *parallel)
{
	return sizeof(ParallelScan);
}

static void
paimonInitializeDSMForeignScan(ForeignScanState *node, ParallelContext *parallel, void *memory)
{
	PaimonScan *paimon = node->fdw_state;

	/* There is no area if no shared memory was to be had. The leader then works alone. */
	paimon->area = node->ss.ps.state->es_query_dsa;
	if (paimon->area == NULL)
		return;
	paimon->shared = memory;
	paimon->shared->process_count = parallel->nworkers + 1;
	pg_atomic_init_u32(&paimon->shared->next_split, 0);
	for (size_t i = 0; i < COUNTER_COUNT; i++)
		pg_atomic_init_u64(&paimon->shared->worker_counters[i], 0);
	share_splits(paimon);
}

static void
paimonReInitializeDSMForeignScan(ForeignScanState *node, ParallelContext *parallel, void *memory)
{
	PaimonScan *paimon = node->fdw_state;

	if (paimon->area == NULL)
		return;
	paimon->shared = memory;
	dsa_free(paimon->area, paimon->shared->work);
	share_splits(paimon);
}

static void
paimonInitializeWorkerForeignScan(ForeignScanState *node, shm_toc *toc, void *memory)
{
	PaimonScan *paimon = node->fdw_state;
	MemoryContext caller = MemoryContextSwitchTo(paimon->context);

	paimon->shared = memory;
	paimon->area = node->ss.ps.state->es_query_dsa;
	paimon_scan_bind(paimon, deserialize_view(cursor_over(
								 bytes_of(dsa_get_address(paimon->area, paimon->shared->work),
										  paimon->shared->view_size),
								 NULL)));
	MemoryContextSwitchTo(caller);
}

static void
paimonShutdownForeignScan(ForeignScanState *node)
{
	PaimonScan *paimon = node->fdw_state;
	int64 *counters;

	if (paimon == NULL || paimon->shared == NULL)
		return;
	if (IsParallelWorker())
	{
		usage_add(&paimon->counters.workers_usage,
				  storage_usage(paimon->binding->table->catalog.storage));
		usage_add(&paimon->counters.workers_usage,
				  storage_usage(paimon->spec.view->table->catalog.storage));
	}
	counters = (int64 *) &paimon->counters;
	for (size_t i = 0; i < COUNTER_COUNT; i++)
	{
		if (IsParallelWorker())
			pg_atomic_fetch_add_u64(&paimon->shared->worker_counters[i], counters[i]);
		else
			counters[i] += (int64) pg_atomic_exchange_u64(&paimon->shared->worker_counters[i], 0);
	}
	paimon->shared = NULL;
}

void
add_parallel_callbacks(FdwRoutine *routine)
{
	routine->EstimateDSMForeignScan = paimonEstimateDSMForeignScan;
	routine->InitializeDSMForeignScan = paimonInitializeDSMForeignScan;
	routine->ReInitializeDSMForeignScan = paimonReInitializeDSMForeignScan;
	routine->InitializeWorkerForeignScan = paimonInitializeWorkerForeignScan;
	routine->ShutdownForeignScan = paimonShutdownForeignScan;
}

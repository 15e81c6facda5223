#include "fdw/exec/parallel_scan.h"

#include "port/atomics.h"
#include "utils/dsa.h"

#include "fdw/exec/paimon_scan.h"
#include "metastore/metastore.h"

#define COUNTER_COUNT (sizeof(ScanCounters) / sizeof(int64))

StaticAssertDecl(sizeof(ScanCounters) % sizeof(int64) == 0,
				 "workers add up ScanCounters as an array of int64");

/*
 * In the node's shared memory. The splits are allocated apart, since a rescan changes their size.
 */
typedef struct ParallelScan
{
	dsa_pointer work; /* the view, then split_count + 1 offsets, then the splits */
	int64 view_size;
	uint32 split_count;
	pg_atomic_uint32 next_split;
	pg_atomic_uint64 worker_counters[COUNTER_COUNT];
	int process_count;
} ParallelScan;

/* One process's hold on the shared state, as the argument of its scan's SplitSupplier. */
typedef struct Participant
{
	PaimonScan *scan;
	ParallelScan *shared;
	dsa_area *area;
} Participant;

/* Only what reading needs. The snapshot and the transaction's files are implied by the splits. */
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

/* In the leader: plans the splits, and fills the queue with them. */
static void
share_splits(const Participant *participant)
{
	PaimonScan *scan = participant->scan;
	MemoryContext context = context_create("Paimon parallel planning");
	MemoryContext caller = MemoryContextSwitchTo(context);
	ParallelScan *shared = participant->shared;
	SplitArray splits = splits_balance(paimon_scan_plan(scan), shared->process_count);
	StringInfo work = makeStringInfo();
	StringInfo encoded = makeStringInfo();

	serialize_view(scan->spec.view, work);
	shared->view_size = work->len;
	append_le32(work, 0);
	array_each(split, splits)
	{
		split_serialize(split, encoded);
		append_le32(work, encoded->len);
	}
	append_bytes(work, encoded->data, encoded->len);

	shared->work = dsa_allocate(participant->area, work->len);
	memcpy(dsa_get_address(participant->area, shared->work), work->data, work->len);
	shared->split_count = splits.count;
	pg_atomic_write_u32(&shared->next_split, 0);
	MemoryContextSwitchTo(caller);
	MemoryContextDelete(context);
}

static const Split *
claim_split(void *argument)
{
	const Participant *participant = argument;
	ParallelScan *shared = participant->shared;
	uint32 number = pg_atomic_fetch_add_u32(&shared->next_split, 1);
	const uint8 *bounds;
	uint32 start, end;

	if (number >= shared->split_count)
		return NULL;
	bounds = (const uint8 *) dsa_get_address(participant->area, shared->work) + shared->view_size;
	start = load_le32(bounds + number * sizeof(uint32));
	end = load_le32(bounds + (number + 1) * sizeof(uint32));
	Assert(start < end);
	return split_deserialize(
		cursor_over(bytes_copy(bytes_of(bounds + (shared->split_count + 1) * sizeof(uint32) + start,
										end - start)),
					participant->scan->spec.view->schema->origin));
}

/* Makes the node's scan take its splits from shared memory, until the node is shut down. */
static const Participant *
attach(ForeignScanState *node, ParallelScan *shared)
{
	PaimonScan *scan = node->fdw_state;
	Participant *participant = scan->supplier_argument;

	if (participant == NULL)
		participant = MemoryContextAlloc(scan->context, sizeof(Participant));
	*participant = (Participant){scan, shared, node->ss.ps.state->es_query_dsa};
	scan->supplier = claim_split;
	scan->supplier_argument = participant;
	return participant;
}

static Size
paimonEstimateDSMForeignScan(ForeignScanState *node, ParallelContext *parallel)
{
	return sizeof(ParallelScan);
}

static void
paimonInitializeDSMForeignScan(ForeignScanState *node, ParallelContext *parallel, void *memory)
{
	ParallelScan *shared = memory;

	/* There is no area if no shared memory was to be had. The leader then works alone. */
	if (node->ss.ps.state->es_query_dsa == NULL)
		return;
	shared->process_count = parallel->nworkers + 1;
	pg_atomic_init_u32(&shared->next_split, 0);
	for (size_t i = 0; i < COUNTER_COUNT; i++)
		pg_atomic_init_u64(&shared->worker_counters[i], 0);
	share_splits(attach(node, shared));
}

static void
paimonReInitializeDSMForeignScan(ForeignScanState *node, ParallelContext *parallel, void *memory)
{
	const Participant *participant;

	if (node->ss.ps.state->es_query_dsa == NULL)
		return;
	participant = attach(node, memory);
	dsa_free(participant->area, participant->shared->work);
	share_splits(participant);
}

static void
paimonInitializeWorkerForeignScan(ForeignScanState *node, shm_toc *toc, void *memory)
{
	PaimonScan *scan = node->fdw_state;
	MemoryContext caller = MemoryContextSwitchTo(scan->context);
	const Participant *participant = attach(node, memory);
	Bytes view = bytes_of(dsa_get_address(participant->area, participant->shared->work),
						  participant->shared->view_size);

	paimon_scan_bind(scan, deserialize_view(cursor_over(view, NULL)));
	MemoryContextSwitchTo(caller);
}

/* Workers add their counters to shared memory, and the leader takes the sums from there. */
static void
paimonShutdownForeignScan(ForeignScanState *node)
{
	PaimonScan *scan = node->fdw_state;
	const Participant *participant;
	int64 *counters;

	if (scan == NULL || scan->supplier == NULL)
		return;
	participant = scan->supplier_argument;
	if (IsParallelWorker())
	{
		usage_add(&scan->counters.workers_usage,
				  storage_usage(scan->binding->table->catalog.storage));
		usage_add(&scan->counters.workers_usage,
				  storage_usage(scan->spec.view->table->catalog.storage));
	}
	counters = (int64 *) &scan->counters;
	for (size_t i = 0; i < COUNTER_COUNT; i++)
	{
		if (IsParallelWorker())
			pg_atomic_fetch_add_u64(&participant->shared->worker_counters[i], counters[i]);
		else
			counters[i] +=
				(int64) pg_atomic_exchange_u64(&participant->shared->worker_counters[i], 0);
	}
	scan->supplier = NULL;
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

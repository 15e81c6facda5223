#include "fdw/exec/row_scan.h"

#include "base/secrecy.h"
#include "fdw/exec/aggregate_scan.h"
#include "fdw/exec/explain.h"
#include "fdw/exec/paimon_scan.h"
#include "fdw/exec/parallel_scan.h"

typedef struct RowScan
{
	PaimonScan base;
	Batch *batch; /* NULL before the first */
	int next;	  /* the next row's index in the batch's selection */
	bool finished;
} RowScan;

static void
paimonBeginForeignScan(ForeignScanState *node, int flags)
{
	if ((flags & EXEC_FLAG_EXPLAIN_ONLY) != 0)
		return;
	if (scan_aggregates(node))
	{
		aggregate_scan_begin(node);
		return;
	}
	node->fdw_state = palloc0(sizeof(RowScan));
	paimon_scan_begin(node->fdw_state, node);
}

static void
fetch_row(ForeignScanState *node)
{
	RowScan *scan = node->fdw_state;
	TupleTableSlot *slot = ExecClearTuple(node->ss.ss_ScanTupleSlot);

	if (scan_aggregates(node))
	{
		aggregate_scan_next(node);
		return;
	}
	if (!scan->finished && (scan->batch == NULL || scan->next == scan->batch->selection.count))
	{
		scan->batch = paimon_scan_next(&scan->base);
		scan->next = 0;
		scan->finished = scan->batch == NULL;
	}
	if (!scan->finished)
		paimon_scan_fill_slot(&scan->base, scan->batch, scan->batch->selection.rows[scan->next++],
							  slot);
}

static void
fetch_row_behind_barrier(ForeignScanState *node)
{
	MemoryContext caller = CurrentMemoryContext;

	/* "Rows Removed by Filter" would count the hidden rows that pass the pushed conditions. */
	if (node->ss.ps.instrument != NULL)
		node->ss.ps.instrument->nfiltered1 = 0;
	PG_TRY();
	{
		fetch_row(node);
	}
	PG_CATCH();
	{
		MemoryContextSwitchTo(caller);
		rethrow_without_path(((const PaimonScan *) node->fdw_state)->binding->table->name);
	}
	PG_END_TRY();
}

static TupleTableSlot *
paimonIterateForeignScan(ForeignScanState *node)
{
	if (((const PaimonScan *) node->fdw_state)->hides_rows)
		fetch_row_behind_barrier(node);
	else
		fetch_row(node);
	return node->ss.ss_ScanTupleSlot;
}

/*
 * During EvalPlanQual, older minor releases take any ForeignScan without a relation for a pushed
 * join, and call this instead of IterateForeignScan. An aggregate must then yield its next row.
 */
static bool
paimonRecheckForeignScan(ForeignScanState *node, TupleTableSlot *slot)
{
	MemoryContext caller;

	if (!scan_aggregates(node))
		return true;
	Assert(slot == node->ss.ss_ScanTupleSlot);
	caller = MemoryContextSwitchTo(node->ss.ps.ps_ExprContext->ecxt_per_tuple_memory);
	paimonIterateForeignScan(node);
	MemoryContextSwitchTo(caller);
	return !TupIsNull(slot);
}

static void
paimonReScanForeignScan(ForeignScanState *node)
{
	RowScan *scan = node->fdw_state;

	if (scan_aggregates(node))
	{
		aggregate_scan_restart(node);
		return;
	}
	scan->batch = NULL;
	scan->finished = false;
	paimon_scan_restart(&scan->base);
}

static void
paimonEndForeignScan(ForeignScanState *node)
{
	if (node->fdw_state != NULL)
		paimon_scan_end(node->fdw_state);
}

bool
is_paimon_routine(const FdwRoutine *routine)
{
	return routine->BeginForeignScan == paimonBeginForeignScan;
}

void
add_scan_callbacks(FdwRoutine *routine)
{
	routine->BeginForeignScan = paimonBeginForeignScan;
	routine->IterateForeignScan = paimonIterateForeignScan;
	routine->RecheckForeignScan = paimonRecheckForeignScan;
	routine->ReScanForeignScan = paimonReScanForeignScan;
	routine->EndForeignScan = paimonEndForeignScan;
	routine->ExplainForeignScan = paimonExplainForeignScan;
	add_parallel_callbacks(routine);
}

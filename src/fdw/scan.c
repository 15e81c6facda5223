/* Hands a foreign table's rows to the executor. Datums are made here, and only here. */
#include "fdw/feed.h"

#include "access/sysattr.h"
#include "nodes/makefuncs.h"
#include "utils/ruleutils.h"

#include "fdw/module.h"

typedef struct RowScan
{
	Feed feed;
	Batch *batch; /* NULL before the first */
	int next;	  /* in its selection */
	bool finished;
} RowScan;

static void
paimonBeginForeignScan(ForeignScanState *node, int flags)
{
	RowScan *scan;

	if ((flags & EXEC_FLAG_EXPLAIN_ONLY) != 0)
		return;
	scan = node->fdw_state = palloc0(sizeof(RowScan));
	feed_begin(&scan->feed, node);
}

static void
fill_slot(const Feed *feed, Batch *batch, int row, TupleTableSlot *slot)
{
	memset(slot->tts_isnull, true, slot->tts_tupleDescriptor->natts);
	for (int i = 0; i < feed->output_count; i++)
	{
		const FeedColumn *column = &feed->columns.items[i];
		Value value = vector_value(batch_column(batch, column->place), row);

		if (column->attribute == SelfItemPointerAttributeNumber)
			set_row_address(&slot->tts_tid, value.integer);
		else if (!value.is_null)
		{
			slot->tts_values[column->attribute - 1] = datum_of_value(&column->typed, &value);
			slot->tts_isnull[column->attribute - 1] = false;
		}
	}
	ExecStoreVirtualTuple(slot);
}

static TupleTableSlot *
paimonIterateForeignScan(ForeignScanState *node)
{
	RowScan *scan = node->fdw_state;
	TupleTableSlot *slot = ExecClearTuple(node->ss.ss_ScanTupleSlot);

	if (!scan->finished && (scan->batch == NULL || scan->next == scan->batch->selection.count))
	{
		scan->batch = feed_next(&scan->feed);
		scan->next = 0;
		scan->finished = scan->batch == NULL;
	}
	if (!scan->finished)
		fill_slot(&scan->feed, scan->batch, scan->batch->selection.rows[scan->next++], slot);
	return slot;
}

static void
paimonReScanForeignScan(ForeignScanState *node)
{
	RowScan *scan = node->fdw_state;

	scan->batch = NULL;
	scan->finished = false;
	feed_restart(&scan->feed);
}

static void
paimonEndForeignScan(ForeignScanState *node)
{
	if (node->fdw_state != NULL)
		feed_restart(node->fdw_state);
}

static void
paimonExplainForeignScan(ForeignScanState *node, ExplainState *explain)
{
	ForeignScan *plan = (ForeignScan *) node->ss.ps.plan;

	if (plan->fdw_recheck_quals != NIL)
	{
		List *context = set_deparse_context_plan(explain->deparse_cxt, &plan->scan.plan, NIL);

		ExplainPropertyText("Pushed Filter",
							deparse_expression((Node *) make_ands_explicit(plan->fdw_recheck_quals),
											   context, explain->verbose, false),
							explain);
	}
	if (explain->analyze && node->fdw_state != NULL)
		feed_explain(node->fdw_state, explain);
}

void
add_scan_callbacks(FdwRoutine *routine)
{
	routine->BeginForeignScan = paimonBeginForeignScan;
	routine->IterateForeignScan = paimonIterateForeignScan;
	routine->ReScanForeignScan = paimonReScanForeignScan;
	routine->EndForeignScan = paimonEndForeignScan;
	routine->ExplainForeignScan = paimonExplainForeignScan;
	add_parallel_callbacks(routine);
}

#include "fdw/exec/key_collector.h"

#include "executor/executor.h"
#include "lib/ilist.h"
#include "miscadmin.h"
#include "nodes/nodeFuncs.h"
#include "utils/lsyscache.h"

#include "base/settings.h"
#include "fdw/common/compat.h"
#include "fdw/datum/datum.h"

typedef struct KeyCollector
{
	CustomScanState node;
	PlanState *child;
	ExprState *key;
	Oid key_type;
	MemoryContext context;
	KeySketch *sketch; /* NULL before the first row */

	TupleTableSlot *held_row; /* NULL unless the plan has it read eagerly */
	Tuplestorestate *held;	  /* the rows read eagerly; NULL before the first */
	bool has_given_up;		  /* it makes no sketch and holds back no rows, even after a rescan */
	dlist_node link;		  /* in conditional_collectors */
} KeyCollector;

/* The collectors with EAGER_READ_IF_ALL_IS_FETCHED, of all queries that are running. */
static dlist_head conditional_collectors = DLIST_STATIC_INIT(conditional_collectors);

static ExecutorRun_hook_type previous_hook;

static int
plan_item(const CustomScanState *node, CollectorPrivate item)
{
	return intVal(list_nth(((CustomScan *) node->ss.ps.plan)->custom_private, item));
}

static JoinKeys *
join_keys(const CustomScanState *node)
{
	int parameter = plan_item(node, COLLECTOR_PARAMETER);

	/* EvalPlanQual works on a copy of the parameter, and must leave the real scan's keys alone. */
	if (node->ss.ps.state->es_epq_active != NULL)
		return NULL;
	return (JoinKeys *) DatumGetPointer(node->ss.ps.state->es_param_exec_vals[parameter].value);
}

static void
unlist_collector(void *collector)
{
	dlist_delete(&((KeyCollector *) collector)->link);
}

/*
 * The ExecutorRun_hook. A client's portal, PL/pgSQL's SELECT INTO and an SQL function may ask for a
 * few rows and then stop. The planner cannot see that, so the eager read is called off here.
 */
static void
run_executor(EXECUTOR_RUN_PARAMETERS)
{
	dlist_iter iterator;

	dlist_foreach(iterator, &conditional_collectors)
	{
		KeyCollector *collector = dlist_container(KeyCollector, link, iterator.cur);

		if (count != 0 && collector->node.ss.ps.state == query->estate && collector->held == NULL)
			collector->has_given_up = true;
	}
	(previous_hook != NULL ? previous_hook : standard_ExecutorRun)(EXECUTOR_RUN_ARGUMENTS);
}

static void
collector_begin(CustomScanState *node, EState *estate, int flags)
{
	KeyCollector *collector = (KeyCollector *) node;
	const CustomScan *plan = (CustomScan *) node->ss.ps.plan;

	collector->child = ExecInitNode(linitial(plan->custom_plans), estate, flags);
	node->custom_ps = list_make1(collector->child);
	collector->key = ExecInitExpr(linitial(plan->custom_exprs), &node->ss.ps);
	collector->key_type = getBaseType(exprType(linitial(plan->custom_exprs)));
	collector->context = context_create("Paimon join keys");
	if (plan_item(node, COLLECTOR_EAGER_READ) != EAGER_READ_NEVER)
		collector->held_row = ExecInitExtraTupleSlot(
			estate, node->ss.ss_ScanTupleSlot->tts_tupleDescriptor, &TTSOpsMinimalTuple);
	if (plan_item(node, COLLECTOR_EAGER_READ) == EAGER_READ_IF_ALL_IS_FETCHED)
	{
		on_context_reset(unlist_collector, collector);
		dlist_push_head(&conditional_collectors, &collector->link);
	}
}

/* A NULL key, or one that the column's type cannot hold, matches nothing and is left out. */
static void
add_key(KeyCollector *collector, const DataType *type)
{
	ExprContext *context = collector->node.ss.ps.ps_ExprContext;
	MemoryContext caller = MemoryContextSwitchTo(context->ecxt_per_tuple_memory);
	bool is_null;
	Datum datum = ExecEvalExpr(collector->key, context, &is_null);
	Value key = is_null ? NULL_VALUE : value_equal_to(datum, collector->key_type, type);

	if (!key.is_null)
		key_sketch_add(collector->sketch, &key);
	MemoryContextSwitchTo(caller);
}

static void
set_scan_tuple(CustomScanState *node, TupleTableSlot *row)
{
	TupleTableSlot *slot = ExecClearTuple(node->ss.ss_ScanTupleSlot);

	Assert(row->tts_tupleDescriptor->natts == slot->tts_tupleDescriptor->natts);
	slot_getallattrs(row);
	memcpy(slot->tts_values, row->tts_values, slot->tts_tupleDescriptor->natts * sizeof(Datum));
	memcpy(slot->tts_isnull, row->tts_isnull, slot->tts_tupleDescriptor->natts * sizeof(bool));
	ResetExprContext(node->ss.ps.ps_ExprContext);
	node->ss.ps.ps_ExprContext->ecxt_scantuple = ExecStoreVirtualTuple(slot);
}

/*
 * Fetches the child's next row. After the last, it hands the sketch to the scan and returns false.
 */
static bool
take_row(KeyCollector *collector)
{
	JoinKeys *keys = join_keys(&collector->node);
	const DataType *type = keys != NULL && !collector->has_given_up ? keys->type : NULL;
	TupleTableSlot *row = ExecProcNode(collector->child);

	if (type != NULL && collector->sketch == NULL)
	{
		MemoryContext caller = MemoryContextSwitchTo(collector->context);

		collector->sketch = key_sketch_create(type->layout, collector->child->plan->plan_rows,
											  query_memory_limit());
		MemoryContextSwitchTo(caller);
	}
	if (TupIsNull(row))
	{
		if (type != NULL)
		{
			key_sketch_finish(collector->sketch);
			keys->sketch = collector->sketch;
		}
		return false;
	}
	set_scan_tuple(&collector->node, row);
	if (type != NULL)
		add_key(collector, type);
	return true;
}

static void
hold_rows(KeyCollector *collector)
{
	int max_rows = plan_item(&collector->node, COLLECTOR_MAX_ROWS);

	collector->held = tuplestore_begin_heap(false, false, work_mem);
	while (!collector->has_given_up && take_row(collector))
	{
		tuplestore_puttupleslot(collector->held, collector->node.ss.ss_ScanTupleSlot);
		collector->has_given_up = tuplestore_tuple_count(collector->held) > max_rows;
	}
}

/* Yields the held rows, and then, if the collector gave up, the rest of the child's. */
static bool
release_row(KeyCollector *collector)
{
	if (collector->held == NULL)
		hold_rows(collector);
	if (!tuplestore_gettupleslot(collector->held, true, false, collector->held_row))
		return collector->has_given_up && take_row(collector);
	set_scan_tuple(&collector->node, collector->held_row);
	return true;
}

static TupleTableSlot *
collector_next(CustomScanState *node)
{
	KeyCollector *collector = (KeyCollector *) node;

	if (!(collector->held_row != NULL ? release_row(collector) : take_row(collector)))
		return NULL;
	return node->ss.ps.ps_ProjInfo != NULL ? ExecProject(node->ss.ps.ps_ProjInfo)
										   : node->ss.ss_ScanTupleSlot;
}

static void
drop_held_rows(KeyCollector *collector)
{
	if (collector->held == NULL)
		return;
	ExecClearTuple(collector->held_row);
	tuplestore_end(collector->held);
	collector->held = NULL;
}

static void
collector_rescan(CustomScanState *node)
{
	KeyCollector *collector = (KeyCollector *) node;

	/*
	 * The join may keep its hash table, which was filtered by the keys of the held rows. So replay
	 * those rows: a volatile child could give others.
	 */
	if (collector->held != NULL && !collector->has_given_up && node->ss.ps.chgParam == NULL)
	{
		tuplestore_rescan(collector->held);
		return;
	}
	drop_held_rows(collector);
	if (join_keys(node) != NULL)
		join_keys(node)->sketch = NULL;
	collector->sketch = NULL;
	MemoryContextReset(collector->context);
	if (node->ss.ps.chgParam != NULL)
		UpdateChangedParamSet(collector->child, node->ss.ps.chgParam);
	if (collector->child->chgParam == NULL)
		ExecReScan(collector->child);
}

static void
collector_end(CustomScanState *node)
{
	drop_held_rows((KeyCollector *) node);
	ExecEndNode(((KeyCollector *) node)->child);
}

static const CustomExecMethods collector_exec_methods = {.CustomName = KEY_COLLECTOR_NAME,
														 .BeginCustomScan = collector_begin,
														 .ExecCustomScan = collector_next,
														 .EndCustomScan = collector_end,
														 .ReScanCustomScan = collector_rescan};

static Node *
collector_create(CustomScan *plan)
{
	KeyCollector *collector = (KeyCollector *) newNode(sizeof(KeyCollector), T_CustomScanState);

	collector->node.methods = &collector_exec_methods;
	return (Node *) collector;
}

const CustomScanMethods key_collector_scan_methods = {KEY_COLLECTOR_NAME, collector_create};

void
register_key_collector(void)
{
	RegisterCustomScanMethods(&key_collector_scan_methods);
	previous_hook = ExecutorRun_hook;
	ExecutorRun_hook = run_executor;
}

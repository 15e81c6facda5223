#include "fdw/join_filter.h"

#include "executor/executor.h"
#include "nodes/extensible.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/clauses.h"
#include "optimizer/cost.h"
#include "optimizer/optimizer.h"
#include "optimizer/paramassign.h"
#include "optimizer/pathnode.h"
#include "optimizer/paths.h"
#include "utils/lsyscache.h"
#include "utils/selfuncs.h"

#include "base/settings.h"
#include "fdw/condition.h"
#include "fdw/module.h"
#include "fdw/plan.h"

#define COLLECTOR_NAME "Paimon Join Keys"

/* Above this share of surviving rows, the filter costs more than it saves. */
#define MAX_USEFUL_FRACTION 0.5

typedef struct JoinCandidate
{
	PlannerInfo *root;
	RelOptInfo *join;
	RelOptInfo *outer;
	RelOptInfo *inner;
	JoinType type;
	JoinPathExtraData *extra;
	List *hash_clauses;

	/* The clause that leaves the fewest rows. */
	AttrNumber column;
	Expr *key;
	double fraction;
} JoinCandidate;

typedef struct KeyCollector
{
	CustomScanState node;
	PlanState *child;
	ExprState *key;
	Oid key_type;
	MemoryContext context;
	KeySketch *sketch; /* NULL before the first row */
} KeyCollector;

static set_join_pathlist_hook_type previous_hook;

static JoinKeys *
join_keys(const CustomScanState *node)
{
	int parameter = intVal(linitial(((CustomScan *) node->ss.ps.plan)->custom_private));

	/* A recheck of one row has copied the parameter, and must leave the real scan's keys alone. */
	if (node->ss.ps.state->es_epq_active != NULL)
		return NULL;
	return (JoinKeys *) DatumGetPointer(node->ss.ps.state->es_param_exec_vals[parameter].value);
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
}

static void
note_key(KeyCollector *collector, const DataType *type)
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

static TupleTableSlot *
collector_next(CustomScanState *node)
{
	KeyCollector *collector = (KeyCollector *) node;
	JoinKeys *keys = join_keys(node);
	const DataType *type = keys != NULL ? keys->type : NULL;
	TupleTableSlot *row = ExecProcNode(collector->child);
	TupleTableSlot *slot = ExecClearTuple(node->ss.ss_ScanTupleSlot);

	if (type != NULL && collector->sketch == NULL)
	{
		MemoryContext caller = MemoryContextSwitchTo(collector->context);

		collector->sketch =
			key_sketch_create(type->layout, node->ss.ps.plan->plan_rows, query_memory_limit());
		MemoryContextSwitchTo(caller);
	}
	if (TupIsNull(row))
	{
		if (type != NULL)
		{
			key_sketch_finish(collector->sketch);
			keys->sketch = collector->sketch;
		}
		return NULL;
	}

	slot_getallattrs(row);
	memcpy(slot->tts_values, row->tts_values, slot->tts_tupleDescriptor->natts * sizeof(Datum));
	memcpy(slot->tts_isnull, row->tts_isnull, slot->tts_tupleDescriptor->natts * sizeof(bool));
	ResetExprContext(node->ss.ps.ps_ExprContext);
	node->ss.ps.ps_ExprContext->ecxt_scantuple = ExecStoreVirtualTuple(slot);
	if (type != NULL)
		note_key(collector, type);
	return node->ss.ps.ps_ProjInfo != NULL ? ExecProject(node->ss.ps.ps_ProjInfo) : slot;
}

static void
collector_rescan(CustomScanState *node)
{
	KeyCollector *collector = (KeyCollector *) node;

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
	ExecEndNode(((KeyCollector *) node)->child);
}

static const CustomExecMethods collector_exec_methods = {.CustomName = COLLECTOR_NAME,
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

static const CustomScanMethods collector_scan_methods = {COLLECTOR_NAME, collector_create};

/* The path's private list has the parameter, then the key. The child has applied the clauses. */
static Plan *
collector_plan(PlannerInfo *root, RelOptInfo *relation, CustomPath *path, List *target_list,
			   List *clauses, List *children)
{
	CustomScan *plan = makeNode(CustomScan);

	plan->scan.plan.targetlist = target_list;
	plan->custom_scan_tlist = copyObject(((Plan *) linitial(children))->targetlist);
	plan->custom_plans = children;
	plan->custom_private = list_make1(linitial(path->custom_private));
	plan->custom_exprs = list_make1(copyObjectImpl(lsecond(path->custom_private)));
	plan->methods = &collector_scan_methods;
	return &plan->scan.plan;
}

static const CustomPathMethods collector_path_methods = {.CustomName = COLLECTOR_NAME,
														 .PlanCustomPath = collector_plan};

static Path *
create_collector_path(const JoinCandidate *candidate, Path *child, int parameter)
{
	CustomPath *path = makeNode(CustomPath);

	path->path = *child;
	path->path.type = T_CustomPath;
	path->path.pathtype = T_CustomScan;
	path->path.parallel_aware = false;
	path->path.total_cost += child->rows * cpu_operator_cost;
	path->custom_paths = list_make1(child);
	path->custom_private = list_make2(makeInteger(parameter), candidate->key);
	path->methods = &collector_path_methods;
	return &path->path;
}

/* A semi-join turned around: the scan's rows are made distinct, and probe the other side. */
static Path *
make_distinct(const JoinCandidate *candidate, Path *scan)
{
	UniquePath *usual =
		create_unique_path(candidate->root, candidate->outer, candidate->outer->cheapest_total_path,
						   candidate->extra->sjinfo);
	UniquePath *filtered = makeNode(UniquePath);

	*filtered = *usual;
	filtered->subpath = scan;
	filtered->path.rows = clamp_row_est(usual->path.rows * candidate->fraction);
	filtered->path.startup_cost = filtered->path.total_cost =
		scan->total_cost +
		(usual->path.total_cost - usual->subpath->total_cost) * candidate->fraction;
	return &filtered->path;
}

static void
add_filtered_join(const JoinCandidate *candidate, Path *inner, bool partial)
{
	int parameter = assign_special_exec_param(candidate->root);
	Path *scan = create_scan_path(candidate->root, candidate->outer, partial, candidate->fraction,
								  list_make2_int(candidate->column, parameter));
	Path *outer = candidate->type == JOIN_UNIQUE_OUTER ? make_distinct(candidate, scan) : scan;
	JoinType type = candidate->type == JOIN_UNIQUE_OUTER ? JOIN_INNER : candidate->type;
	Path *collector = create_collector_path(candidate, inner, parameter);
	JoinCostWorkspace workspace;
	Path *join;

	initial_cost_hashjoin(candidate->root, &workspace, type, candidate->hash_clauses, outer,
						  collector, candidate->extra, false);
	join = (Path *) create_hashjoin_path(
		candidate->root, candidate->join, type, &workspace, candidate->extra, outer, collector,
		false, candidate->extra->restrictlist, NULL, candidate->hash_clauses);
	if (type == JOIN_SEMI)
		join->rows = Min(join->rows, scan->rows);

	/* A hash join fetches an outer row before it builds its table, unless that costs more. */
	outer->startup_cost += collector->total_cost;
	outer->total_cost += collector->total_cost;
	if (partial)
		add_partial_path(candidate->join, join);
	else
		add_path(candidate->join, join);
}

/* In a subquery, a rescan with other keys would reuse the rows that were made distinct before. */
static bool
can_filter(const PlannerInfo *root, JoinType type)
{
	return type == JOIN_INNER || type == JOIN_SEMI ||
		   (type == JOIN_UNIQUE_OUTER && root->query_level == 1);
}

/* Without statistics, a join column is taken to be unique. */
static double
surviving_fraction(const JoinCandidate *candidate, Expr *column)
{
	VariableStatData statistics;
	bool is_guess;
	double distinct;

	examine_variable(candidate->root, (Node *) column, 0, &statistics);
	distinct = get_variable_numdistinct(&statistics, &is_guess);
	ReleaseVariableStats(statistics);
	return candidate->inner->rows / Max(is_guess ? candidate->outer->tuples : distinct, 1);
}

static void
consider_clause(JoinCandidate *candidate, RestrictInfo *clause)
{
	const OpExpr *equality = (OpExpr *) clause->clause;
	bool outer_is_left = bms_is_subset(clause->left_relids, candidate->outer->relids);
	Expr *outer_side = outer_is_left ? linitial(equality->args) : lsecond(equality->args);
	Expr *inner_side = outer_is_left ? lsecond(equality->args) : linitial(equality->args);
	AttrNumber column = recognize_column(outer_side, candidate->outer);
	double fraction;

	if (!bms_is_subset(outer_is_left ? clause->left_relids : clause->right_relids,
					   candidate->outer->relids) ||
		!bms_is_subset(outer_is_left ? clause->right_relids : clause->left_relids,
					   candidate->inner->relids))
		return;
	clause->outer_is_left = outer_is_left;
	candidate->hash_clauses = lappend(candidate->hash_clauses, clause);
	if (column == InvalidAttrNumber || contain_subplans((Node *) inner_side) ||
		recognize_comparison(equality->opno, equality->inputcollid, true) != COMPARE_EQUAL)
		return;
	fraction = surviving_fraction(candidate, outer_side);
	if (fraction < candidate->fraction)
	{
		candidate->column = column;
		candidate->key = inner_side;
		candidate->fraction = fraction;
	}
}

static void
offer_filtered_joins(PlannerInfo *root, RelOptInfo *join, RelOptInfo *outer, RelOptInfo *inner,
					 JoinType type, JoinPathExtraData *extra)
{
	JoinCandidate candidate = {
		root, join, outer, inner, type, extra, .fraction = MAX_USEFUL_FRACTION};
	Path *worker_inner;
	ListCell *cell;

	if (previous_hook != NULL)
		previous_hook(root, join, outer, inner, type, extra);
	if (!settings.semijoin_pushdown || !enable_hashjoin || !can_filter(root, type) ||
		!is_paimon_base_relation(outer) || outer->lateral_relids != NULL ||
		join->lateral_relids != NULL || inner->cheapest_total_path->param_info != NULL)
		return;
	foreach(cell, extra->restrictlist)
		if (lfirst_node(RestrictInfo, cell)->can_join &&
			OidIsValid(lfirst_node(RestrictInfo, cell)->hashjoinoperator))
			consider_clause(&candidate, lfirst(cell));
	if (candidate.key == NULL)
		return;

	add_filtered_join(&candidate, inner->cheapest_total_path, false);

	/* Each worker needs all keys, so each builds its own hash table. */
	worker_inner = get_cheapest_parallel_safe_total_inner(inner->pathlist);
	if (type != JOIN_UNIQUE_OUTER && join->consider_parallel && outer->partial_pathlist != NIL &&
		worker_inner != NULL)
		add_filtered_join(&candidate, worker_inner, true);
}

void
install_join_filter(void)
{
	RegisterCustomScanMethods(&collector_scan_methods);
	previous_hook = set_join_pathlist_hook;
	set_join_pathlist_hook = offer_filtered_joins;
}

#include "fdw/plan/aggregate_plan.h"

#include "nodes/makefuncs.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/clauses.h"
#include "optimizer/cost.h"
#include "optimizer/optimizer.h"
#include "optimizer/pathnode.h"
#include "optimizer/paths.h"
#include "optimizer/planmain.h"
#include "optimizer/planner.h"
#include "optimizer/prep.h"
#include "optimizer/restrictinfo.h"
#include "optimizer/tlist.h"
#include "rewrite/rewriteManip.h"
#include "utils/selfuncs.h"

#include "base/settings.h"
#include "fdw/common/compat.h"
#include "fdw/exec/scan_private.h"
#include "fdw/expr/aggregate.h"
#include "fdw/expr/condition.h"
#include "fdw/expr/pushdown.h"
#include "fdw/plan/cost.h"

/* The cost of making one partial aggregate's state, in units of cpu_operator_cost. */
#define STATE_COST_FACTOR 4

typedef struct AggregatePlan
{
	PlannerInfo *root;
	RelOptInfo *input;
	RelOptInfo *output;
	const GroupPathExtraData *extra;
	PathTarget *target; /* the expressions to group by, and the partial aggregates */
	List *group_expressions;
	List *keys;		  /* the columns in those expressions */
	List *aggregates; /* the partial Aggrefs */
	List *columns;	  /* the Vars of all columns that are read */
} AggregatePlan;

static bool
add_aggregate(AggregatePlan *plan, const Aggref *aggregate)
{
	Aggref *partial = copyObjectImpl(aggregate);
	MeasureKind kind;

	if (!recognize_aggregate(aggregate, &kind) ||
		(aggregate->args != NIL &&
		 !is_computable(plan->input, linitial_node(TargetEntry, aggregate->args)->expr)))
		return false;
	mark_partial_aggref(partial, AGGSPLIT_INITIAL_SERIAL);
	plan->aggregates = list_append_unique(plan->aggregates, partial);
	plan->columns = list_concat_unique(plan->columns, pull_var_clause((Node *) aggregate->args, 0));
	add_new_column_to_pathtarget(plan->target, (Expr *) partial);
	return true;
}

/*
 * The scan groups by the columns in the expression, and its projection computes the expression once
 * for each such group. The Finalize node merges the groups that give the same value.
 */
static bool
add_group_expression(AggregatePlan *plan, Expr *expression, Index reference)
{
	List *columns = pull_var_clause((Node *) expression, PVC_INCLUDE_PLACEHOLDERS);
	ListCell *cell;

	foreach(cell, columns)
		if (!IsA(lfirst(cell), Var) || recognize_column(lfirst(cell), plan->input) <= 0)
			return false;
	plan->keys = list_concat_unique(plan->keys, columns);
	plan->group_expressions = lappend(plan->group_expressions, expression);
	add_column_to_pathtarget(plan->target, expression, reference);
	return !contain_volatile_functions((Node *) expression) &&
		   !contain_subplans((Node *) expression) && !expression_returns_set((Node *) expression);
}

/* Works out what the scan must yield. Returns false if it cannot. */
static bool
build_target(AggregatePlan *plan)
{
	const Query *query = plan->root->parse;
	List *results = pull_var_clause(
		(Node *) list_make2(plan->output->reltarget->exprs, plan->extra->havingQual),
		PVC_INCLUDE_AGGREGATES | PVC_RECURSE_WINDOWFUNCS | PVC_INCLUDE_PLACEHOLDERS);
	ListCell *cell;

	foreach(cell, query->groupClause)
		if (!add_group_expression(
				plan, (Expr *) get_sortgroupclause_expr(lfirst(cell), plan->extra->targetList),
				lfirst_node(SortGroupClause, cell)->tleSortGroupRef))
			return false;
	foreach(cell, results)
	{
		if (IsA(lfirst(cell), Aggref) ? !add_aggregate(plan, lfirst(cell))
									  : !list_member(plan->keys, lfirst(cell)))
			return false;
		if (IsA(lfirst(cell), Var))
			add_new_column_to_pathtarget(plan->target, lfirst(cell));
	}
	plan->columns = list_concat_unique(plan->columns, plan->keys);
	set_pathtarget_cost_width(plan->root, plan->target);
	return true;
}

/* The path's fdw_private: the plan's fdw_scan_tlist, fdw_exprs and fdw_private, in that order. */
static List *
describe_scan(const AggregatePlan *plan)
{
	List *pushed =
		extract_actual_clauses(((PaimonRelInfo *) plan->input->fdw_private)->pushed, false);
	List *scan_targets = add_to_flat_tlist(add_to_flat_tlist(NIL, plan->keys), plan->aggregates);
	List *attributes = NIL;
	List *operands = NIL;
	List *private;
	ListCell *cell;

	foreach(cell, plan->columns)
		attributes = list_append_unique_int(attributes, lfirst_node(Var, cell)->varattno);
	private = make_scan_private(plan->root, plan->input, attributes, pushed, &operands);

	/* For EXPLAIN, whose deparse_context_for() has the table as its only range table entry. */
	pushed = copyObject(pushed);
	ChangeVarNodes((Node *) pushed, (int) plan->input->relid, 1, 0);
	lfirst(list_nth_cell(private, SCAN_CLAUSES)) = pushed;
	return list_make3(scan_targets, operands, private);
}

ForeignScan *
plan_aggregate_scan(ForeignPath *path, List *target_list)
{
	List *parts = copyObject(path->fdw_private);

	return make_foreignscan(target_list, NIL, 0, lsecond(parts), lthird(parts), linitial(parts),
							NIL, NULL);
}

static Path *
create_partial_aggregation(const AggregatePlan *plan, bool parallel)
{
	const PaimonRelInfo *info = plan->input->fdw_private;
	double share = process_share(info, parallel);
	double groups = plan->keys != NIL ? estimate_num_groups(plan->root, plan->keys,
															plan->input->rows * share, NULL, NULL)
									  : 1;
	int aggregates = list_length(plan->aggregates);
	Cost cost = SCAN_STARTUP_COST +
				(reading_cost(info, 0) +
				 vector_cost(plan->input->rows, list_length(plan->columns) + aggregates)) *
					share +
				groups * (cpu_tuple_cost + aggregates * STATE_COST_FACTOR * cpu_operator_cost +
						  plan->target->cost.per_tuple);
	Path *path = &create_foreign_upper_path(plan->root, plan->output, plan->target, groups, 0, cost,
											cost, NIL, NULL, NIL, describe_scan(plan))
					  ->path;
	double gathered = groups / share;

	path->parallel_safe = path->parallel_aware = parallel;
	path->parallel_workers = parallel ? info->workers : 0;
	return parallel ? (Path *) create_gather_path(plan->root, plan->output, path, plan->target,
												  NULL, &gathered)
					: path;
}

/* Puts a Finalize Aggregate on top: a hashed and a sorted one, as far as the keys allow. */
static void
add_final_paths(const AggregatePlan *plan, Path *partial)
{
	PlannerInfo *root = plan->root;
	RelOptInfo *output = plan->output;
	bool is_grouped = root->parse->groupClause != NIL;
	List *clause = processed_group_clause(root); /* may lack the keys that are constant */
	List *having = (List *) plan->extra->havingQual;
	double groups = is_grouped ? estimate_num_groups(root, plan->group_expressions,
													 plan->input->rows, NULL, NULL)
							   : 1;
	AggClauseCosts costs = {0};

	get_agg_clause_costs(root, AGGSPLIT_FINAL_DESERIAL, &costs);
	if (!is_grouped || (plan->extra->flags & GROUPING_CAN_USE_HASH) != 0)
		add_path(output,
				 (Path *) create_agg_path(root, output, partial, output->reltarget,
										  is_grouped ? AGG_HASHED : AGG_PLAIN,
										  AGGSPLIT_FINAL_DESERIAL, clause, having, &costs, groups));
	if (!is_grouped || (plan->extra->flags & GROUPING_CAN_USE_SORT) == 0)
		return;
	if (root->group_pathkeys != NIL)
		partial = (Path *) create_sort_path(root, output, partial, root->group_pathkeys, -1);
	add_path(output,
			 (Path *) create_agg_path(root, output, partial, output->reltarget, AGG_SORTED,
									  AGGSPLIT_FINAL_DESERIAL, clause, having, &costs, groups));
}

/*
 * PostgreSQL asks for partial aggregates only in parallel plans, so the Finalize node is added
 * here.
 */
void
paimonGetForeignUpperPaths(PlannerInfo *root, UpperRelationKind stage, RelOptInfo *input,
						   RelOptInfo *output, void *extra)
{
	AggregatePlan plan = {root, input, output, extra, create_empty_pathtarget()};
	const PaimonRelInfo *info = input->fdw_private;

	if (stage != UPPERREL_GROUP_AGG || !settings.aggregate_pushdown ||
		!is_paimon_base_relation(input) || IS_DUMMY_REL(input))
		return;
	if ((plan.extra->flags & GROUPING_CAN_PARTIAL_AGG) == 0 || info->local != NIL ||
		root->hasPseudoConstantQuals || !build_target(&plan))
	{
		require_pushdown("an aggregate");
		return;
	}

	/* A test that requires our path must get it, whatever it costs. */
	if (settings.require_pushdown)
		output->pathlist = NIL;
	add_final_paths(&plan, create_partial_aggregation(&plan, false));
	if (output->consider_parallel && input->partial_pathlist != NIL &&
		is_parallel_safe(root, (Node *) plan.target->exprs))
		add_final_paths(&plan, create_partial_aggregation(&plan, true));
}

/* Sizes, paths and plans for scanning a foreign table. */
#include "fdw/plan/scan_plan.h"

#include "access/sysattr.h"
#include "access/table.h"
#include "optimizer/cost.h"
#include "optimizer/optimizer.h"
#include "optimizer/pathnode.h"
#include "optimizer/paths.h"
#include "optimizer/planmain.h"
#include "optimizer/restrictinfo.h"
#include "parser/parsetree.h"
#include "utils/rel.h"

#include "base/settings.h"
#include "fdw/common/compat.h"
#include "fdw/expr/condition.h"
#include "fdw/foreign/binding.h"
#include "fdw/foreign/privileges.h"
#include "fdw/plan/aggregate.h"
#include "fdw/plan/estimate.h"

/* Decoding and testing one value in a vector, as a share of cpu_operator_cost. */
#define VECTOR_COST_FACTOR 0.5

#define BYTES_PER_VALUE 8

/* How many times a correlated subquery is taken to run. Its own planning cannot know. */
#define CORRELATED_SCANS 100

void
require_pushdown(const char *what)
{
	if (settings.require_pushdown)
		ereport(ERROR, errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
				errmsg("%s does not run on vectors", what),
				errdetail("paimon_fdw.debug_require_pushdown is on."));
}

/* As in an index scan, only what is leakproof may run before a policy or a barrier has. */
static void
divide_clauses(RelOptInfo *relation, List *clauses, List **pushed, List **local)
{
	ListCell *cell;

	foreach(cell, clauses)
	{
		RestrictInfo *clause = lfirst(cell);
		List *operands = NIL;

		if (clause->pseudoconstant)
			continue;
		if (settings.filter_pushdown && restriction_is_securely_promotable(clause, relation) &&
			recognize_condition(clause->clause, relation, &operands) != NIL)
			*pushed = lappend(*pushed, clause);
		else
			*local = lappend(*local, clause);
	}
}

static bool
equates_outer_value(const RelOptInfo *relation, List *pushed)
{
	ListCell *cell;

	foreach(cell, pushed)
	{
		List *operands = NIL;
		List *condition =
			recognize_condition(lfirst_node(RestrictInfo, cell)->clause, relation, &operands);

		if (condition_equated_column(condition) != InvalidAttrNumber &&
			condition_varies(condition, operands))
			return true;
	}
	return false;
}

static void
paimonGetForeignRelSize(PlannerInfo *root, RelOptInfo *relation, Oid relation_id)
{
	RelationPlan *plan = relation->fdw_private = palloc0(sizeof(RelationPlan));

	divide_clauses(relation, relation->baserestrictinfo, &plan->pushed, &plan->local);
	if (plan->local != NIL)
		require_pushdown("a condition");
	plan->is_correlated = settings.rescan_index && root->query_level > 1 &&
						  equates_outer_value(relation, plan->pushed);
	plan->is_shielded = scan_is_behind_barrier(root, relation);
	estimate_scan(root, relation, relation_id, plan);
	set_baserel_size_estimates(root, relation);
	relation->rows = clamp_row_est(plan->pushed_rows *
								   clauselist_selectivity(root, plan->local, 0, JOIN_INNER, NULL));
	plan->workers = compute_parallel_worker(
		relation, plan->scanned_rows * Max(relation->max_attr, 1) * BYTES_PER_VALUE / BLCKSZ, -1,
		max_parallel_workers_per_gather);
}

/* As costsize.c's get_parallel_divisor(). */
double
process_share(const RelationPlan *plan, bool parallel)
{
	return parallel ? 1 / (plan->workers +
						   (parallel_leader_participation ? Max(1.0 - 0.3 * plan->workers, 0) : 0))
					: 1;
}

Cost
vector_cost(double rows, int vectors)
{
	return rows * vectors * cpu_operator_cost * VECTOR_COST_FACTOR;
}

Cost
reading_cost(const RelationPlan *plan, int columns)
{
	return vector_cost(plan->scanned_rows, list_length(plan->pushed) + columns) /
		   (plan->is_correlated ? CORRELATED_SCANS : 1);
}

Path *
create_scan_path(PlannerInfo *root, RelOptInfo *relation, bool partial, double fraction,
				 List *join_key)
{
	const RelationPlan *plan = relation->fdw_private;
	double share = process_share(plan, partial);

	double rows = clamp_row_est(relation->rows * fraction * share);
	QualCost local;
	Cost startup, run;
	Path *path;

	cost_qual_eval(&local, plan->local, root);
	startup = SCAN_STARTUP_COST + local.startup + relation->reltarget->cost.startup;
	run = reading_cost(plan, list_length(relation->reltarget->exprs)) +
		  vector_cost(plan->pushed_rows, join_key != NIL) +
		  plan->pushed_rows * fraction * (cpu_tuple_cost + local.per_tuple);
	path =
		&create_foreignscan_path(root, relation, NULL, rows, 0, startup,
								 startup + run * share + rows * relation->reltarget->cost.per_tuple,
								 NIL, relation->lateral_relids, NULL, NIL, join_key)
			 ->path;

	/* Only a parallel-aware scan can be told the leader's snapshot. */
	path->parallel_safe = path->parallel_aware = partial;
	path->parallel_workers = partial ? plan->workers : 0;
	return path;
}

/* A scan for one outer row at a time, whose values prune and filter like constants. */
static void
add_lookup_path(PlannerInfo *root, RelOptInfo *relation, AttrNumber column, Relids outer)
{
	const RelationPlan *plan = relation->fdw_private;
	const ParamPathInfo *parameters = get_baserel_parampathinfo(root, relation, outer);
	int vectors = list_length(plan->pushed) + list_length(parameters->ppi_clauses) +
				  list_length(relation->reltarget->exprs);
	double scanned = bms_is_member(column, plan->lookup_keys)
						 ? Min(plan->scanned_rows, LOOKUP_ROWS + parameters->ppi_rows)
						 : plan->scanned_rows;
	Cost cost = SCAN_STARTUP_COST + vector_cost(scanned, vectors);
	Path *path = &create_foreignscan_path(root, relation, NULL, parameters->ppi_rows, 0, cost,
										  cost + parameters->ppi_rows * cpu_tuple_cost, NIL, outer,
										  NULL, NIL, NIL)
					  ->path;

	path->parallel_safe = false;
	add_path(relation, path);
}

static bool
is_column(PlannerInfo *root, RelOptInfo *relation, EquivalenceClass *class,
		  EquivalenceMember *member, void *attribute)
{
	return recognize_column(member->em_expr, relation) == *(int *) attribute;
}

static void
add_lookup_paths(PlannerInfo *root, RelOptInfo *relation)
{

	/* Even without a key, it is far cheaper than a plain rescan if there turn out to be many. */
	for (int attribute = 1; attribute <= relation->max_attr; attribute++)
	{
		List *equalities = generate_implied_equalities_for_column(
			root, relation, is_column, &attribute, relation->lateral_referencers);
		List *clauses = list_concat(equalities, relation->joininfo);
		ListCell *cell;

		foreach(cell, clauses)
		{
			RestrictInfo *clause = lfirst(cell);
			List *operands = NIL;
			List *condition = join_clause_is_movable_to(clause, relation) &&
									  restriction_is_securely_promotable(clause, relation)
								  ? recognize_condition(clause->clause, relation, &operands)
								  : NIL;

			if (condition != NIL && condition_equated_column(condition) == attribute)
				add_lookup_path(root, relation, (AttrNumber) attribute,
								bms_union(bms_difference(clause->clause_relids, relation->relids),
										  relation->lateral_relids));
		}
	}
}

/*
 * The leader of a parallel scan evaluates the operands to plan the files, before any one-time
 * filter has run. That would raise the error which "$1 <> 0 AND id = 10 / $1" means to avoid.
 */
static bool
has_guarded_operand(const PlannerInfo *root, const RelOptInfo *relation)
{
	List *operands = NIL;
	ListCell *cell;

	while (root != NULL && !root->hasPseudoConstantQuals)
		root = root->parent_root;
	if (root == NULL)
		return false;
	foreach(cell, ((const RelationPlan *) relation->fdw_private)->pushed)
		recognize_condition(lfirst_node(RestrictInfo, cell)->clause, relation, &operands);
	foreach(cell, operands)
		if (!IsA(lfirst(cell), Const) && !IsA(lfirst(cell), Param))
			return true;
	return false;
}

static void
paimonGetForeignPaths(PlannerInfo *root, RelOptInfo *relation, Oid relation_id)
{
	const RelationPlan *plan = relation->fdw_private;

	add_path(relation, create_scan_path(root, relation, false, 1, NIL));
	if (relation->consider_parallel && relation->lateral_relids == NULL && plan->workers > 0 &&
		!has_guarded_operand(root, relation))
		add_partial_path(relation, create_scan_path(root, relation, true, 1, NIL));
	if (settings.filter_pushdown && settings.semijoin_pushdown &&
		relation->reloptkind == RELOPT_BASEREL &&
		(relation->joininfo != NIL || relation->has_eclass_joins))
		add_lookup_paths(root, relation);
}

static List *
needed_attributes(const RelOptInfo *relation, Oid relation_id, List *local_clauses)
{
	Relation table = table_open(relation_id, NoLock);
	Bitmapset *used = NULL;
	List *attributes = NIL;
	bool whole_row;

	pull_varattnos((Node *) relation->reltarget->exprs, relation->relid, &used);
	pull_varattnos((Node *) local_clauses, relation->relid, &used);
	whole_row = bms_is_member(InvalidAttrNumber - FirstLowInvalidHeapAttributeNumber, used);
	if (bms_is_member(SelfItemPointerAttributeNumber - FirstLowInvalidHeapAttributeNumber, used))
		attributes = lappend_int(attributes, SelfItemPointerAttributeNumber);
	for (int attribute = 1; attribute <= RelationGetNumberOfAttributes(table); attribute++)
		if (column_is_stored(table, attribute) &&
			(whole_row || bms_is_member(attribute - FirstLowInvalidHeapAttributeNumber, used)))
			attributes = lappend_int(attributes, attribute);
	table_close(table, NoLock);
	return attributes;
}

List *
scan_private(PlannerInfo *root, const RelOptInfo *relation, List *attributes, List *pushed,
			 List **operands)
{
	const RelationPlan *plan = relation->fdw_private;
	List *conditions = NIL;
	ListCell *cell;

	foreach(cell, pushed)
	{
		conditions = lappend(conditions, recognize_condition(lfirst(cell), relation, operands));
		Assert(llast(conditions) != NIL);
	}
	return list_concat(
		list_make5(makeInteger((int) planner_rt_fetch(relation->relid, root)->relid), attributes,
				   conditions, NIL, makeInteger(0)),
		list_make3(makeInteger((int) relation->userid), makeBoolean(plan->is_shielded), NIL));
}

/* The LIMIT and OFFSET, if nothing between them and the scan can drop or reorder a row; else 0. */
static int
row_limit(const PlannerInfo *root, const RelOptInfo *relation, List *local_clauses)
{
	const Query *query = root->parse;

	if (!settings.limit_pushdown || root->limit_tuples < 1 || root->limit_tuples > PG_INT32_MAX ||
		local_clauses != NIL || query->sortClause != NIL || query->rowMarks != NIL ||
		relation->reloptkind != RELOPT_BASEREL ||
		bms_membership(root->all_baserels) != BMS_SINGLETON)
		return 0;
	return IsA(query->limitCount, Const) &&
				   (query->limitOffset == NULL || IsA(query->limitOffset, Const))
			   ? (int) root->limit_tuples
			   : 0;
}

static ForeignScan *
paimonGetForeignPlan(PlannerInfo *root, RelOptInfo *relation, Oid relation_id, ForeignPath *path,
					 List *target_list, List *clauses, Plan *outer_plan)
{
	List *pushed = NIL;
	List *local = NIL;
	List *operands = NIL;
	List *private;

	if (IS_UPPER_REL(relation))
		return plan_aggregate_scan(path, target_list);
	divide_clauses(relation, clauses, &pushed, &local);
	pushed = extract_actual_clauses(pushed, false);
	local = extract_actual_clauses(local, false);
	private = scan_private(root, relation, needed_attributes(relation, relation_id, local), pushed,
						   &operands);
	lfirst(list_nth_cell(private, SCAN_JOIN_KEY)) = path->fdw_private;
	lfirst(list_nth_cell(private, SCAN_LIMIT)) = makeInteger(row_limit(root, relation, local));
	return make_foreignscan(target_list, local, relation->relid, copyObject(operands), private, NIL,
							pushed, outer_plan);
}

/* A listing has no splits to share. */
static bool
paimonIsForeignScanParallelSafe(PlannerInfo *root, RelOptInfo *relation, RangeTblEntry *entry)
{
	return relation_variant(entry->relid)->listing == NULL;
}

bool
is_paimon_relation(const RelOptInfo *relation)
{
	return relation->fdwroutine != NULL &&
		   relation->fdwroutine->GetForeignPlan == paimonGetForeignPlan;
}

bool
is_paimon_base_relation(const RelOptInfo *relation)
{
	return relation->reloptkind == RELOPT_BASEREL && is_paimon_relation(relation) &&
		   relation->fdw_private != NULL;
}

void
add_planner_callbacks(FdwRoutine *routine)
{
	routine->GetForeignRelSize = paimonGetForeignRelSize;
	routine->GetForeignPaths = paimonGetForeignPaths;
	routine->GetForeignUpperPaths = paimonGetForeignUpperPaths;
	routine->GetForeignPlan = paimonGetForeignPlan;
	routine->IsForeignScanParallelSafe = paimonIsForeignScanParallelSafe;
}

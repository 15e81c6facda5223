#include "fdw/plan/scan_path.h"

#include "optimizer/cost.h"
#include "optimizer/optimizer.h"
#include "optimizer/pathnode.h"
#include "optimizer/paths.h"
#include "optimizer/restrictinfo.h"

#include "base/settings.h"
#include "fdw/common/compat.h"
#include "fdw/expr/condition.h"
#include "fdw/plan/cost.h"

Path *
create_scan_path(PlannerInfo *root, RelOptInfo *relation, bool partial, double fraction,
				 List *join_key)
{
	const PaimonRelInfo *info = relation->fdw_private;
	double share = process_share(info, partial);

	double rows = clamp_row_est(relation->rows * fraction * share);
	QualCost local;
	Cost startup, run;
	Path *path;

	cost_qual_eval(&local, info->local, root);
	startup = SCAN_STARTUP_COST + local.startup + relation->reltarget->cost.startup;
	run = reading_cost(info, list_length(relation->reltarget->exprs)) +
		  vector_cost(info->pushed_rows, join_key != NIL) +
		  info->pushed_rows * fraction * (cpu_tuple_cost + local.per_tuple);
	path =
		&create_foreignscan_path(root, relation, NULL, rows, 0, startup,
								 startup + run * share + rows * relation->reltarget->cost.per_tuple,
								 NIL, relation->lateral_relids, NULL, NIL, join_key)
			 ->path;

	/* Only a parallel-aware scan can be told the leader's snapshot. */
	path->parallel_safe = path->parallel_aware = partial;
	path->parallel_workers = partial ? info->workers : 0;
	return path;
}

/*
 * The inner side of a nested loop, where the outer row's values prune and filter as constants do.
 */
static void
add_lookup_path(PlannerInfo *root, RelOptInfo *relation, AttrNumber column, Relids outer)
{
	const PaimonRelInfo *info = relation->fdw_private;
	const ParamPathInfo *parameters = get_baserel_parampathinfo(root, relation, outer);
	int columns = list_length(info->pushed) + list_length(parameters->ppi_clauses) +
				  list_length(relation->reltarget->exprs);
	double scanned = bms_is_member(column, info->lookup_keys)
						 ? Min(info->scanned_rows, LOOKUP_ROWS + parameters->ppi_rows)
						 : info->scanned_rows;
	Cost cost = SCAN_STARTUP_COST + vector_cost(scanned, columns);
	Path *path = &create_foreignscan_path(root, relation, NULL, parameters->ppi_rows, 0, cost,
										  cost + parameters->ppi_rows * cpu_tuple_cost, NIL, outer,
										  NULL, NIL, NIL)
					  ->path;

	path->parallel_safe = false;
	add_path(relation, path);
}

static bool
member_is_column(PlannerInfo *root, RelOptInfo *relation, EquivalenceClass *class,
				 EquivalenceMember *member, void *attribute)
{
	return recognize_column(member->em_expr, relation) == *(int *) attribute;
}

/*
 * Adds a parameterized path for each column that a join equates. Even if the column is no key, such
 * a scan can use the rescan index, and so is far cheaper than a plain rescan if there turn out to
 * be many.
 */
static void
add_lookup_paths(PlannerInfo *root, RelOptInfo *relation)
{
	for (int attribute = 1; attribute <= relation->max_attr; attribute++)
	{
		List *equalities = generate_implied_equalities_for_column(
			root, relation, member_is_column, &attribute, relation->lateral_referencers);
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
	foreach(cell, ((const PaimonRelInfo *) relation->fdw_private)->pushed)
		recognize_condition(lfirst_node(RestrictInfo, cell)->clause, relation, &operands);
	foreach(cell, operands)
		if (!IsA(lfirst(cell), Const) && !IsA(lfirst(cell), Param))
			return true;
	return false;
}

void
paimonGetForeignPaths(PlannerInfo *root, RelOptInfo *relation, Oid relation_id)
{
	const PaimonRelInfo *info = relation->fdw_private;

	add_path(relation, create_scan_path(root, relation, false, 1, NIL));
	if (relation->consider_parallel && relation->lateral_relids == NULL && info->workers > 0 &&
		!has_guarded_operand(root, relation))
		add_partial_path(relation, create_scan_path(root, relation, true, 1, NIL));
	if (settings.filter_pushdown && settings.semijoin_pushdown &&
		relation->reloptkind == RELOPT_BASEREL &&
		(relation->joininfo != NIL || relation->has_eclass_joins))
		add_lookup_paths(root, relation);
}

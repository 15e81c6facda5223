#include "fdw/plan/lookup_join.h"

#include "optimizer/cost.h"
#include "optimizer/pathnode.h"

#include "fdw/expr/condition.h"
#include "fdw/plan/eager_read.h"
#include "fdw/plan/rel_info.h"

static bool
searches_by_key(const Path *path)
{
	const PaimonRelInfo *info = path->parent->fdw_private;
	ListCell *cell;

	foreach(cell, path->param_info->ppi_clauses)
	{
		List *operands = NIL;
		List *condition =
			recognize_condition(lfirst_node(RestrictInfo, cell)->clause, path->parent, &operands);
		AttrNumber column = condition != NIL ? condition_equated_column(condition) : 0;

		if (column > 0 && bms_is_member(column, info->lookup_keys))
			return true;
	}
	return false;
}

static Path *
find_lookup_path(const RelOptInfo *table, const RelOptInfo *other)
{
	ListCell *cell;

	foreach(cell, table->pathlist)
	{
		Path *path = lfirst(cell);

		if (path->param_info != NULL && bms_is_subset(PATH_REQ_OUTER(path), other->relids) &&
			searches_by_key(path))
			return path;
	}
	return NULL;
}

/* Removes the paths that have the table itself as one side of their topmost join. */
static List *
remove_joins(List *paths, const RelOptInfo *table)
{
	ListCell *cell;

	foreach(cell, paths)
	{
		const JoinPath *path = lfirst(cell);

		if ((IsA(path, NestPath) || IsA(path, MergePath) || IsA(path, HashPath)) &&
			(path->outerjoinpath->parent == table || path->innerjoinpath->parent == table))
			paths = foreach_delete_current(paths, cell);
	}
	return paths;
}

/*
 * The loop is built anew, because add_path() may have dropped it in favour of a hash join. The
 * planner comes here once for each order of the two sides.
 */
bool
insist_on_lookups(PlannerInfo *root, RelOptInfo *join, RelOptInfo *other, RelOptInfo *table,
				  const JoinPathExtraData *extra)
{
	JoinPathExtraData loop = *extra;
	JoinType type = loop.sjinfo->jointype;
	JoinCostWorkspace workspace;
	Path *lookup;

	if (!enable_nestloop || !is_paimon_base_relation(table) || type == JOIN_FULL ||
		(type != JOIN_INNER && (!bms_equal(loop.sjinfo->min_righthand, table->relids) ||
								!bms_is_subset(loop.sjinfo->min_lefthand, other->relids))))
		return false;
	lookup = find_lookup_path(table, other);
	if (lookup == NULL || !hashing_may_hang(root, join, other))
		return false;

	loop.inner_unique = false;
	if (type == JOIN_SEMI || type == JOIN_ANTI)
		compute_semi_anti_join_factors(root, join, other, table, type, loop.sjinfo,
									   loop.restrictlist, &loop.semifactors);
	initial_cost_nestloop(root, &workspace, type, other->cheapest_total_path, lookup, &loop);
	join->pathlist = remove_joins(join->pathlist, table);
	join->partial_pathlist = remove_joins(join->partial_pathlist, table);
	add_path(join, (Path *) create_nestloop_path(root, join, type, &workspace, &loop,
												 other->cheapest_total_path, lookup,
												 loop.restrictlist, NIL, NULL));
	return true;
}

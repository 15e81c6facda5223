#include "fdw/plan/eager_read.h"

#include "nodes/nodeFuncs.h"
#include "optimizer/clauses.h"
#include "optimizer/optimizer.h"
#include "utils/fmgroids.h"

#include "fdw/common/compat.h"
#include "fdw/foreign/binding.h"
#include "fdw/plan/rel_info.h"

/*
 * Could evaluating it for too many rows show? A leakproof function's errors never depend on a row.
 */
static bool
can_be_noticed(void *expression)
{
	return contain_leaked_vars(expression) || contain_volatile_functions(expression);
}

static bool
has_noticeable_clause(List *clauses, Relids side)
{
	ListCell *cell;

	foreach(cell, clauses)
	{
		const RestrictInfo *clause = lfirst(cell);

		if (bms_is_subset(clause->clause_relids, side) && can_be_noticed(clause->clause))
			return true;
	}
	return false;
}

/* Is it a local table or one of ours? Other wrappers, subqueries and CTEs may have no end. */
static bool
is_stored_table(const PlannerInfo *root, const RelOptInfo *relation)
{
	return relation->rtekind == RTE_RELATION &&
		   (planner_rt_fetch(relation->relid, root)->relkind != RELKIND_FOREIGN_TABLE ||
			is_paimon_relation(relation));
}

/* Is the relation, or the partitioned table that it belongs to, among these? */
static bool
is_on_side(const RelOptInfo *relation, Relids side)
{
	return relation != NULL && (bms_is_member((int) relation->relid, side) ||
								bms_overlap(relation->top_parent_relids, side));
}

/*
 * Does the side read only stored tables, and evaluate nothing that could be noticed? Reading it too
 * far then costs only time, which the planner has counted.
 */
static bool
is_harmless(const PlannerInfo *root, Relids side)
{
	ListCell *cell;
	ListCell *inner;

	for (int index = 1; index < root->simple_rel_array_size; index++)
	{
		const RelOptInfo *relation = root->simple_rel_array[index];

		if (is_on_side(relation, side) &&
			(!is_stored_table(root, relation) ||
			 has_noticeable_clause(relation->baserestrictinfo, side) ||
			 has_noticeable_clause(relation->joininfo, side)))
			return false;
	}
	foreach(cell, root->eq_classes)
		foreach(inner, lfirst_node(EquivalenceClass, cell)->ec_sources)
		{
			const RestrictInfo *equality = lfirst(inner);

			if ((bms_overlap(equality->left_relids, side) &&
				 can_be_noticed(get_leftop(equality->clause))) ||
				(bms_overlap(equality->right_relids, side) &&
				 can_be_noticed(get_rightop(equality->clause))))
				return false;
		}
	foreach(cell, root->placeholder_list)
	{
		const PlaceHolderInfo *placeholder = lfirst(cell);

		if (bms_is_subset(placeholder->ph_eval_at, side) &&
			can_be_noticed(placeholder->ph_var->phexpr))
			return false;
	}
	return true;
}

/* EXISTS and NOT EXISTS stop at their first match, also once they have become joins. */
static bool
is_inside_exists(const PlannerInfo *root, Relids relations)
{
	ListCell *cell;

	foreach(cell, root->join_info_list)
	{
		const SpecialJoinInfo *join = lfirst(cell);

		if ((join->jointype == JOIN_SEMI || join->jointype == JOIN_ANTI) &&
			bms_is_subset(relations, join->syn_righthand))
			return true;
	}
	return false;
}

/*
 * Will this query level take all of the join's rows? A hash join's rows have no order, so grouping
 * and sorting need them all, as aggregates and data changes do.
 */
static bool
needs_every_row(const PlannerInfo *root)
{
	const Query *query = root->parse;

	return query->hasAggs || root->group_pathkeys != NIL ||
		   (root->sort_pathkeys != NIL && query->limitCount == NULL && root->tuple_fraction <= 0) ||
		   query->commandType != CMD_SELECT;
}

/*
 * Is this level a subquery in FROM? Sublinks and CTEs are planned earlier, before their parent has
 * its array of relations.
 */
static bool
is_in_from_clause(const PlannerInfo *root)
{
	return root->parent_root->simple_rel_array != NULL;
}

static bool
has_exists_join(const PlannerInfo *root)
{
	return is_inside_exists(root, NULL);
}

/* Follows the join's rows up through the enclosing queries, looking for one that may stop early. */
static EagerRead
judge_consumers(const PlannerInfo *root, const RelOptInfo *join)
{
	if (is_inside_exists(root, join->relids))
		return EAGER_READ_NEVER;
	if (needs_every_row(root))
		return EAGER_READ_ALWAYS;
	for (const PlannerInfo *level = root;; level = level->parent_root)
	{
		const Query *query = level->parse;

		/* A condition on row_number() and its like ends a subquery as a LIMIT does. */
		if (query->limitCount != NULL || level->tuple_fraction > 0 ||
			(query->hasWindowFuncs && level->parent_root != NULL))
			return EAGER_READ_NEVER;
		if (level->parent_root == NULL)
			return EAGER_READ_IF_ALL_IS_FETCHED;
		if (!is_in_from_clause(level) || has_exists_join(level->parent_root))
			return EAGER_READ_NEVER;
	}
}

EagerRead
judge_eager_read(PlannerInfo *root, const RelOptInfo *join, const RelOptInfo *side, Expr *key)
{
	return !can_be_noticed(key) && is_harmless(root, side->relids) ? EAGER_READ_ALWAYS
																   : judge_consumers(root, join);
}

/* Any set-returning function but unnest() might go on for ever. */
static bool
calls_endless_function(Node *node, void *unused)
{
	const FuncExpr *call = (const FuncExpr *) node;

	if (node != NULL && IsA(node, FuncExpr) && call->funcretset &&
		call->funcid != F_UNNEST_ANYARRAY)
		return true;
	return expression_tree_walker(node, calls_endless_function, NULL);
}

/*
 * Looks for a recursive CTE, another wrapper's table, or a set-returning function in a target list.
 * A function in FROM does not count: PostgreSQL runs it to its end anyway.
 */
static bool
has_endless_source(Node *node, void *unused)
{
	const RangeTblEntry *entry = (const RangeTblEntry *) node;
	Query *query = (Query *) node;

	if (node == NULL)
		return false;
	if (IsA(node, RangeTblEntry))
		return entry->relkind == RELKIND_FOREIGN_TABLE && !relation_is_paimon(entry->relid);
	if (!IsA(node, Query))
		return expression_tree_walker(node, has_endless_source, NULL);
	return query->hasRecursive || calls_endless_function((Node *) query->targetList, NULL) ||
		   query_tree_walker(query, has_endless_source, NULL, QTW_EXAMINE_RTES_BEFORE);
}

static bool
may_have_no_end(const PlannerInfo *root, Relids side)
{
	bool is_stored = true;

	for (int index = 1; index < root->simple_rel_array_size; index++)
		if (is_on_side(root->simple_rel_array[index], side))
			is_stored &= is_stored_table(root, root->simple_rel_array[index]);

	/* A CTE can belong to any query around this one. */
	for (const PlannerInfo *level = root; level != NULL && !is_stored; level = level->parent_root)
		if (has_endless_source((Node *) level->parse, NULL))
			return true;
	return false;
}

bool
hashing_may_hang(PlannerInfo *root, const RelOptInfo *join, const RelOptInfo *side)
{
	/*
	 * An endless side has no order, so with ORDER BY the query would not end on a heap table
	 * either.
	 */
	return root->sort_pathkeys == NIL && judge_consumers(root, join) == EAGER_READ_NEVER &&
		   may_have_no_end(root, side->relids);
}

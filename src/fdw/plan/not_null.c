#include "fdw/plan/not_null.h"

#include "fdw/common/compat.h"

#include "access/table.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/appendinfo.h"
#include "optimizer/cost.h"
#include "optimizer/plancat.h"
#include "utils/rel.h"

#include "fdw/plan/rel_info.h"

typedef struct Disguiser
{
	PlannerInfo *root;
	Index index;
	AppendRelInfo *link; /* NULL unless the conditions are those of the table's parent */
	TupleDesc columns;
} Disguiser;

static get_relation_info_hook_type previous_hook;

static bool
is_not_null_column(Disguiser *disguiser, Node *expression)
{
	const Var *var;

	if (disguiser->link != NULL && IsA(expression, Var))
		expression = adjust_appendrel_attrs(disguiser->root, expression, 1, &disguiser->link);
	var = (const Var *) expression;
	return IsA(var, Var) && (Index) var->varno == disguiser->index && var->varattno > 0 &&
		   TupleDescAttr(disguiser->columns, var->varattno - 1)->attnotnull;
}

/*
 * Constraint exclusion takes NOT NULL straight from the relation cache, and has no hook. So
 * "c IS NULL" becomes "COALESCE(c) IS NULL", which it cannot refute and our scan still runs.
 */
static bool
disguise_null_tests(Node *node, void *disguiser)
{
	NullTest *test = (NullTest *) node;

	if (node == NULL)
		return false;
	if (IsA(node, NullTest) && test->nulltesttype == IS_NULL &&
		is_not_null_column(disguiser, (Node *) test->arg))
	{
		CoalesceExpr *same = makeNode(CoalesceExpr);

		same->coalescetype = exprType((Node *) test->arg);
		same->coalescecollid = exprCollation((Node *) test->arg);
		same->args = list_make1(test->arg);
		same->location = -1;
		test->arg = (Expr *) same;
		return false;
	}
	return expression_tree_walker(node, disguise_null_tests, disguiser);
}

/*
 * Returns whether conditions further up can still read the table. Above an anti-join they cannot:
 * the IS NULL that made it one has to stay as it is, for the planner to drop it.
 */
static bool
disguise_in_join_tree(Disguiser *disguiser, Node *node)
{
	bool found = false;
	ListCell *cell;

	check_stack_depth();
	if (IsA(node, RangeTblRef))
		return (Index) ((RangeTblRef *) node)->rtindex == disguiser->index;
	if (IsA(node, JoinExpr))
	{
		JoinExpr *join = (JoinExpr *) node;

		found = disguise_in_join_tree(disguiser, join->larg);
		if (!found && !disguise_in_join_tree(disguiser, join->rarg))
			return false;
		disguise_null_tests(join->quals, disguiser);
		return found || join->jointype != JOIN_ANTI;
	}
	foreach(cell, castNode(FromExpr, node)->fromlist)
		found |= disguise_in_join_tree(disguiser, lfirst(cell));
	if (found)
		disguise_null_tests(((FromExpr *) node)->quals, disguiser);
	return found;
}

/*
 * The get_relation_info_hook. It runs before the relation is given its conditions, so those are
 * found in the query's join tree or, for a partition, at its parent.
 */
static void
distrust_not_null(PlannerInfo *root, Oid relation_id, bool is_parent, RelOptInfo *relation)
{
	Disguiser disguiser = {root, relation->relid};
	Relation table;
	ListCell *cell;

	if (previous_hook != NULL)
		previous_hook(root, relation_id, is_parent, relation);
	if (!is_paimon_relation(relation))
		return;
	forget_not_null_columns(relation);
	table = table_open(relation_id, NoLock);
	disguiser.columns = RelationGetDescr(table);
	if (relation->reloptkind == RELOPT_OTHER_MEMBER_REL &&
		constraint_exclusion != CONSTRAINT_EXCLUSION_OFF)
	{
		disguiser.link = root->append_rel_array[relation->relid];
		foreach(cell, root->simple_rel_array[disguiser.link->parent_relid]->baserestrictinfo)
			disguise_null_tests((Node *) lfirst_node(RestrictInfo, cell)->clause, &disguiser);
	}
	else if (constraint_exclusion == CONSTRAINT_EXCLUSION_ON)
	{
		disguise_in_join_tree(&disguiser, (Node *) root->parse->jointree);
		disguise_null_tests((Node *) planner_rt_fetch(relation->relid, root)->securityQuals,
							&disguiser);
	}
	table_close(table, NoLock);
}

void
install_not_null_hook(void)
{
	previous_hook = get_relation_info_hook;
	get_relation_info_hook = distrust_not_null;
}

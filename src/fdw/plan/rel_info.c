#include "fdw/plan/rel_info.h"

#include "parser/parsetree.h"

#include "fdw/exec/row_scan.h"
#include "fdw/expr/condition.h"

bool
is_paimon_relation(const RelOptInfo *relation)
{
	return relation->fdwroutine != NULL && is_paimon_routine(relation->fdwroutine);
}

bool
is_paimon_base_relation(const RelOptInfo *relation)
{
	return relation->reloptkind == RELOPT_BASEREL && is_paimon_relation(relation) &&
		   relation->fdw_private != NULL;
}

List *
make_scan_private(PlannerInfo *root, const RelOptInfo *relation, List *attributes, List *pushed,
				  List **operands)
{
	const PaimonRelInfo *info = relation->fdw_private;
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
		list_make3(makeInteger((int) relation->userid), makeBoolean(info->is_behind_barrier), NIL));
}

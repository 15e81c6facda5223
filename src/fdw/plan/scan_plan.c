#include "fdw/plan/scan_plan.h"

#include "access/sysattr.h"
#include "access/table.h"
#include "optimizer/cost.h"
#include "optimizer/optimizer.h"
#include "optimizer/paths.h"
#include "optimizer/planmain.h"
#include "optimizer/restrictinfo.h"
#include "utils/rel.h"

#include "base/settings.h"
#include "fdw/exec/scan_private.h"
#include "fdw/expr/condition.h"
#include "fdw/expr/pushdown.h"
#include "fdw/foreign/binding.h"
#include "fdw/foreign/privileges.h"
#include "fdw/plan/aggregate_plan.h"
#include "fdw/plan/estimate.h"
#include "fdw/plan/scan_path.h"

/* Turns a count of values into the pages by which PostgreSQL chooses a number of workers. */
#define BYTES_PER_VALUE 8

/*
 * Divides RestrictInfos into those that the scan runs itself and the rest. As in an index scan,
 * only a leakproof clause may run before those of a policy or a security barrier.
 */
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

/* Is a column equated with a parameter that an outer query sets? */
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
	PaimonRelInfo *info = relation->fdw_private = palloc0(sizeof(PaimonRelInfo));

	divide_clauses(relation, relation->baserestrictinfo, &info->pushed, &info->local);
	if (info->local != NIL)
		require_pushdown("a condition");
	info->is_correlated = settings.rescan_index && root->query_level > 1 &&
						  equates_outer_value(relation, info->pushed);
	info->is_behind_barrier = scan_is_behind_barrier(root, relation);
	estimate_scan(root, relation, relation_id, info);
	set_baserel_size_estimates(root, relation);
	relation->rows = clamp_row_est(info->pushed_rows *
								   clauselist_selectivity(root, info->local, 0, JOIN_INNER, NULL));
	info->workers = compute_parallel_worker(
		relation, info->scanned_rows * Max(relation->max_attr, 1) * BYTES_PER_VALUE / BLCKSZ, -1,
		max_parallel_workers_per_gather);
}

/* The columns that must become Datums. One that only pushed clauses read is not among them. */
static List *
needed_attributes(const PlannerInfo *root, const RelOptInfo *relation, Oid relation_id,
				  List *local_clauses)
{
	Relation table = table_open(relation_id, NoLock);
	Bitmapset *used = NULL;
	List *attributes = NIL;
	bool whole_row;

	pull_varattnos((Node *) relation->reltarget->exprs, relation->relid, &used);

	/*
	 * An UPDATE always asks for its target's whole row. fdw/modify/old_row.c names what it needs.
	 */
	if (root->parse->commandType == CMD_UPDATE &&
		bms_is_member((int) relation->relid, root->all_result_relids))
		used = bms_del_member(used, InvalidAttrNumber - FirstLowInvalidHeapAttributeNumber);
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
	private = make_scan_private(
		root, relation, needed_attributes(root, relation, relation_id, local), pushed, &operands);
	lfirst(list_nth_cell(private, SCAN_JOIN_KEY)) = path->fdw_private;
	lfirst(list_nth_cell(private, SCAN_LIMIT)) = makeInteger(row_limit(root, relation, local));
	return make_foreignscan(target_list, local, relation->relid, copyObject(operands), private, NIL,
							pushed, outer_plan);
}

/* A system table that lists metadata has no splits to share among workers. */
static bool
paimonIsForeignScanParallelSafe(PlannerInfo *root, RelOptInfo *relation, RangeTblEntry *entry)
{
	return relation_system_table(entry->relid)->listing == NULL;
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

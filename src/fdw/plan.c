/* Sizes, paths and plans for scanning a foreign table. */
#include "fdw/plan.h"

#include "access/sysattr.h"
#include "access/table.h"
#include "optimizer/cost.h"
#include "optimizer/optimizer.h"
#include "optimizer/pathnode.h"
#include "optimizer/paths.h"
#include "optimizer/planmain.h"
#include "optimizer/restrictinfo.h"
#include "parser/parsetree.h"

#include "base/settings.h"
#include "fdw/binding.h"
#include "fdw/condition.h"
#include "fdw/module.h"

/* Reading the metadata and the first footer, which each rescan repeats. */
#define SCAN_STARTUP_COST 100.0

/* Decoding and testing one value in a vector, as a share of cpu_operator_cost. */
#define VECTOR_COST_FACTOR 0.5

#define BYTES_PER_VALUE 8

static void
divide_clauses(const RelOptInfo *relation, List *clauses, List **pushed, List **local)
{
	ListCell *cell;

	foreach(cell, clauses)
	{
		RestrictInfo *clause = lfirst(cell);
		List *operands = NIL;

		if (clause->pseudoconstant)
			continue;
		if (settings.filter_pushdown &&
			recognize_condition(clause->clause, relation, &operands) != NIL)
			*pushed = lappend(*pushed, clause);
		else
			*local = lappend(*local, clause);
	}
}

static void
paimonGetForeignRelSize(PlannerInfo *root, RelOptInfo *relation, Oid relation_id)
{
	MemoryContext context = context_create("Paimon size estimate");
	MemoryContext caller = MemoryContextSwitchTo(context);
	const Binding *binding = binding_open(relation_id);
	const TableSnapshot *snapshot = binding_snapshot(binding, binding->table);
	RelationPlan *plan;

	relation->tuples = snapshot != NULL ? (double) Max(snapshot->total_records, 0) : 0;
	MemoryContextSwitchTo(caller);
	MemoryContextDelete(context);

	plan = relation->fdw_private = palloc0(sizeof(RelationPlan));
	divide_clauses(relation, relation->baserestrictinfo, &plan->pushed, &plan->local);
	set_baserel_size_estimates(root, relation);
	plan->pushed_rows = clamp_row_est(
		relation->tuples * clauselist_selectivity(root, plan->pushed, 0, JOIN_INNER, NULL));
	plan->workers = compute_parallel_worker(
		relation, relation->tuples * Max(relation->max_attr, 1) * BYTES_PER_VALUE / BLCKSZ, -1,
		max_parallel_workers_per_gather);
}

/* As costsize.c's get_parallel_divisor(). */
static double
parallel_divisor(int workers)
{
	return workers + (parallel_leader_participation ? Max(1.0 - 0.3 * workers, 0) : 0);
}

Path *
create_scan_path(PlannerInfo *root, RelOptInfo *relation, bool partial, double fraction,
				 List *join_key)
{
	const RelationPlan *plan = relation->fdw_private;
	double share = partial ? 1 / parallel_divisor(plan->workers) : 1;
	int vectors =
		list_length(plan->pushed) + list_length(relation->reltarget->exprs) + list_length(join_key);
	double rows = clamp_row_est(relation->rows * fraction * share);
	QualCost local;
	Cost startup, run;
	Path *path;

	cost_qual_eval(&local, plan->local, root);
	startup = SCAN_STARTUP_COST + local.startup + relation->reltarget->cost.startup;
	run = relation->tuples * vectors * cpu_operator_cost * VECTOR_COST_FACTOR +
		  plan->pushed_rows * fraction * (cpu_tuple_cost + local.per_tuple);
	path =
		&create_foreignscan_path(root, relation, NULL, rows, startup,
								 startup + run * share + rows * relation->reltarget->cost.per_tuple,
								 NIL, relation->lateral_relids, NULL, join_key)
			 ->path;

	/* Only a parallel-aware scan can be told the leader's snapshot. */
	path->parallel_safe = path->parallel_aware = partial;
	path->parallel_workers = partial ? plan->workers : 0;
	return path;
}

static void
paimonGetForeignPaths(PlannerInfo *root, RelOptInfo *relation, Oid relation_id)
{
	const RelationPlan *plan = relation->fdw_private;

	add_path(relation, create_scan_path(root, relation, false, 1, NIL));
	if (relation->consider_parallel && relation->lateral_relids == NULL && plan->workers > 0)
		add_partial_path(relation, create_scan_path(root, relation, true, 1, NIL));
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
		if (!TupleDescAttr(RelationGetDescr(table), attribute - 1)->attisdropped &&
			(whole_row || bms_is_member(attribute - FirstLowInvalidHeapAttributeNumber, used)))
			attributes = lappend_int(attributes, attribute);
	table_close(table, NoLock);
	return attributes;
}

static ForeignScan *
paimonGetForeignPlan(PlannerInfo *root, RelOptInfo *relation, Oid relation_id, ForeignPath *path,
					 List *target_list, List *clauses, Plan *outer_plan)
{
	List *pushed = NIL;
	List *local = NIL;
	List *conditions = NIL;
	List *operands = NIL;
	ListCell *cell;

	divide_clauses(relation, clauses, &pushed, &local);
	pushed = extract_actual_clauses(pushed, false);
	local = extract_actual_clauses(local, false);
	foreach(cell, pushed)
		conditions = lappend(conditions, recognize_condition(lfirst(cell), relation, &operands));
	return make_foreignscan(target_list, local, relation->relid, copyObject(operands),
							list_make4(makeInteger((int) relation_id),
									   needed_attributes(relation, relation_id, local), conditions,
									   path->fdw_private),
							NIL, pushed, outer_plan);
}

static bool
paimonIsForeignScanParallelSafe(PlannerInfo *root, RelOptInfo *relation, RangeTblEntry *entry)
{
	return true;
}

bool
is_paimon_base_relation(const RelOptInfo *relation)
{
	return relation->reloptkind == RELOPT_BASEREL && relation->fdwroutine != NULL &&
		   relation->fdwroutine->GetForeignPlan == paimonGetForeignPlan &&
		   relation->fdw_private != NULL;
}

void
add_planner_callbacks(FdwRoutine *routine)
{
	routine->GetForeignRelSize = paimonGetForeignRelSize;
	routine->GetForeignPaths = paimonGetForeignPaths;
	routine->GetForeignPlan = paimonGetForeignPlan;
	routine->IsForeignScanParallelSafe = paimonIsForeignScanParallelSafe;
}

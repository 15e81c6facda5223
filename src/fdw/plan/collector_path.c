#include "fdw/plan/collector_path.h"

#include "optimizer/optimizer.h"

/* The clauses are ignored, because the child has applied them. */
static Plan *
collector_plan(PlannerInfo *root, RelOptInfo *relation, CustomPath *path, List *target_list,
			   List *clauses, List *children)
{
	CustomScan *plan = makeNode(CustomScan);

	plan->scan.plan.targetlist = target_list;
	plan->custom_scan_tlist = copyObject(((Plan *) linitial(children))->targetlist);
	plan->custom_plans = children;
	plan->custom_private = list_truncate(list_copy(path->custom_private), COLLECTOR_KEY);
	plan->custom_exprs = list_make1(copyObjectImpl(list_nth(path->custom_private, COLLECTOR_KEY)));
	plan->methods = &key_collector_scan_methods;
	return &plan->scan.plan;
}

static const CustomPathMethods collector_path_methods = {.CustomName = KEY_COLLECTOR_NAME,
														 .PlanCustomPath = collector_plan};

static Path *
create_path(Path *child, Expr *key, int parameter, EagerRead eager_read, int max_rows)
{
	CustomPath *path = makeNode(CustomPath);

	path->path = *child;
	path->path.type = T_CustomPath;
	path->path.pathtype = T_CustomScan;
	path->path.parallel_aware = false;
	path->path.total_cost += child->rows * cpu_operator_cost;
	path->custom_paths = list_make1(child);
	path->custom_private =
		list_make4(makeInteger(parameter), makeInteger(eager_read), makeInteger(max_rows), key);
	path->methods = &collector_path_methods;
	return &path->path;
}

Path *
create_collector_path(Path *child, Expr *key, int parameter)
{
	return create_path(child, key, parameter, EAGER_READ_NEVER, 0);
}

Path *
create_holding_collector_path(Path *child, Expr *key, int parameter, EagerRead eager_read,
							  double max_rows)
{
	Path *path = create_path(child, key, parameter, eager_read, (int) Min(max_rows, PG_INT32_MAX));

	Assert(eager_read != EAGER_READ_NEVER);
	path->total_cost += child->rows * cpu_tuple_cost;
	path->startup_cost = path->total_cost;
	return path;
}

#include "fdw/plan/join_filter.h"

#include "optimizer/clauses.h"
#include "optimizer/cost.h"
#include "optimizer/optimizer.h"
#include "optimizer/paramassign.h"
#include "optimizer/pathnode.h"
#include "optimizer/paths.h"
#include "optimizer/restrictinfo.h"
#include "utils/selfuncs.h"

#include "base/settings.h"
#include "fdw/common/compat.h"
#include "fdw/expr/condition.h"
#include "fdw/plan/collector_path.h"
#include "fdw/plan/eager_read.h"
#include "fdw/plan/lookup_join.h"
#include "fdw/plan/rel_info.h"
#include "fdw/plan/scan_path.h"

/* Above this share of surviving rows, the filter costs more than it saves. */
#define MAX_USEFUL_FRACTION 0.5

#define JUST_CHEAPER 0.9999

typedef struct JoinCandidate
{
	PlannerInfo *root;
	RelOptInfo *join;
	RelOptInfo *outer;
	RelOptInfo *inner;
	JoinType type;
	JoinPathExtraData *extra;
	List *hash_clauses;
} JoinCandidate;

/* By the clause that leaves the fewest rows. */
typedef struct JoinFilter
{
	AttrNumber column;
	Expr *key; /* NULL if no clause is of use */
	double fraction;
} JoinFilter;

static set_join_pathlist_hook_type previous_hook;

static bool
compares(const RestrictInfo *clause, const RelOptInfo *left, const RelOptInfo *right)
{
	return bms_is_subset(clause->left_relids, left->relids) &&
		   bms_is_subset(clause->right_relids, right->relids);
}

/* As hash_inner_and_outer() finds them. */
static List *
find_hash_clauses(const JoinCandidate *candidate)
{
	List *found = NIL;
	ListCell *cell;

	foreach(cell, candidate->extra->restrictlist)
	{
		RestrictInfo *clause = lfirst(cell);

		if (!clause->can_join || !OidIsValid(clause->hashjoinoperator) ||
			(IS_OUTER_JOIN(candidate->type) &&
			 RINFO_IS_PUSHED_DOWN(clause, candidate->join->relids)))
			continue;
		clause->outer_is_left = compares(clause, candidate->outer, candidate->inner);
		if (clause->outer_is_left || compares(clause, candidate->inner, candidate->outer))
			found = lappend(found, clause);
	}
	return found;
}

/* Without statistics, a join column is taken to be unique. */
static double
distinct_values(PlannerInfo *root, const RelOptInfo *relation, Expr *column)
{
	VariableStatData statistics;
	bool is_guess;
	double distinct;

	examine_variable(root, (Node *) column, 0, &statistics);
	distinct = get_variable_numdistinct(&statistics, &is_guess);
	ReleaseVariableStats(statistics);
	return Max(is_guess ? relation->tuples : distinct, 1);
}

/* Those of a changed table's partitions. A custom scan cannot describe them, as to EXPLAIN. */
static bool
has_row_identities(const RelOptInfo *relation)
{
	ListCell *cell;

	foreach(cell, relation->reltarget->exprs)
		if (IsA(lfirst(cell), Var) && lfirst_node(Var, cell)->varno == ROWID_VAR)
			return true;
	return false;
}

static JoinFilter
choose_filter(const JoinCandidate *candidate, RelOptInfo *scanned, const RelOptInfo *other)
{
	JoinFilter best = {.fraction = MAX_USEFUL_FRACTION};
	ListCell *cell;

	if (has_row_identities(other))
		return best;
	foreach(cell, candidate->hash_clauses)
	{
		const OpExpr *equality = (OpExpr *) lfirst_node(RestrictInfo, cell)->clause;
		bool scanned_is_left = compares(lfirst(cell), scanned, other);
		Expr *column = scanned_is_left ? linitial(equality->args) : lsecond(equality->args);
		JoinFilter filter = {recognize_column(column, scanned),
							 scanned_is_left ? lsecond(equality->args) : linitial(equality->args)};

		if (filter.column == InvalidAttrNumber || contain_subplans((Node *) filter.key) ||
			!restriction_is_securely_promotable(lfirst(cell), scanned) ||
			recognize_comparison(equality->opno, equality->inputcollid, true) != COMPARE_EQUAL)
			continue;
		filter.fraction = other->rows / distinct_values(candidate->root, scanned, column);
		if (filter.fraction < best.fraction)
			best = filter;
	}
	return best;
}

/* Parameters that change, and a recursion's work table, give a rescan other rows. */
static bool
rescans_are_alike(const PlannerInfo *root)
{
	for (const PlannerInfo *level = root; level != NULL; level = level->parent_root)
		if (level->hasRecursion || (level != root && level->plan_params != NIL))
			return false;
	return true;
}

/* The list of parameters must outlive the context in which genetic planning tries a join order. */
static int
new_parameter(PlannerInfo *root)
{
	MemoryContext caller = MemoryContextSwitchTo(root->planner_cxt);
	int parameter = assign_special_exec_param(root);

	MemoryContextSwitchTo(caller);
	return parameter;
}

static Path *
create_join_path(const JoinCandidate *candidate, Path *outer, Path *inner)
{
	JoinType type = candidate->type == JOIN_UNIQUE_OUTER ? JOIN_INNER : candidate->type;
	JoinCostWorkspace workspace;

	initial_cost_hashjoin(candidate->root, &workspace, type, candidate->hash_clauses, outer, inner,
						  candidate->extra, false);
	return (Path *) create_hashjoin_path(
		candidate->root, candidate->join, type, &workspace, candidate->extra, outer, inner, false,
		candidate->extra->restrictlist, NULL, candidate->hash_clauses);
}

/* A hash join starts with the side whose start costs less. Its own cost must be known by now. */
static void
start_after(Path *later, const Path *earlier)
{
	later->startup_cost += earlier->total_cost;
	later->total_cost += earlier->total_cost;
}

/* A semi-join turned around: the scan's rows are made distinct, and probe the other side. */
static Path *
make_distinct(const JoinCandidate *candidate, Path *scan, double fraction)
{
	UniquePath *usual =
		create_unique_path(candidate->root, candidate->outer, candidate->outer->cheapest_total_path,
						   candidate->extra->sjinfo);
	UniquePath *filtered = makeNode(UniquePath);

	*filtered = *usual;
	filtered->subpath = scan;
	filtered->path.rows = clamp_row_est(usual->path.rows * fraction);
	filtered->path.startup_cost = filtered->path.total_cost =
		scan->total_cost + (usual->path.total_cost - usual->subpath->total_cost) * fraction;
	return &filtered->path;
}

/* It then displaces the same join without a filter, and no plan that would have beaten that. */
static void
price_as_unfiltered(const JoinCandidate *candidate, Path *join, Path *inner, bool partial)
{
	Path *outer = partial ? linitial(candidate->outer->partial_pathlist)
						  : candidate->outer->cheapest_total_path;
	const Path *plain = create_join_path(candidate, outer, inner);

	join->startup_cost = plain->startup_cost * JUST_CHEAPER;
	join->total_cost = plain->total_cost * JUST_CHEAPER;
}

static Path *
join_filtered_outer(const JoinCandidate *candidate, JoinFilter filter, Path *inner, bool partial)
{
	int parameter = new_parameter(candidate->root);
	Path *scan = create_scan_path(candidate->root, candidate->outer, partial, filter.fraction,
								  list_make2_int(filter.column, parameter));
	Path *outer = candidate->type == JOIN_UNIQUE_OUTER
					  ? make_distinct(candidate, scan, filter.fraction)
					  : scan;

	/* A rescan keeps the distinct rows even if it hashes anew, so it must hash the same keys. */
	Path *collector =
		outer != scan ? create_holding_collector_path(inner, filter.key, parameter,
													  EAGER_READ_ALWAYS, candidate->outer->tuples)
					  : create_collector_path(inner, filter.key, parameter);
	Path *join = create_join_path(candidate, outer, collector);

	if (candidate->type == JOIN_SEMI)
		join->rows = Min(join->rows, scan->rows);

	/* Our filter must not lure the planner away from streaming the other side. */
	if (candidate->type != JOIN_SEMI &&
		hashing_may_hang(candidate->root, candidate->join, candidate->inner))
		price_as_unfiltered(candidate, join, inner, partial);
	start_after(outer, collector);
	return join;
}

/* The hashed side's keys filter the scan that probes it. */
static void
offer_filtered_outer(const JoinCandidate *candidate)
{
	JoinFilter filter = choose_filter(candidate, candidate->outer, candidate->inner);
	Path *worker_inner = get_cheapest_parallel_safe_total_inner(candidate->inner->pathlist);

	if (filter.key == NULL)
		return;

	/* A semi-join that is turned around hashes the side that would otherwise be streamed. */
	if (candidate->type == JOIN_UNIQUE_OUTER &&
		judge_eager_read(candidate->root, candidate->join, candidate->inner, filter.key) !=
			EAGER_READ_ALWAYS)
		return;
	add_path(candidate->join,
			 join_filtered_outer(candidate, filter, candidate->inner->cheapest_total_path, false));

	/* Each worker needs all keys, so each builds its own hash table. */
	if ((candidate->type == JOIN_INNER || candidate->type == JOIN_SEMI) &&
		candidate->join->consider_parallel && candidate->outer->partial_pathlist != NIL &&
		worker_inner != NULL)
		add_partial_path(candidate->join,
						 join_filtered_outer(candidate, filter, worker_inner, true));
}

/*
 * Other joins could hash the probing side instead, so reading ahead in it is fair. They need that
 * only where it may have no end, because hashing it is then not made to look cheap.
 */
static EagerRead
choose_eager_read(const JoinCandidate *candidate, Expr *key)
{
	if (candidate->type == JOIN_SEMI || candidate->type == JOIN_ANTI)
		return judge_eager_read(candidate->root, candidate->join, candidate->outer, key);
	return hashing_may_hang(candidate->root, candidate->join, candidate->outer) ? EAGER_READ_ALWAYS
																				: EAGER_READ_NEVER;
}

/* EXISTS and NOT EXISTS hash the subquery's table, however large. The probing keys filter it. */
static void
offer_filtered_inner(const JoinCandidate *candidate)
{
	JoinFilter filter = choose_filter(candidate, candidate->inner, candidate->outer);
	EagerRead eager_read =
		filter.key != NULL ? choose_eager_read(candidate, filter.key) : EAGER_READ_NEVER;
	int parameter;
	Path *scan;
	Path *collector;
	Path *join;

	if (eager_read == EAGER_READ_NEVER)
		return;
	parameter = new_parameter(candidate->root);
	scan = create_scan_path(candidate->root, candidate->inner, false, filter.fraction,
							list_make2_int(filter.column, parameter));

	/* The estimate may be far off. Past the table's own size, hashing all of that is less work. */
	collector = create_holding_collector_path(candidate->outer->cheapest_total_path, filter.key,
											  parameter, eager_read, candidate->inner->tuples);
	join = create_join_path(candidate, collector, scan);
	start_after(scan, collector);
	add_path(candidate->join, join);
}

/* A rescan keeps rows that were made distinct or hashed, so it must not come with other keys. */
static void
offer_filtered_joins(PlannerInfo *root, RelOptInfo *join, RelOptInfo *outer, RelOptInfo *inner,
					 JoinType type, JoinPathExtraData *extra)
{
	JoinCandidate candidate = {root, join, outer, inner, type, extra};

	if (previous_hook != NULL)
		previous_hook(root, join, outer, inner, type, extra);
	if (!settings.semijoin_pushdown || !enable_hashjoin || join->lateral_relids != NULL ||
		!(is_paimon_base_relation(outer) || is_paimon_base_relation(inner)) ||
		outer->cheapest_total_path->param_info != NULL ||
		inner->cheapest_total_path->param_info != NULL)
		return;
	if (insist_on_lookups(root, join, outer, inner, extra) ||
		insist_on_lookups(root, join, inner, outer, extra))
		return;
	candidate.hash_clauses = find_hash_clauses(&candidate);
	if (is_paimon_base_relation(outer) &&
		(type == JOIN_INNER || type == JOIN_SEMI || type == JOIN_RIGHT ||
		 (type == JOIN_UNIQUE_OUTER && rescans_are_alike(root))))
		offer_filtered_outer(&candidate);
	if (is_paimon_base_relation(inner) &&
		(type == JOIN_INNER || type == JOIN_LEFT || type == JOIN_SEMI || type == JOIN_ANTI) &&
		rescans_are_alike(root))
		offer_filtered_inner(&candidate);
}

void
install_join_filter(void)
{
	register_key_collector();
	previous_hook = set_join_pathlist_hook;
	set_join_pathlist_hook = offer_filtered_joins;
}

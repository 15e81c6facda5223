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

/* A factor that makes a path win against its equal. */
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

/* The scan's column, and the expression of the other side that a hash clause equates with it. */
typedef struct JoinFilter
{
	AttrNumber column;
	Expr *key;		 /* NULL if no clause is of use */
	double fraction; /* of the scan's rows that are expected to pass */
} JoinFilter;

static set_join_pathlist_hook_type previous_hook;

/* Does the clause have the one relation on its left, and the other on its right? */
static bool
clause_joins(const RestrictInfo *clause, const RelOptInfo *left, const RelOptInfo *right)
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
		clause->outer_is_left = clause_joins(clause, candidate->outer, candidate->inner);
		if (clause->outer_is_left || clause_joins(clause, candidate->inner, candidate->outer))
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

/*
 * UPDATE and DELETE of a partitioned table carry ROWID_VAR columns. A CustomScan's target list
 * cannot describe those, as EXPLAIN needs it to, so no key collector may stand above them.
 */
static bool
has_row_identities(const RelOptInfo *relation)
{
	ListCell *cell;

	foreach(cell, relation->reltarget->exprs)
		if (IsA(lfirst(cell), Var) && lfirst_node(Var, cell)->varno == ROWID_VAR)
			return true;
	return false;
}

/* Picks the hash clause that leaves the scan the fewest rows. */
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
		bool scanned_is_left = clause_joins(lfirst(cell), scanned, other);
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

/* Does each rescan give the same rows? Not with an outer query's parameters, or in a recursion. */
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

/*
 * The executor starts a hash join with its outer side if that side's startup cost is below the
 * inner side's total. So costs decide whether the keys are ready in time. Call this only once the
 * join's own cost has been computed.
 */
static void
start_after(Path *later, const Path *earlier)
{
	later->startup_cost += earlier->total_cost;
	later->total_cost += earlier->total_cost;
}

/* For JOIN_UNIQUE_OUTER: a semi-join whose subquery, the scan, is made distinct and then probes. */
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

/* Prices the join just below the same join without a filter, so that it displaces only that one. */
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

	/*
	 * A rescan keeps the scan's distinct rows even if it builds the hash table anew. The other
	 * side's rows are therefore held, so that the same keys are hashed again.
	 */
	Path *collector =
		outer != scan ? create_holding_collector_path(inner, filter.key, parameter,
													  EAGER_READ_ALWAYS, candidate->outer->tuples)
					  : create_collector_path(inner, filter.key, parameter);
	Path *join = create_join_path(candidate, outer, collector);

	if (candidate->type == JOIN_SEMI)
		join->rows = Min(join->rows, scan->rows);

	/*
	 * If the hashed side may have no end, our filter must not win against a plan that streams it.
	 */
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

	/* JOIN_UNIQUE_OUTER hashes the side that a plain semi-join would stream. */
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
 * May the probing side be read first? A semi-join or anti-join has to ask. Other joins could hash
 * that side instead, so they may read it eagerly. But they gain by that only where it may have no
 * end, because price_as_unfiltered() then denies the other way round its discount.
 */
static EagerRead
choose_eager_read(const JoinCandidate *candidate, Expr *key)
{
	if (candidate->type == JOIN_SEMI || candidate->type == JOIN_ANTI)
		return judge_eager_read(candidate->root, candidate->join, candidate->outer, key);
	return hashing_may_hang(candidate->root, candidate->join, candidate->outer) ? EAGER_READ_ALWAYS
																				: EAGER_READ_NEVER;
}

/*
 * The probing side's keys filter the scan that is hashed. This matters most for EXISTS and NOT
 * EXISTS, which hash the subquery's table however large it is.
 */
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

	/* The estimate may be far off. Give up holding rows once they outnumber those of the table. */
	collector = create_holding_collector_path(candidate->outer->cheapest_total_path, filter.key,
											  parameter, eager_read, candidate->inner->tuples);
	join = create_join_path(candidate, collector, scan);
	start_after(scan, collector);
	add_path(candidate->join, join);
}

/*
 * The set_join_pathlist_hook. A rescan of a join keeps the rows that it has hashed or made
 * distinct, so those may be filtered only if every rescan has the same keys.
 */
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

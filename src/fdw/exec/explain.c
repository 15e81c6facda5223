#include "fdw/exec/explain.h"

#include "nodes/makefuncs.h"
#include "nodes/nodeFuncs.h"
#include "utils/builtins.h"
#include "utils/lsyscache.h"
#include "utils/ruleutils.h"

#include "fdw/exec/aggregate_scan.h"
#include "fdw/exec/paimon_scan.h"
#include "fdw/exec/scan_private.h"

/*
 * Makes each parameter print as $n. To name an executor's parameter, PostgreSQL 17 needs the node's
 * ancestors, which a wrapper is not given.
 */
static Node *
number_parameters(Node *node, void *unused)
{
	Node *copy = expression_tree_mutator(node, number_parameters, NULL);

	if (copy != NULL && IsA(copy, Param))
		((Param *) copy)->paramkind = PARAM_EXTERN;
	return copy;
}

static void
explain_pushed_filter(List *clauses, List *context, bool qualified, ExplainState *explain)
{
	Node *filter = number_parameters((Node *) make_ands_explicit(clauses), NULL);

	if (clauses != NIL)
		ExplainPropertyText("Pushed Filter", deparse_expression(filter, context, qualified, false),
							explain);
}

static void
explain_aggregation(const ForeignScan *plan, ExplainState *explain)
{
	Oid relation = (Oid) intVal(list_nth(plan->fdw_private, SCAN_RELATION));
	List *clauses = list_nth(plan->fdw_private, SCAN_CLAUSES);

	ExplainPropertyText("Aggregated Table", quote_identifier(get_rel_name(relation)), explain);
	explain_pushed_filter(clauses, deparse_context_for(get_rel_name(relation), relation), false,
						  explain);
}

static void
explain_counters(const PaimonScan *scan, ExplainState *explain)
{
	const ScanCounters *counters = &scan->counters;
	HttpUsage usage = counters->workers_usage;

	usage_add(&usage, storage_usage(scan->spec.view->table->catalog.storage));

	if (scan->spec.view->snapshot != NULL)
		ExplainPropertyInteger("Snapshot", NULL, scan->spec.view->snapshot->id, explain);
	if (scan->hides_rows)
		return;
	if (usage.requests > 0)
	{
		ExplainPropertyInteger("Requests", NULL, usage.requests, explain);
		ExplainPropertyInteger("Bytes Fetched", NULL, usage.bytes_received, explain);
	}
	if (scan->binding->system_table->listing != NULL)
		return;
	ExplainPropertyInteger("Manifests Read", NULL, counters->manifests_read, explain);
	ExplainPropertyInteger("Manifests Skipped", NULL, counters->manifests_skipped, explain);
	ExplainPropertyInteger("Data Files Read", NULL, counters->files_read, explain);
	ExplainPropertyInteger("Data Files Skipped", NULL, counters->files_skipped, explain);
	if (counters->files_skipped_by_index > 0 || explain->format != EXPLAIN_FORMAT_TEXT)
		ExplainPropertyInteger("Data Files Skipped by Index", NULL,
							   counters->files_skipped_by_index, explain);
	ExplainPropertyInteger("Row Groups Read", NULL, counters->row_groups_read, explain);
	ExplainPropertyInteger("Row Groups Skipped", NULL, counters->row_groups_skipped, explain);
	if (scan->rescan_index != NULL)
		ExplainPropertyInteger("Indexed After Scans", NULL, scan->pass_count - 1, explain);
	if (counters->rows_in_skipped_pages > 0 || explain->format != EXPLAIN_FORMAT_TEXT)
		ExplainPropertyInteger("Rows in Skipped Pages", NULL, counters->rows_in_skipped_pages,
							   explain);
}

void
paimonExplainForeignScan(ForeignScanState *node, ExplainState *explain)
{
	ForeignScan *plan = (ForeignScan *) node->ss.ps.plan;

	if (scan_aggregates(node))
		explain_aggregation(plan, explain);
	else
		explain_pushed_filter(plan->fdw_recheck_quals,
							  set_deparse_context_plan(explain->deparse_cxt, &plan->scan.plan, NIL),
							  explain->verbose, explain);
	if (explain->analyze && node->fdw_state != NULL)
		explain_counters(node->fdw_state, explain);
}

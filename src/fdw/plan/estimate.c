#include "fdw/plan/estimate.h"

#include "access/sysattr.h"
#include "access/table.h"
#include "executor/executor.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/optimizer.h"

#include "fdw/expr/condition.h"
#include "fdw/foreign/binding.h"
#include "fdw/foreign/privileges.h"
#include "fdw/plan/cost.h"
#include "read/plan/plan.h"
#include "read/plan/prune.h"

/* For a system table such as $files, whose rows cost as much to count as to read. */
#define LISTING_ROWS 100

/* For a table that the user may not read: opening it could raise errors that describe it. */
#define UNKNOWN_ROWS 1000

typedef struct Estimator
{
	PlannerInfo *root;
	RelOptInfo *relation;
	Relation table;
	const Binding *binding;
	TableView view;
	ScanSpec spec;
} Estimator;

/* A ColumnLocator. */
static int
locate_column(void *argument, AttrNumber attribute, const DataType **type)
{
	Estimator *estimator = argument;
	const Field *field =
		bind_column(estimator->binding, estimator->view.schema, estimator->table, attribute).field;

	*type = &field->type;
	return fields_include(&estimator->spec.columns, field);
}

static bool
are_constants(List *expressions, int first)
{
	for (int i = first; i < list_length(expressions); i++)
		if (!IsA(list_nth(expressions, i), Const))
			return false;
	return true;
}

/* Filters by the clauses whose operands the planner can evaluate. Returns whether those are all. */
static bool
build_known_filter(Estimator *estimator, List *clauses)
{
	List *conditions = NIL;
	List *operands = NIL;
	FilterBuilder builder = {
		.context = CreateStandaloneExprContext(), .locate = locate_column, .argument = estimator};
	ListCell *cell;

	foreach(cell, clauses)
	{
		int first = list_length(operands);
		List *condition = recognize_condition(
			(Expr *) estimate_expression_value(estimator->root,
											   (Node *) lfirst_node(RestrictInfo, cell)->clause),
			estimator->relation, &operands);

		if (condition != NIL && are_constants(operands, first))
			conditions = lappend(conditions, condition);
		else
			operands = list_truncate(operands, first);
	}
	builder.operands = ExecInitExprList(operands, NULL);
	estimator->spec.filter = build_filter(&builder, conditions);
	return list_length(conditions) == list_length(clauses);
}

/*
 * Should the files be planned now, as well as by the executor? Not for a partitioned table without
 * a condition on its partitions: reading every manifest twice could cost more than a good estimate
 * gains.
 */
static bool
is_worth_planning(const Estimator *estimator)
{
	const TableSchema *schema = estimator->view.schema;

	array_each(key, schema->partition_keys)
		if (fields_find(estimator->spec.columns, key->id) >= 0)
			return true;
	return schema->partition_keys.count == 0 && estimator->spec.columns.count > 0;
}

/*
 * A file whose statistics show that every row matches is counted whole. For the other files,
 * PostgreSQL's selectivity has to do.
 */
static void
estimate_from_files(const Estimator *estimator, bool filter_is_complete, PaimonRelInfo *info)
{
	SplitArray splits = plan_scan(&estimator->spec);
	Pruner *pruner = pruner_create(&estimator->spec);
	double sure = 0;
	double unsure = 0;

	array_each(split, splits)
	{
		int64 live = split_live_row_count(&estimator->view, split);
		double rows = (double) (live != UNKNOWN_COUNT ? live : split_row_count(split));

		if (filter_is_complete && !split->in_second_branch &&
			segment_must_match(pruner, split->segments.items[0]))
			sure += rows;
		else
			unsure += rows;
	}
	info->scanned_rows = sure + unsure;
	info->pushed_rows = sure + Min(unsure, info->pushed_rows);
}

/* An equality on one of these lets a scan skip nearly everything. */
static bool
is_lookup_key(const TableSchema *schema, const Field *field)
{
	return (schema->sort_keys.count > 0 && field == schema->sort_keys.items[0]) ||
		   fields_find(schema->partition_keys, field->id) >= 0 ||
		   (schema->data_evolution && (field == &row_id_field || field == &row_address_field));
}

/* Does the filter allow at most one value of the first column that files are sorted by? */
static bool
filters_by_sort_key(const Estimator *estimator)
{
	FieldArray keys = estimator->view.schema->sort_keys;
	int column = keys.count > 0 ? fields_find(estimator->spec.columns, keys.items[0]->id) : -1;
	const ValueSet *values = column >= 0 ? filter_possible_values(estimator->spec.filter, column,
																  keys.items[0]->type.layout)
										 : NULL;

	return values != NULL && values->values.count <= 1;
}

static void
find_lookup_keys(const Estimator *estimator, PaimonRelInfo *info, MemoryContext planner_context)
{
	const RelOptInfo *relation = estimator->relation;
	MemoryContext caller = CurrentMemoryContext;

	/* Only columns that the query uses are bound: another may be one that we cannot read. */
	for (AttrNumber attribute = 1; attribute <= relation->max_attr; attribute++)
	{
		if (bms_is_empty(relation->attr_needed[attribute - relation->min_attr]) ||
			!is_lookup_key(estimator->view.schema,
						   bind_field(estimator->binding, estimator->view.schema, estimator->table,
									  attribute)))
			continue;
		MemoryContextSwitchTo(planner_context);
		info->lookup_keys = bms_add_member(info->lookup_keys, attribute);
		MemoryContextSwitchTo(caller);
	}
}

static void
refine_by_metadata(Estimator *estimator, PaimonRelInfo *info, MemoryContext planner_context)
{
	const RelOptInfo *relation = estimator->relation;
	bool filter_is_complete = build_known_filter(estimator, info->pushed);

	/* The files' statistics cover hidden rows too, and EXPLAIN would show what they say. */
	estimator->root->glob->dependsOnRole |= info->is_behind_barrier;
	if (is_worth_planning(estimator) &&
		(!info->is_behind_barrier || may_read_every_row(estimator->binding->relation)))
		estimate_from_files(estimator, filter_is_complete, info);
	if (filters_by_sort_key(estimator))
	{
		info->scanned_rows = Min(info->scanned_rows, LOOKUP_ROWS);
		if (estimator->view.schema->sort_keys.count == 1 &&
			estimator->view.schema->partition_keys.count < estimator->spec.columns.count)
			info->pushed_rows = 1;
	}
	if (relation->joininfo != NIL || relation->has_eclass_joins)
		find_lookup_keys(estimator, info, planner_context);
}

static void
estimate_from_table(PlannerInfo *root, RelOptInfo *relation, Oid relation_id, PaimonRelInfo *info)
{
	MemoryContext context = context_create("Paimon size estimate");
	MemoryContext caller = MemoryContextSwitchTo(context);
	Estimator estimator = {root, relation, table_open(relation_id, NoLock),
						   binding_open_as(relation_id, relation->userid)};
	ScanCounters counters = {0};
	bool is_listing = estimator.binding->system_table->listing != NULL;

	estimator.view =
		(TableView){.table = estimator.binding->table, .addresses = address_book_create()};
	estimator.view.schema =
		binding_read(estimator.binding, estimator.view.table, &estimator.view.snapshot);
	view_add_second_branch(&estimator.view,
						   binding_second_branch(estimator.binding, estimator.view.table,
												 estimator.view.snapshot, estimator.view.schema));
	estimator.spec =
		(ScanSpec){.view = &estimator.view, .counters = &counters, .for_estimate = true};
	system_table_shape_scan(estimator.binding->system_table, &estimator.spec);
	relation->tuples = info->scanned_rows =
		is_listing ? LISTING_ROWS : (double) records_in_view(&estimator.view);

	/* clauselist_selectivity() caches things in the clauses, so it needs the planner's context. */
	MemoryContextSwitchTo(caller);
	info->pushed_rows =
		relation->tuples * clauselist_selectivity(root, info->pushed, 0, JOIN_INNER, NULL);
	MemoryContextSwitchTo(context);

	if (!is_listing)
		refine_by_metadata(&estimator, info, caller);

	table_close(estimator.table, NoLock);
	MemoryContextSwitchTo(caller);
	MemoryContextDelete(context);
}

void
estimate_scan(PlannerInfo *root, RelOptInfo *relation, Oid relation_id, PaimonRelInfo *info)
{
	if (statement_is_permitted(root))
		estimate_from_table(root, relation, relation_id, info);
	else
		relation->tuples = info->scanned_rows = info->pushed_rows = UNKNOWN_ROWS;
}

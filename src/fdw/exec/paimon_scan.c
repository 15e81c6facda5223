#include "fdw/exec/paimon_scan.h"

#include "access/parallel.h"
#include "access/sysattr.h"
#include "access/table.h"
#include "executor/executor.h"

#include "fdw/expr/condition.h"
#include "fdw/foreign/privileges.h"
#include "fdw/modify/row_writer.h"
#include "fdw/plan/scan_plan.h"
#include "fdw/xact/transaction.h"
#include "read/plan/plan.h"
#include "read/scan.h"

static void *
plan_item(const PaimonScan *paimon, ScanPrivate item)
{
	return list_nth(((ForeignScan *) paimon->node->ss.ps.plan)->fdw_private, item);
}

const ScanColumn *
scan_column(const PaimonScan *paimon, AttrNumber attribute)
{
	for (int i = 0; i < paimon->columns.count; i++)
		if (paimon->columns.items[i].attribute == attribute)
			return &paimon->columns.items[i];
	return NULL;
}

static void
add_column(PaimonScan *paimon, Relation relation, AttrNumber attribute)
{
	ScanColumn column = {attribute};

	if (scan_column(paimon, attribute) != NULL)
		return;
	column.typed = bind_column(paimon->binding, paimon->spec.view->schema, relation, attribute);
	column.place = fields_include(&paimon->spec.columns, column.typed.field);
	array_push(paimon->columns, column);
}

/* Equal values of the other types can differ in their bits, and so in their hashes. */
static bool
is_found_by_bits(const DataType *type)
{
	return type_is_scalar(type) && type->layout != LAYOUT_REAL && !type_is_cut(type);
}

static void
prepare_join_keys(PaimonScan *paimon, Relation relation, List *join_key)
{
	const DataType *type;

	paimon->join_attribute = (AttrNumber) linitial_int(join_key);
	add_column(paimon, relation, paimon->join_attribute);
	type = &scan_column(paimon, paimon->join_attribute)->typed.field->type;

	if (is_found_by_bits(type))
		paimon->join_keys.type = type;
	paimon->node->ss.ps.state->es_param_exec_vals[lsecond_int(join_key)].value =
		PointerGetDatum(&paimon->join_keys);
}

static void
find_steady_conditions(PaimonScan *paimon)
{
	ListCell *cell;

	paimon->key_column = NO_KEY_COLUMN;
	foreach(cell, plan_item(paimon, SCAN_CONDITIONS))
	{
		const ScanColumn *column = scan_column(paimon, condition_equated_column(lfirst(cell)));

		if (!condition_varies(lfirst(cell), ((ForeignScan *) paimon->node->ss.ps.plan)->fdw_exprs))
			paimon->steady_conditions = lappend(paimon->steady_conditions, lfirst(cell));
		else if (paimon->key_column == NO_KEY_COLUMN && column != NULL &&
				 is_found_by_bits(&column->typed.field->type))
			paimon->key_column = column->place;
	}
	if (paimon->key_column == NO_KEY_COLUMN && paimon->join_keys.type != NULL)
		paimon->key_column = scan_column(paimon, paimon->join_attribute)->place;
}

void
paimon_scan_bind(PaimonScan *paimon, const TableView *view)
{
	Relation relation = table_open(paimon->binding->relation, AccessShareLock);
	Bitmapset *filtered = NULL;
	ListCell *cell;

	paimon->spec.view = view;
	foreach(cell, plan_item(paimon, SCAN_ATTRIBUTES))
		add_column(paimon, relation, (AttrNumber) lfirst_int(cell));
	paimon->output_count = paimon->columns.count;
	foreach(cell, plan_item(paimon, SCAN_CONDITIONS))
		filtered = condition_attributes(lfirst(cell), filtered);
	for (int member = -1; (member = bms_next_member(filtered, member)) >= 0;)
		add_column(paimon, relation, (AttrNumber) (member + FirstLowInvalidHeapAttributeNumber));
	if (plan_item(paimon, SCAN_JOIN_KEY) != NIL)
		prepare_join_keys(paimon, relation, plan_item(paimon, SCAN_JOIN_KEY));
	find_steady_conditions(paimon);
	table_close(relation, NoLock);
}

/* Scans start before their ModifyTable does, yet must already read the snapshot that it changes. */
static bool
statement_changes(const EState *estate, const Binding *binding)
{
	ListCell *cell;

	if (binding_travels(binding) || estate->es_plannedstmt == NULL)
		return false;
	foreach(cell, estate->es_plannedstmt->resultRelations)
	{
		Oid target = exec_rt_fetch(lfirst_int(cell), unconstify(EState *, estate))->relid;

		if (target == binding->relation ||
			(relation_is_paimon(target) &&
			 strcmp(binding_open_as(target, planned_user(estate->es_plannedstmt, lfirst_int(cell)))
						->table->branch_root,
					binding->table->branch_root) == 0))
			return true;
	}
	return false;
}

/* Whichever scan of the table starts first takes the lock, since the others share its snapshot. */
static void
obey_locking_clauses(EState *estate, const Binding *binding)
{
	ListCell *cell;

	if (binding_travels(binding) || estate->es_plannedstmt == NULL)
		return;
	foreach(cell, estate->es_plannedstmt->rowMarks)
	{
		const PlanRowMark *mark = lfirst(cell);

		if (mark->strength != LCS_NONE &&
			exec_rt_fetch(mark->rti, estate)->relid == binding->relation &&
			read_only_reason(binding->relation) == NULL)
			lock_all_rows(binding->table, mark);
	}
}

void
paimon_scan_begin(PaimonScan *paimon, ForeignScanState *node)
{
	const EState *estate = node->ss.ps.state;
	const Pin *pin;

	Assert(node->fdw_state == paimon);
	Assert(list_length(((ForeignScan *) node->ss.ps.plan)->fdw_private) == SCAN_CLAUSES + 1);
	paimon->node = node;
	paimon->context = CurrentMemoryContext;
	paimon->run_context = context_create("Paimon scan");
	paimon->binding = binding_open_as((Oid) intVal(plan_item(paimon, SCAN_RELATION)),
									  (Oid) intVal(plan_item(paimon, SCAN_USER)));
	paimon->hides_rows =
		boolVal(plan_item(paimon, SCAN_SHIELDED)) && !may_read_every_row(paimon->binding->relation);
	system_table_shape_scan(paimon->binding->system_table, &paimon->spec);
	paimon->spec.counters = &paimon->counters;
	paimon->spec.shares_splits = node->ss.ps.plan->parallel_aware;
	paimon->spec.row_limit = intVal(plan_item(paimon, SCAN_LIMIT));
	paimon->operands =
		ExecInitExprList(((ForeignScan *) node->ss.ps.plan)->fdw_exprs, &node->ss.ps);
	if (IsParallelWorker() && node->ss.ps.plan->parallel_aware)
		return;

	obey_locking_clauses(node->ss.ps.state, paimon->binding);
	pin = statement_changes(estate, paimon->binding)
			  ? pin_for_writing(paimon->binding)
			  : pin_for_reading(paimon->binding, estate->es_snapshot);
	table_borrow_schema(paimon->binding->table, pin->schema);
	row_writers_flush(pin, estate->es_snapshot->curcid);
	paimon_scan_bind(paimon,
					 transaction_view(pin, paimon->binding->table, estate->es_snapshot->curcid));
}

static int
locate_column(void *paimon, AttrNumber attribute, const DataType **type)
{
	const ScanColumn *column = scan_column(paimon, attribute);

	*type = &column->typed.field->type;
	return column->place;
}

static void
set_filter(PaimonScan *paimon, List *conditions)
{
	FilterBuilder builder = {paimon->operands, paimon->node->ss.ps.ps_ExprContext, locate_column,
							 paimon};

	paimon->spec.filter = build_filter(&builder, conditions);
}

SplitArray
paimon_scan_plan(PaimonScan *paimon)
{
	set_filter(paimon, plan_item(paimon, SCAN_CONDITIONS));
	return plan_scan(&paimon->spec);
}

static const Split *
take_split(PaimonScan *paimon)
{
	if (paimon->shared != NULL)
		return paimon_scan_claim_split(paimon);
	if (paimon->splits.count == 0)
		return NULL;
	paimon->splits.count--;
	return *paimon->splits.items++;
}

static const Split *
next_split(void *argument)
{
	PaimonScan *paimon = argument;
	const Split *split;

	do
	{
		CHECK_FOR_INTERRUPTS();
		split = take_split(paimon);
	} while (split != NULL && paimon->absorb != NULL && paimon->absorb(paimon, split));
	return split;
}

static void
build_index(PaimonScan *paimon)
{
	MemoryContext caller = MemoryContextSwitchTo(paimon->context);
	Filter *whole = paimon->spec.filter;

	set_filter(paimon, paimon->steady_conditions);
	paimon->index = rescan_index_build(&paimon->spec, paimon->key_column);
	paimon->spec.filter = whole;
	MemoryContextSwitchTo(caller);
}

static void
start_run(PaimonScan *paimon)
{
	const Listing *listing = paimon->binding->system_table->listing;
	MemoryContext caller = MemoryContextSwitchTo(paimon->run_context);

	set_filter(paimon, plan_item(paimon, SCAN_CONDITIONS));
	if (paimon->join_keys.sketch != NULL)
		filter_add(paimon->spec.filter,
				   filter_sketch(scan_column(paimon, paimon->join_attribute)->place,
								 paimon->join_keys.sketch));
	if (listing != NULL)
		paimon->source = listing_open(listing, &paimon->spec);
	else if (paimon->index == NULL && !paimon->node->ss.ps.plan->parallel_aware &&
			 rescan_index_pays(&paimon->spec, paimon->key_column, paimon->run_count++))
		build_index(paimon);
	if (paimon->index != NULL)
		paimon->source = rescan_index_search(paimon->index, &paimon->spec);
	if (paimon->source == NULL)
	{
		paimon->splits = paimon->shared == NULL ? plan_scan(&paimon->spec) : (SplitArray){0};
		paimon->source = scan_open(&paimon->spec, next_split, paimon);
	}
	MemoryContextSwitchTo(caller);
}

Batch *
paimon_scan_next(PaimonScan *paimon)
{
	Batch *batch;

	if (paimon->source == NULL)
		start_run(paimon);
	batch = paimon->source->next(paimon->source);
	Assert(batch == NULL || (batch->selection.count > 0 && batch_is_in_order(batch)));
	return batch;
}

void
paimon_scan_fill_slot(const PaimonScan *paimon, Batch *batch, int row, TupleTableSlot *slot)
{
	memset(slot->tts_isnull, true, slot->tts_tupleDescriptor->natts);
	for (int i = 0; i < paimon->output_count; i++)
	{
		const ScanColumn *column = &paimon->columns.items[i];
		Value value = vector_value(batch_column(batch, column->place), row);

		Assert(column->attribute <= slot->tts_tupleDescriptor->natts);
		if (column->attribute == SelfItemPointerAttributeNumber)
			set_row_address(&slot->tts_tid, value.integer);
		else if (!value.is_null)
		{
			slot->tts_values[column->attribute - 1] = datum_of_value(&column->typed, &value);
			slot->tts_isnull[column->attribute - 1] = false;
		}
	}
	ExecStoreVirtualTuple(slot);
}

void
paimon_scan_restart(PaimonScan *paimon)
{
	paimon->source = NULL;
	MemoryContextReset(paimon->run_context);
}

void
paimon_scan_end(PaimonScan *paimon)
{
	paimon_scan_restart(paimon);
	if (paimon->index != NULL)
		rescan_index_close(paimon->index);
}

void
paimon_scan_explain(const PaimonScan *paimon, ExplainState *explain)
{
	const ScanCounters *counters = &paimon->counters;
	HttpUsage usage = counters->workers_usage;

	usage_add(&usage, storage_usage(paimon->spec.view->table->catalog.storage));

	if (paimon->spec.view->snapshot != NULL)
		ExplainPropertyInteger("Snapshot", NULL, paimon->spec.view->snapshot->id, explain);
	if (paimon->hides_rows)
		return;
	if (usage.requests > 0)
	{
		ExplainPropertyInteger("Requests", NULL, usage.requests, explain);
		ExplainPropertyInteger("Bytes Fetched", NULL, usage.bytes_received, explain);
	}
	if (paimon->binding->system_table->listing != NULL)
		return;
	ExplainPropertyInteger("Manifests Read", NULL, counters->manifests_read, explain);
	ExplainPropertyInteger("Manifests Skipped", NULL, counters->manifests_skipped, explain);
	ExplainPropertyInteger("Data Files Read", NULL, counters->files_read, explain);
	ExplainPropertyInteger("Data Files Skipped", NULL, counters->files_skipped, explain);
	ExplainPropertyInteger("Row Groups Read", NULL, counters->row_groups_read, explain);
	ExplainPropertyInteger("Row Groups Skipped", NULL, counters->row_groups_skipped, explain);
	if (paimon->index != NULL)
		ExplainPropertyInteger("Indexed After Scans", NULL, paimon->run_count - 1, explain);
	if (counters->rows_in_skipped_pages > 0 || explain->format != EXPLAIN_FORMAT_TEXT)
		ExplainPropertyInteger("Rows in Skipped Pages", NULL, counters->rows_in_skipped_pages,
							   explain);
}

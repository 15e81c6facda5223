#include "fdw/exec/paimon_scan.h"

#include "access/parallel.h"
#include "access/sysattr.h"
#include "access/table.h"
#include "executor/executor.h"

#include "fdw/exec/scan_private.h"
#include "fdw/expr/condition.h"
#include "fdw/foreign/privileges.h"
#include "fdw/xact/folding.h"
#include "fdw/xact/table_lock.h"
#include "read/plan/plan.h"

static void *
plan_item(const PaimonScan *scan, ScanPrivate item)
{
	return list_nth(((ForeignScan *) scan->node->ss.ps.plan)->fdw_private, item);
}

const ScanColumn *
paimon_scan_column(const PaimonScan *scan, AttrNumber attribute)
{
	for (int i = 0; i < scan->columns.count; i++)
		if (scan->columns.items[i].attribute == attribute)
			return &scan->columns.items[i];
	return NULL;
}

static void
add_column(PaimonScan *scan, Relation relation, AttrNumber attribute)
{
	ScanColumn column = {attribute};

	if (paimon_scan_column(scan, attribute) != NULL)
		return;
	column.typed = bind_column(scan->binding, scan->spec.view->schema, relation, attribute);
	column.index = fields_include(&scan->spec.columns, column.typed.field);
	array_push(scan->columns, column);
}

/*
 * Are values that PostgreSQL calls equal also equal in their bits? Not so 0 and -0, or nanosecond
 * timestamps within one microsecond.
 */
static bool
is_hashable_by_bits(const DataType *type)
{
	return type_is_scalar(type) && type->layout != LAYOUT_REAL && !type_has_nanos(type);
}

/* Leaves the address of the scan's JoinKeys in the parameter where the key collector looks. */
static void
prepare_join_keys(PaimonScan *scan, Relation relation, List *join_key)
{
	const DataType *type;

	scan->join_attribute = (AttrNumber) linitial_int(join_key);
	add_column(scan, relation, scan->join_attribute);
	type = &paimon_scan_column(scan, scan->join_attribute)->typed.field->type;

	if (is_hashable_by_bits(type))
		scan->join_keys.type = type;
	scan->node->ss.ps.state->es_param_exec_vals[lsecond_int(join_key)].value =
		PointerGetDatum(&scan->join_keys);
}

/*
 * A rescan index holds the rows that pass the fixed conditions. Its key is the first column that is
 * equated with a changing parameter, or else the join's column.
 */
static void
prepare_for_rescans(PaimonScan *scan)
{
	ListCell *cell;

	scan->key_column = NO_KEY_COLUMN;
	foreach(cell, plan_item(scan, SCAN_CONDITIONS))
	{
		const ScanColumn *column = paimon_scan_column(scan, condition_equated_column(lfirst(cell)));

		if (!condition_varies(lfirst(cell), ((ForeignScan *) scan->node->ss.ps.plan)->fdw_exprs))
			scan->fixed_conditions = lappend(scan->fixed_conditions, lfirst(cell));
		else if (scan->key_column == NO_KEY_COLUMN && column != NULL &&
				 is_hashable_by_bits(&column->typed.field->type))
			scan->key_column = column->index;
	}
	if (scan->key_column == NO_KEY_COLUMN && scan->join_keys.type != NULL)
		scan->key_column = paimon_scan_column(scan, scan->join_attribute)->index;
}

void
paimon_scan_bind(PaimonScan *scan, const TableView *view)
{
	Relation relation = table_open(scan->binding->relation, AccessShareLock);
	Bitmapset *filtered = NULL;
	ListCell *cell;

	scan->spec.view = view;
	foreach(cell, plan_item(scan, SCAN_ATTRIBUTES))
		add_column(scan, relation, (AttrNumber) lfirst_int(cell));
	scan->output_count = scan->columns.count;
	foreach(cell, plan_item(scan, SCAN_CONDITIONS))
		filtered = condition_attributes(lfirst(cell), filtered);
	for (int member = -1; (member = bms_next_member(filtered, member)) >= 0;)
		add_column(scan, relation, (AttrNumber) (member + FirstLowInvalidHeapAttributeNumber));
	if (plan_item(scan, SCAN_JOIN_KEY) != NIL)
		prepare_join_keys(scan, relation, plan_item(scan, SCAN_JOIN_KEY));
	prepare_for_rescans(scan);
	table_close(relation, NoLock);
}

/*
 * Is the table a target of this statement, maybe through another foreign table? A scan starts
 * before its ModifyTable does, yet must already read the snapshot that the statement will change.
 */
static bool
statement_modifies(const EState *estate, const Binding *binding)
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

/*
 * FOR UPDATE and FOR SHARE lock the whole table. The lock must precede the snapshot, which all
 * scans of the table share, so the first of them takes it even if the clause names another.
 */
static void
lock_for_row_marks(EState *estate, const Binding *binding)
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

/* A ColumnLocator. */
static int
locate_column(void *scan, AttrNumber attribute, const DataType **type)
{
	const ScanColumn *column = paimon_scan_column(scan, attribute);

	*type = &column->typed.field->type;
	return column->index;
}

static void
set_filter(PaimonScan *scan, List *conditions)
{
	FilterBuilder builder = {scan->operands, scan->node->ss.ps.ps_ExprContext, locate_column, scan};

	scan->spec.filter = build_filter(&builder, conditions);
}

static bool
is_statement_target(const EState *estate, Oid relation)
{
	ListCell *cell;

	foreach(cell, estate->es_plannedstmt->resultRelations)
		if (exec_rt_fetch(lfirst_int(cell), unconstify(EState *, estate))->relid == relation)
			return true;
	return false;
}

/*
 * A change must find the rows that are still pending. The statement has written nothing yet, so the
 * folds are all that the next command's view adds.
 */
static void
show_pending_rows(PaimonScan *scan, const SnapshotRef *ref, CommandId command)
{
	set_filter(scan, scan->fixed_conditions);
	fold_before_scan(scan->binding, scan->spec.filter, scan->spec.columns, command);
	scan->spec.view = write_set_view(ref, scan->binding->table, command + 1);
}

void
paimon_scan_begin(PaimonScan *scan, ForeignScanState *node)
{
	const EState *estate = node->ss.ps.state;
	const SnapshotRef *ref;

	Assert(node->fdw_state == scan);
	Assert(list_length(((ForeignScan *) node->ss.ps.plan)->fdw_private) == SCAN_CLAUSES + 1);
	scan->node = node;
	scan->context = CurrentMemoryContext;
	scan->pass_context = context_create("Paimon scan");
	scan->binding = binding_open_as((Oid) intVal(plan_item(scan, SCAN_RELATION)),
									(Oid) intVal(plan_item(scan, SCAN_USER)));
	scan->hides_rows = boolVal(plan_item(scan, SCAN_BEHIND_BARRIER)) &&
					   !may_read_every_row(scan->binding->relation);
	system_table_shape_scan(scan->binding->system_table, &scan->spec);
	scan->spec.counters = &scan->counters;
	scan->spec.shares_splits = node->ss.ps.plan->parallel_aware;
	scan->spec.row_limit = intVal(plan_item(scan, SCAN_LIMIT));
	scan->operands = ExecInitExprList(((ForeignScan *) node->ss.ps.plan)->fdw_exprs, &node->ss.ps);

	/* A worker must not take a snapshot of its own. It gets the leader's view later. */
	if (IsParallelWorker() && node->ss.ps.plan->parallel_aware)
		return;

	lock_for_row_marks(node->ss.ps.state, scan->binding);
	scan->spec.for_change = statement_modifies(estate, scan->binding);
	ref = scan->spec.for_change ? snapshot_ref_for_writing(scan->binding)
								: snapshot_ref_for_reading(scan->binding, estate->es_snapshot);
	table_borrow_schema(scan->binding->table, ref->schema);
	write_set_flush(ref, estate->es_snapshot->curcid);
	paimon_scan_bind(scan, write_set_view(ref, scan->binding->table, estate->es_snapshot->curcid));
	if (scan->spec.for_change && ref->schema->bucket_mode == BUCKETS_POSTPONED &&
		is_statement_target(estate, scan->binding->relation))
		show_pending_rows(scan, ref, estate->es_snapshot->curcid);
}

SplitArray
paimon_scan_plan(PaimonScan *scan)
{
	set_filter(scan, plan_item(scan, SCAN_CONDITIONS));
	return plan_scan(&scan->spec);
}

static const Split *
take_split(PaimonScan *scan)
{
	if (scan->supplier != NULL)
		return scan->supplier(scan->supplier_argument);
	if (scan->splits.count == 0)
		return NULL;
	scan->splits.count--;
	return *scan->splits.items++;
}

/* The SplitSupplier for read/scan.c. */
static const Split *
next_split(void *argument)
{
	PaimonScan *scan = argument;
	const Split *split;

	do
	{
		CHECK_FOR_INTERRUPTS();
		split = take_split(scan);
	} while (split != NULL && scan->answer_from_metadata != NULL &&
			 scan->answer_from_metadata(scan, split));
	return split;
}

static void
build_rescan_index(PaimonScan *scan)
{
	MemoryContext caller = MemoryContextSwitchTo(scan->context);
	Filter *full_filter = scan->spec.filter;

	set_filter(scan, scan->fixed_conditions);
	scan->rescan_index = rescan_index_build(&scan->spec, scan->key_column);
	scan->spec.filter = full_filter;
	MemoryContextSwitchTo(caller);
}

/* Chooses where the batches come from: a listing of metadata, the rescan index, or data files. */
static void
start_pass(PaimonScan *scan)
{
	const Listing *listing = scan->binding->system_table->listing;
	MemoryContext caller = MemoryContextSwitchTo(scan->pass_context);

	set_filter(scan, plan_item(scan, SCAN_CONDITIONS));
	if (scan->join_keys.sketch != NULL)
		filter_add(scan->spec.filter,
				   filter_sketch(paimon_scan_column(scan, scan->join_attribute)->index,
								 scan->join_keys.sketch));
	if (listing != NULL)
		scan->source = listing_open(listing, &scan->spec);
	else if (scan->rescan_index == NULL && !scan->node->ss.ps.plan->parallel_aware &&
			 rescan_index_pays(&scan->spec, scan->key_column, scan->pass_count++))
		build_rescan_index(scan);
	if (scan->rescan_index != NULL)
		scan->source = rescan_index_search(scan->rescan_index, &scan->spec);
	if (scan->source == NULL)
	{
		scan->splits = scan->supplier == NULL ? plan_scan(&scan->spec) : (SplitArray){0};
		scan->source = scan_open(&scan->spec, next_split, scan);
	}
	MemoryContextSwitchTo(caller);
}

Batch *
paimon_scan_next(PaimonScan *scan)
{
	Batch *batch;

	if (scan->source == NULL)
		start_pass(scan);
	batch = scan->source->next(scan->source);
	Assert(batch == NULL || (batch->selection.count > 0 && batch_is_in_order(batch)));
	return batch;
}

void
paimon_scan_fill_slot(const PaimonScan *scan, Batch *batch, int row, TupleTableSlot *slot)
{
	memset(slot->tts_isnull, true, slot->tts_tupleDescriptor->natts);
	for (int i = 0; i < scan->output_count; i++)
	{
		const ScanColumn *column = &scan->columns.items[i];
		Value value = vector_value(batch_column(batch, column->index), row);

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
paimon_scan_restart(PaimonScan *scan)
{
	scan->source = NULL;
	MemoryContextReset(scan->pass_context);
}

void
paimon_scan_end(PaimonScan *scan)
{
	paimon_scan_restart(scan);
	if (scan->rescan_index != NULL)
		rescan_index_close(scan->rescan_index);
}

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
plan_item(const Feed *feed, ScanPrivate item)
{
	return list_nth(((ForeignScan *) feed->node->ss.ps.plan)->fdw_private, item);
}

const FeedColumn *
feed_column(const Feed *feed, AttrNumber attribute)
{
	for (int i = 0; i < feed->columns.count; i++)
		if (feed->columns.items[i].attribute == attribute)
			return &feed->columns.items[i];
	return NULL;
}

static void
add_column(Feed *feed, Relation relation, AttrNumber attribute)
{
	FeedColumn column = {attribute};

	if (feed_column(feed, attribute) != NULL)
		return;
	column.typed = bind_column(feed->binding, feed->spec.view->schema, relation, attribute);
	column.place = fields_include(&feed->spec.columns, column.typed.field);
	array_push(feed->columns, column);
}

/* Equal values of the other types can differ in their bits, and so in their hashes. */
static bool
is_found_by_bits(const DataType *type)
{
	return type_is_scalar(type) && type->layout != LAYOUT_REAL && !type_is_cut(type);
}

static void
prepare_join_keys(Feed *feed, Relation relation, List *join_key)
{
	const DataType *type;

	feed->join_attribute = (AttrNumber) linitial_int(join_key);
	add_column(feed, relation, feed->join_attribute);
	type = &feed_column(feed, feed->join_attribute)->typed.field->type;

	if (is_found_by_bits(type))
		feed->join_keys.type = type;
	feed->node->ss.ps.state->es_param_exec_vals[lsecond_int(join_key)].value =
		PointerGetDatum(&feed->join_keys);
}

static void
find_steady_conditions(Feed *feed)
{
	ListCell *cell;

	feed->key_column = NO_KEY_COLUMN;
	foreach(cell, plan_item(feed, SCAN_CONDITIONS))
	{
		const FeedColumn *column = feed_column(feed, condition_equated_column(lfirst(cell)));

		if (!condition_varies(lfirst(cell), ((ForeignScan *) feed->node->ss.ps.plan)->fdw_exprs))
			feed->steady_conditions = lappend(feed->steady_conditions, lfirst(cell));
		else if (feed->key_column == NO_KEY_COLUMN && column != NULL &&
				 is_found_by_bits(&column->typed.field->type))
			feed->key_column = column->place;
	}
	if (feed->key_column == NO_KEY_COLUMN && feed->join_keys.type != NULL)
		feed->key_column = feed_column(feed, feed->join_attribute)->place;
}

void
feed_bind(Feed *feed, const TableView *view)
{
	Relation relation = table_open(feed->binding->relation, AccessShareLock);
	Bitmapset *filtered = NULL;
	ListCell *cell;

	feed->spec.view = view;
	foreach(cell, plan_item(feed, SCAN_ATTRIBUTES))
		add_column(feed, relation, (AttrNumber) lfirst_int(cell));
	feed->output_count = feed->columns.count;
	foreach(cell, plan_item(feed, SCAN_CONDITIONS))
		filtered = condition_attributes(lfirst(cell), filtered);
	for (int member = -1; (member = bms_next_member(filtered, member)) >= 0;)
		add_column(feed, relation, (AttrNumber) (member + FirstLowInvalidHeapAttributeNumber));
	if (plan_item(feed, SCAN_JOIN_KEY) != NIL)
		prepare_join_keys(feed, relation, plan_item(feed, SCAN_JOIN_KEY));
	find_steady_conditions(feed);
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
feed_begin(Feed *feed, ForeignScanState *node)
{
	const EState *estate = node->ss.ps.state;
	const Pin *pin;

	Assert(node->fdw_state == feed);
	Assert(list_length(((ForeignScan *) node->ss.ps.plan)->fdw_private) == SCAN_CLAUSES + 1);
	feed->node = node;
	feed->context = CurrentMemoryContext;
	feed->run_context = context_create("Paimon scan");
	feed->binding = binding_open_as((Oid) intVal(plan_item(feed, SCAN_RELATION)),
									(Oid) intVal(plan_item(feed, SCAN_USER)));
	feed->hides_rows =
		boolVal(plan_item(feed, SCAN_SHIELDED)) && !may_read_every_row(feed->binding->relation);
	variant_shape_scan(feed->binding->variant, &feed->spec);
	feed->spec.counters = &feed->counters;
	feed->spec.shares_splits = node->ss.ps.plan->parallel_aware;
	feed->spec.row_limit = intVal(plan_item(feed, SCAN_LIMIT));
	feed->operands = ExecInitExprList(((ForeignScan *) node->ss.ps.plan)->fdw_exprs, &node->ss.ps);
	if (IsParallelWorker() && node->ss.ps.plan->parallel_aware)
		return;

	obey_locking_clauses(node->ss.ps.state, feed->binding);
	pin = statement_changes(estate, feed->binding)
			  ? pin_for_writing(feed->binding)
			  : pin_for_reading(feed->binding, estate->es_snapshot);
	table_borrow_schema(feed->binding->table, pin->schema);
	row_writers_flush(pin, estate->es_snapshot->curcid);
	feed_bind(feed, transaction_view(pin, feed->binding->table, estate->es_snapshot->curcid));
}

static int
locate_column(void *feed, AttrNumber attribute, const DataType **type)
{
	const FeedColumn *column = feed_column(feed, attribute);

	*type = &column->typed.field->type;
	return column->place;
}

static void
set_filter(Feed *feed, List *conditions)
{
	FilterBuilder builder = {feed->operands, feed->node->ss.ps.ps_ExprContext, locate_column, feed};

	feed->spec.filter = build_filter(&builder, conditions);
}

SplitArray
feed_plan(Feed *feed)
{
	set_filter(feed, plan_item(feed, SCAN_CONDITIONS));
	return plan_scan(&feed->spec);
}

static const Split *
take_split(Feed *feed)
{
	if (feed->shared != NULL)
		return feed_claim_split(feed);
	if (feed->splits.count == 0)
		return NULL;
	feed->splits.count--;
	return *feed->splits.items++;
}

static const Split *
next_split(void *argument)
{
	Feed *feed = argument;
	const Split *split;

	do
	{
		CHECK_FOR_INTERRUPTS();
		split = take_split(feed);
	} while (split != NULL && feed->absorb != NULL && feed->absorb(feed, split));
	return split;
}

static void
build_index(Feed *feed)
{
	MemoryContext caller = MemoryContextSwitchTo(feed->context);
	Filter *whole = feed->spec.filter;

	set_filter(feed, feed->steady_conditions);
	feed->index = rescan_index_build(&feed->spec, feed->key_column);
	feed->spec.filter = whole;
	MemoryContextSwitchTo(caller);
}

static void
start_run(Feed *feed)
{
	const Listing *listing = feed->binding->variant->listing;
	MemoryContext caller = MemoryContextSwitchTo(feed->run_context);

	set_filter(feed, plan_item(feed, SCAN_CONDITIONS));
	if (feed->join_keys.sketch != NULL)
		filter_add(feed->spec.filter, filter_sketch(feed_column(feed, feed->join_attribute)->place,
													feed->join_keys.sketch));
	if (listing != NULL)
		feed->source = listing_open(listing, &feed->spec);
	else if (feed->index == NULL && !feed->node->ss.ps.plan->parallel_aware &&
			 rescan_index_pays(&feed->spec, feed->key_column, feed->run_count++))
		build_index(feed);
	if (feed->index != NULL)
		feed->source = rescan_index_search(feed->index, &feed->spec);
	if (feed->source == NULL)
	{
		feed->splits = feed->shared == NULL ? plan_scan(&feed->spec) : (SplitArray){0};
		feed->source = scan_open(&feed->spec, next_split, feed);
	}
	MemoryContextSwitchTo(caller);
}

Batch *
feed_next(Feed *feed)
{
	Batch *batch;

	if (feed->source == NULL)
		start_run(feed);
	batch = feed->source->next(feed->source);
	Assert(batch == NULL || (batch->selection.count > 0 && batch_is_in_order(batch)));
	return batch;
}

void
feed_fill_slot(const Feed *feed, Batch *batch, int row, TupleTableSlot *slot)
{
	memset(slot->tts_isnull, true, slot->tts_tupleDescriptor->natts);
	for (int i = 0; i < feed->output_count; i++)
	{
		const FeedColumn *column = &feed->columns.items[i];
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
feed_restart(Feed *feed)
{
	feed->source = NULL;
	MemoryContextReset(feed->run_context);
}

void
feed_end(Feed *feed)
{
	feed_restart(feed);
	if (feed->index != NULL)
		rescan_index_close(feed->index);
}

void
feed_explain(const Feed *feed, ExplainState *explain)
{
	const ScanCounters *counters = &feed->counters;
	HttpUsage usage = counters->workers_usage;

	usage_add(&usage, storage_usage(feed->spec.view->table->catalog.storage));

	if (feed->spec.view->snapshot != NULL)
		ExplainPropertyInteger("Snapshot", NULL, feed->spec.view->snapshot->id, explain);
	if (feed->hides_rows)
		return;
	if (usage.requests > 0)
	{
		ExplainPropertyInteger("Requests", NULL, usage.requests, explain);
		ExplainPropertyInteger("Bytes Fetched", NULL, usage.bytes_received, explain);
	}
	if (feed->binding->variant->listing != NULL)
		return;
	ExplainPropertyInteger("Manifests Read", NULL, counters->manifests_read, explain);
	ExplainPropertyInteger("Manifests Skipped", NULL, counters->manifests_skipped, explain);
	ExplainPropertyInteger("Data Files Read", NULL, counters->files_read, explain);
	ExplainPropertyInteger("Data Files Skipped", NULL, counters->files_skipped, explain);
	ExplainPropertyInteger("Row Groups Read", NULL, counters->row_groups_read, explain);
	ExplainPropertyInteger("Row Groups Skipped", NULL, counters->row_groups_skipped, explain);
	if (feed->index != NULL)
		ExplainPropertyInteger("Indexed After Scans", NULL, feed->run_count - 1, explain);
	if (counters->rows_in_skipped_pages > 0 || explain->format != EXPLAIN_FORMAT_TEXT)
		ExplainPropertyInteger("Rows in Skipped Pages", NULL, counters->rows_in_skipped_pages,
							   explain);
}

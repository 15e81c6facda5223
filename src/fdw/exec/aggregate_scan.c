#include "fdw/exec/aggregate_scan.h"

#include "access/table.h"
#include "catalog/pg_type.h"
#include "executor/executor.h"
#include "utils/builtins.h"

#include "base/settings.h"
#include "fdw/exec/paimon_scan.h"
#include "fdw/exec/partial_state.h"
#include "fdw/expr/aggregate.h"
#include "fdw/expr/pushdown.h"
#include "read/plan/prune.h"

#define NO_MEASURE (-1)

typedef struct PartialAggregate
{
	const StateMaker *maker;
	int measure;			  /* NO_MEASURE for count(*) */
	const TypedField *column; /* NULL unless the argument is a plain column */
} PartialAggregate;

typedef struct AggregateScan
{
	PaimonScan base;
	bool is_prepared;
	Aggregation aggregation;
	ArrayOf(const ScanColumn *) keys;
	ArrayOf(PartialAggregate) aggregates;
	Value *key_values;
	bool is_computable; /* false if a constant or a scale is too large for compute/ */
	Pruner *pruner;		/* NULL until a split is looked at */

	/* The groups from next_group on are being yielded. */
	bool yields_groups;
	uint32 next_group;
	bool finished;

	/* A batch that compute/ has declined. PostgreSQL makes a group of each of its rows. */
	Batch *fallback_batch;
	int next_fallback_row;
	TupleTableSlot *fallback_row;
} AggregateScan;

static const Expression *
compile_constant(Program *program, const Const *constant)
{
	DataType type = {.kind = TYPE_DECIMAL,
					 .layout = constant->consttype == FLOAT8OID ? LAYOUT_REAL : LAYOUT_WIDE};
	Value value;

	if (constant->consttype == NUMERICOID)
	{
		const char *point =
			strchr(DatumGetCString(DirectFunctionCall1(numeric_out, constant->constvalue)), '.');

		type.scale = point != NULL ? (int) strlen(point + 1) : 0;
	}
	if (type.scale > MAX_DECIMAL_DIGITS)
		return NULL;
	value = value_equal_to(constant->constvalue, constant->consttype, &type);
	if (type.layout == LAYOUT_REAL)
		return program_constant(program, LAYOUT_REAL, 0, value);

	/* NaN and the infinities come out as huge numbers. */
	return value.wide == (int64) value.wide
			   ? program_constant(program, LAYOUT_INTEGER, type.scale,
								  (Value){.integer = (int64) value.wide})
			   : NULL;
}

/* Returns NULL if a constant or a scale is too large. */
static const Expression *
compile(AggregateScan *scan, Expr *expression)
{
	Program *program = &scan->aggregation.program;
	const Expression *left;
	const Expression *right;
	Operator op;
	int width;

	check_stack_depth();
	if (lossless_cast_argument(expression) != NULL)
		return compile(scan, lossless_cast_argument(expression));
	if (IsA(expression, Const))
		return compile_constant(program, (Const *) expression);
	if (IsA(expression, Var))
	{
		const ScanColumn *column = paimon_scan_column(&scan->base, ((Var *) expression)->varattno);

		return program_column(program, column->index, &column->typed.field->type);
	}
	if (!recognize_arithmetic(castNode(OpExpr, expression), &op, &width))
		elog(ERROR, "unexpected operator in a pushed aggregate");
	left = compile(scan, linitial(((OpExpr *) expression)->args));
	right = compile(scan, lsecond(((OpExpr *) expression)->args));
	return left != NULL && right != NULL ? program_operation(program, op, left, right, width)
										 : NULL;
}

static const TypedField *
column_at(const PaimonScan *base, int index)
{
	for (int i = 0; i < base->columns.count; i++)
		if (base->columns.items[i].index == index)
			return &base->columns.items[i].typed;
	return NULL;
}

static void
prepare_aggregate(AggregateScan *scan, const Aggref *aggregate)
{
	PartialAggregate partial = {
		state_maker_create(aggregate, scan->base.node->ss.ps.ps_ExprContext), NO_MEASURE};
	const Expression *input = aggregate->args != NIL
								  ? compile(scan, linitial_node(TargetEntry, aggregate->args)->expr)
								  : NULL;
	MeasureKind kind;

	if (input != NULL && recognize_aggregate(aggregate, &kind))
	{
		partial.measure = aggregation_measure(&scan->aggregation, kind, input);
		partial.column =
			input->op == OPERATOR_COLUMN ? column_at(&scan->base, input->column) : NULL;
	}
	else if (aggregate->args != NIL)
		scan->is_computable = false;
	array_push(scan->aggregates, partial);
}

/* Do a file's statistics give the measure exactly? A count of NULLs is that of the whole file. */
static bool
stats_suffice(const Measure *measure, const ColumnStats *stats, bool is_whole_file)
{
	if (measure->kind == MEASURE_COUNT)
		return stats->null_count == 0 || (stats->null_count > 0 && is_whole_file);

	/* The bounds of strings may be truncated, and those of floats leave NaN out. */
	return measure->kind >= MEASURE_MIN &&
		   (measure->input->layout == LAYOUT_INTEGER || measure->input->layout == LAYOUT_WIDE) &&
		   (stats->all_null || (!stats->min.is_null && !stats->max.is_null && !stats->is_loose));
}

/*
 * If every row of the split passes the filter, and the manifest's statistics give every aggregate,
 * adds those to the one group and returns true.
 */
static bool
answer_from_metadata(PaimonScan *base, const Split *split)
{
	AggregateScan *scan = container_of(base, AggregateScan, base);
	const Segment *segment = split->segments.items[0];
	int64 rows = split_live_row_count(base->spec.view, split);
	ColumnStats *stats = palloc(scan->aggregation.measures.count * sizeof(ColumnStats));

	if (scan->pruner == NULL)
	{
		MemoryContext caller = MemoryContextSwitchTo(base->pass_context);

		scan->pruner = pruner_create(&base->spec);
		MemoryContextSwitchTo(caller);
	}
	if (rows == UNKNOWN_COUNT || !segment_must_match(scan->pruner, segment))
		return false;
	for (int i = 0; i < scan->aggregation.measures.count; i++)
	{
		const Measure *measure = &scan->aggregation.measures.items[i];

		/* Statistics cover deleted rows too, so no row of the file may be deleted. */
		if (measure->input->op != OPERATOR_COLUMN || segment->deletion_vector.index != NULL ||
			base->spec.view->deleted != NULL)
			return false;
		stats[i] =
			segment_stats(scan->pruner, segment, base->spec.columns.items[measure->input->column]);
		if (!stats_suffice(measure, &stats[i], rows == segment->anchor->file.row_count))
			return false;
	}
	aggregation_add_summary(&scan->aggregation, rows, stats);

	/* A file that is cut into pieces is counted once. */
	if (split->first_row == 0)
		base->counters.files_skipped += segment->files.count;
	return true;
}

/*
 * Compiles the aggregates. It waits for the first row: only then has a worker the table's schema.
 */
static void
prepare(AggregateScan *scan)
{
	ForeignScanState *node = scan->base.node;
	MemoryContext caller = MemoryContextSwitchTo(scan->base.context);
	Relation relation = table_open(scan->base.binding->relation, NoLock);
	ListCell *cell;

	scan->is_computable = true;
	foreach(cell, ((ForeignScan *) node->ss.ps.plan)->fdw_scan_tlist)
	{
		const Expr *output = lfirst_node(TargetEntry, cell)->expr;

		if (IsA(output, Aggref))
			prepare_aggregate(scan, (const Aggref *) output);
		else
		{
			Assert(scan->aggregates.count == 0);
			array_push(scan->keys,
					   paimon_scan_column(&scan->base, ((const Var *) output)->varattno));
			array_push(scan->aggregation.keys, array_last(scan->keys)->index);
		}
	}
	scan->key_values = palloc(scan->keys.count * sizeof(Value));
	scan->fallback_row = ExecInitExtraTupleSlot(
		node->ss.ps.state, CreateTupleDescCopy(RelationGetDescr(relation)), &TTSOpsVirtual);
	if (settings.metadata_aggregates && scan->keys.count == 0 && scan->is_computable)
		scan->base.answer_from_metadata = answer_from_metadata;
	aggregation_clear(&scan->aggregation);
	scan->is_prepared = true;
	table_close(relation, NoLock);
	MemoryContextSwitchTo(caller);
}

void
aggregate_scan_begin(ForeignScanState *node)
{
	node->fdw_state = palloc0(sizeof(AggregateScan));
	paimon_scan_begin(node->fdw_state, node);
}

static void
store(TupleTableSlot *slot, int index, NullableDatum datum)
{
	slot->tts_values[index] = datum.value;
	slot->tts_isnull[index] = datum.isnull;
}

static TupleTableSlot *
yield_group(const AggregateScan *scan, uint32 group, TupleTableSlot *slot)
{
	const Aggregation *aggregation = &scan->aggregation;
	int64 rows = aggregation->row_counts[group];
	int index = 0;

	Assert(scan->keys.count + scan->aggregates.count == slot->tts_tupleDescriptor->natts);
	grouping_values(aggregation->grouping, group, scan->key_values);
	array_each(key, scan->keys)
	{
		const Value *value = &scan->key_values[index];

		store(slot, index++,
			  (NullableDatum){value->is_null ? 0 : datum_of_value(&key->typed, value),
							  value->is_null});
	}
	array_each(aggregate, scan->aggregates)
	{
		const MeasureState *state =
			aggregate.measure != NO_MEASURE ? &aggregation->states[aggregate.measure][group] : NULL;

		store(slot, index++,
			  state == NULL ? (NullableDatum){Int64GetDatum(rows), false}
							: state_of_measure(aggregate.maker,
											   &aggregation->measures.items[aggregate.measure],
											   state, rows - state->null_count, aggregate.column));
	}
	return ExecStoreVirtualTuple(slot);
}

static TupleTableSlot *
yield_fallback_row(AggregateScan *scan, TupleTableSlot *slot)
{
	TupleTableSlot *row = scan->fallback_row;
	int index = 0;

	paimon_scan_fill_slot(&scan->base, scan->fallback_batch,
						  scan->fallback_batch->selection.rows[scan->next_fallback_row++],
						  ExecClearTuple(row));
	scan->base.node->ss.ps.ps_ExprContext->ecxt_scantuple = row;
	array_each(key, scan->keys)
		store(slot, index++,
			  (NullableDatum){row->tts_values[key->attribute - 1],
							  row->tts_isnull[key->attribute - 1]});
	array_each(aggregate, scan->aggregates)
		store(slot, index++, state_of_row(aggregate.maker));
	return ExecStoreVirtualTuple(slot);
}

/* Reads until the input ends, the groups fill their memory, or a batch is declined. */
static void
aggregate_batches(AggregateScan *scan)
{
	scan->fallback_batch = NULL;
	scan->next_fallback_row = 0;
	scan->next_group = 0;
	scan->yields_groups = true;
	while (!aggregation_is_full(&scan->aggregation, query_memory_limit()) ||
		   scan->aggregation.total_rows == 0)
	{
		Batch *batch = paimon_scan_next(&scan->base);

		scan->finished = batch == NULL;
		if (batch == NULL)
			return;
		if (!scan->is_computable || !aggregation_add_batch(&scan->aggregation, batch))
		{
			require_pushdown("an aggregate's arithmetic");
			scan->fallback_batch = batch;
			return;
		}
	}
}

TupleTableSlot *
aggregate_scan_next(ForeignScanState *node)
{
	AggregateScan *scan = node->fdw_state;
	TupleTableSlot *slot = ExecClearTuple(node->ss.ss_ScanTupleSlot);

	if (!scan->is_prepared)
		prepare(scan);
	for (;;)
	{
		for (; scan->yields_groups && scan->next_group < grouping_size(scan->aggregation.grouping);
			 scan->next_group++)
			if (scan->aggregation.row_counts[scan->next_group] > 0)
				return yield_group(scan, scan->next_group++, slot);
		if (scan->yields_groups)
			aggregation_clear(&scan->aggregation);
		scan->yields_groups = false;
		if (scan->fallback_batch != NULL &&
			scan->next_fallback_row < scan->fallback_batch->selection.count)
			return yield_fallback_row(scan, slot);
		if (scan->finished)
			return slot;
		aggregate_batches(scan);
	}
}

void
aggregate_scan_restart(ForeignScanState *node)
{
	AggregateScan *scan = node->fdw_state;

	paimon_scan_restart(&scan->base);
	scan->pruner = NULL;
	scan->fallback_batch = NULL;
	scan->yields_groups = scan->finished = false;
	if (scan->is_prepared)
		aggregation_clear(&scan->aggregation);
}

#include "fdw/exec/analyze.h"

#include "fdw/common/compat.h"

#include "access/htup_details.h"
#include "commands/vacuum.h"
#include "common/pg_prng.h"

#include "fdw/exec/paimon_scan.h"
#include "fdw/xact/write_set.h"
#include "read/plan/plan.h"

/* Neighbouring rows are alike, so this many are read for each one that the sample keeps. */
#define OVERSAMPLING 300

/* splits_balance() cuts the table as if for this many processes. */
#define BALANCING_PROCESSES 100

typedef struct Sampler
{
	TupleDesc descriptor;
	ArrayOf(ScanColumn) columns;
	HeapTuple *rows; /* the sample */
	int capacity;
	int64 seen; /* rows read so far */
	MemoryContext row_context;
	MemoryContext sample_context;
} Sampler;

/* Whoever runs ANALYZE, the owner's user mapping applies, as in postgres_fdw. */
static const Binding *
open_as_owner(Relation relation)
{
	return binding_open_as(RelationGetRelid(relation), relation->rd_rel->relowner);
}

/* A blob, or a column that we cannot read, is sampled as NULL. */
static void
choose_columns(Sampler *sampler, const Binding *binding, Relation relation, ScanSpec *spec)
{
	for (AttrNumber attribute = 1; attribute <= (AttrNumber) sampler->descriptor->natts;
		 attribute++)
	{
		const Field *field = column_is_stored(relation, attribute)
								 ? bind_field(binding, spec->view->schema, relation, attribute)
								 : NULL;

		if (field != NULL && type_find(&field->type, TYPE_UNKNOWN) == NULL &&
			type_find(&field->type, TYPE_BLOB) == NULL)
			array_push(sampler->columns,
					   (ScanColumn){attribute,
									bind_column(binding, spec->view->schema, relation, attribute),
									fields_include(&spec->columns, field)});
	}
}

/*
 * Replaces the splits by pieces of them with about wanted_rows rows, taking a piece whenever the
 * choice has fallen behind its proportion. Returns the share of the table's rows that they hold.
 */
static double
choose_pieces(SplitArray *splits, int64 wanted_rows)
{
	SplitArray pieces = splits_balance(*splits, BALANCING_PROCESSES);
	int64 total = 0;
	int64 passed = 0;
	int64 chosen = 0;

	array_each(piece, pieces)
		total += split_row_count(piece);
	if (total <= wanted_rows)
		return 1;
	*splits = (SplitArray){0};
	array_each(piece, pieces)
	{
		passed += split_row_count(piece);
		if ((double) chosen / (double) wanted_rows < (double) passed / (double) total)
		{
			array_push(*splits, piece);
			chosen += split_row_count(piece);
		}
	}
	return (double) chosen / (double) total;
}

static void
keep_row(Sampler *sampler, Batch *batch, int row, int slot)
{
	MemoryContext caller = MemoryContextSwitchTo(sampler->row_context);
	Datum *values = palloc0(sampler->descriptor->natts * sizeof(Datum));
	bool *nulls = memset(palloc(sampler->descriptor->natts), true, sampler->descriptor->natts);

	array_each(column, sampler->columns)
	{
		Value value = vector_value(batch_column(batch, column.index), row);

		nulls[column.attribute - 1] = value.is_null;
		values[column.attribute - 1] = value.is_null ? 0 : datum_of_value(&column.typed, &value);
	}
	MemoryContextSwitchTo(sampler->sample_context);
	if (sampler->seen >= sampler->capacity)
		heap_freetuple(sampler->rows[slot]);
	sampler->rows[slot] = heap_form_tuple(sampler->descriptor, values, nulls);
	MemoryContextSwitchTo(caller);
	MemoryContextReset(sampler->row_context);
}

/* Reservoir sampling: once the sample is full, each row may replace a random one. */
static void
sample_batch(Sampler *sampler, Batch *batch)
{
	vacuum_delay_point(true);
	for (int i = 0; i < batch->selection.count; i++, sampler->seen++)
	{
		int64 slot = sampler->seen < sampler->capacity
						 ? sampler->seen
						 : (int64) pg_prng_uint64_range(&pg_global_prng_state, 0, sampler->seen);

		if (slot < sampler->capacity)
			keep_row(sampler, batch, batch->selection.rows[i], (int) slot);
	}
}

static int
acquire_sample(Relation relation, int level, HeapTuple *rows, int capacity, double *total_rows,
			   double *dead_rows)
{
	MemoryContext context = context_create("Paimon sample");
	MemoryContext caller = MemoryContextSwitchTo(context);
	Sampler sampler = {RelationGetDescr(relation), .rows = rows, .capacity = capacity,
					   .row_context = context_create("Paimon sampled row"),
					   .sample_context = caller};
	const Binding *binding = open_as_owner(relation);
	ScanCounters counters = {0};
	ScanSpec spec = {
		write_set_view(snapshot_ref_for_reading(binding, NULL), binding->table, InvalidCommandId),
		.filter = filter_junction(FILTER_AND), .counters = &counters};
	BatchSource *source;
	double share = 1;

	choose_columns(&sampler, binding, relation, &spec);
	system_table_shape_scan(binding->system_table, &spec);
	if (binding->system_table->listing != NULL)
		source = listing_open(binding->system_table->listing, &spec);
	else
	{
		SplitArray splits = plan_scan(&spec);

		share = choose_pieces(&splits, (int64) capacity * OVERSAMPLING);
		source = scan_splits(&spec, splits);
	}
	for (Batch *batch; (batch = source->next(source)) != NULL;)
		sample_batch(&sampler, batch);
	MemoryContextSwitchTo(caller);
	MemoryContextDelete(context);

	*total_rows = round((double) sampler.seen / share);
	*dead_rows = 0;
	ereport(level, errmsg("\"%s\": read " INT64_FORMAT " of about %.0f rows; %d rows in sample",
						  RelationGetRelationName(relation), sampler.seen, *total_rows,
						  (int) Min(sampler.seen, capacity)));
	return (int) Min(sampler.seen, capacity);
}

/*
 * The page count is made up. PostgreSQL uses it to divide a sample among the tables of an
 * inheritance tree.
 */
static bool
paimonAnalyzeForeignTable(Relation relation, AcquireSampleRowsFunc *acquire, BlockNumber *pages)
{
	const Binding *binding = open_as_owner(relation);
	const TableSnapshot *snapshot = travel_snapshot(binding->table, binding->travel);

	*pages = (BlockNumber) Min(1 + (snapshot != NULL ? Max(snapshot->total_records, 0) : 0) / 100,
							   PG_INT32_MAX);
	*acquire = acquire_sample;
	return true;
}

void
add_analyze_callbacks(FdwRoutine *routine)
{
	routine->AnalyzeForeignTable = paimonAnalyzeForeignTable;
}

#include "read/row_kinds.h"

typedef struct RowKindScan
{
	BatchSource source;
	ScanSpec inner_spec; /* with the kind as a number */
	BatchSource *inner;
	Batch *inner_batch;
	int column;
	Filter *filter; /* the conditions that read it */
	Batch batch;
	VectorSpace names;
} RowKindScan;

static void
load_column(Batch *batch, int column, Vector *out)
{
	RowKindScan *scan = container_of(batch, RowKindScan, batch);

	*out = *batch_column(scan->inner_batch, column);
	if (column != scan->column)
		return;
	for (int i = 0; i < batch->selection.count; i++)
	{
		int row = batch->selection.rows[i];
		int64 kind = vector_integer(out, row);

		if (kind < ROW_INSERT || kind > ROW_DELETE)
			ereport(ERROR, errcode(ERRCODE_DATA_CORRUPTED),
					errmsg("a record of Paimon table \"%s\" has the unknown kind " INT64_FORMAT,
						   scan->inner_spec.view->table->name, kind));
		space_store(&scan->names, LAYOUT_BYTES, row,
					(Value){.bytes = bytes_of_string(row_kind_name((RowKind) kind))});
	}
	*out = space_vector(&scan->names, LAYOUT_BYTES, batch->row_count);
}

static Batch *
next_batch(BatchSource *source)
{
	RowKindScan *scan = container_of(source, RowKindScan, source);

	while ((scan->inner_batch = scan->inner->next(scan->inner)) != NULL)
	{
		const Selection *selection = &scan->inner_batch->selection;

		batch_reset(&scan->batch, scan->inner_batch->row_count);
		selection_assign(&scan->batch.selection, selection->rows, selection->count);
		filter_apply(scan->filter, &scan->batch);
		if (scan->batch.selection.count > 0)
			return &scan->batch;
	}
	return NULL;
}

BatchSource *
row_kind_scan_open(const ScanSpec *spec, SplitSupplier supplier, void *argument)
{
	RowKindScan *scan = palloc0(sizeof(RowKindScan));
	bool *is_stored = memset(palloc(spec->columns.count), true, spec->columns.count);

	scan->source.next = next_batch;
	scan->column = fields_find(spec->columns, row_kind_field.id);
	scan->inner_spec = *spec;
	scan->inner_spec.columns = fields_copy(spec->columns);
	scan->inner_spec.columns.items[scan->column] = &value_kind_field;
	is_stored[scan->column] = false;
	filter_divide(spec->filter, is_stored, &scan->inner_spec.filter, &scan->filter);
	scan->inner = scan_open(&scan->inner_spec, supplier, argument);
	batch_init(&scan->batch, spec->columns.count, load_column);
	return &scan->source;
}

#include "vector/batch.h"

StaticAssertDecl(BATCH_ROWS <= PG_UINT16_MAX, "a RowNumber holds any row of a batch");
StaticAssertDecl(sizeof(Bytes) == sizeof(int128) && sizeof(double) == sizeof(int64),
				 "cells are copied by their width alone");

void
batch_init(Batch *batch, int column_count, void (*load)(Batch *batch, int column, Vector *out))
{
	batch->row_count = 0;
	batch->selection.count = 0;
	batch->column_count = column_count;
	batch->columns = palloc0(column_count * sizeof(Vector));
	batch->loaded = palloc0(column_count * sizeof(bool));
	batch->defers_faults = false;
	batch->load = load;
}

void
batch_reset(Batch *batch, int row_count)
{
	static RowNumber every_row[BATCH_ROWS];

	Assert(row_count <= BATCH_ROWS);
	if (unlikely(every_row[1] == 0))
		for (int row = 0; row < BATCH_ROWS; row++)
			every_row[row] = (RowNumber) row;
	batch->row_count = row_count;
	selection_assign(&batch->selection, every_row, row_count);
	memset(batch->loaded, 0, batch->column_count * sizeof(bool));
}

#ifdef USE_ASSERT_CHECKING
bool
batch_is_in_order(const Batch *batch)
{
	const Selection *selection = &batch->selection;

	for (int i = 1; i < selection->count; i++)
		if (selection->rows[i - 1] >= selection->rows[i])
			return false;
	return selection->count == 0 || selection->rows[selection->count - 1] < batch->row_count;
}

bool
batch_column_is_whole(const Batch *batch, int column)
{
	const Vector *vector = &batch->columns[column];

	for (int i = 0; vector->codes != NULL && i < batch->selection.count; i++)
		if (vector->codes[batch->selection.rows[i]] >= Max(vector->dictionary_size, 1))
			return false;
	return vector->cells != NULL;
}
#endif

Vector
space_vector(const VectorSpace *space, Layout layout, int row_count)
{
	return (Vector){.layout = layout,
					.cells = space->integers,
					.nulls = memchr(space->nulls, true, row_count) != NULL ? space->nulls : NULL};
}

Vector
vector_of_constant(Layout layout, const Value *value)
{
	static const uint32 first_entry[BATCH_ROWS];
	static bool every_row[BATCH_ROWS];

	if (!every_row[0])
		memset(every_row, true, sizeof(every_row));
	return (Vector){.layout = layout,
					.cells = &value->wide,
					.nulls = value->is_null ? every_row : NULL,
					.codes = first_entry,
					.dictionary_size = 1,
					.dictionary_id = next_dictionary_id()};
}

uint64
next_dictionary_id(void)
{
	static uint64 last_id;

	return ++last_id;
}

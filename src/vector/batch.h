/* Batches of rows, held by column: the only form in which rows pass between layers. */
#ifndef PAIMON_VECTOR_BATCH_H
#define PAIMON_VECTOR_BATCH_H

#include "vector/value.h"

#define BATCH_ROWS 2048

typedef uint16 RowNumber;

/* The rows of a batch that still count, ascending. */
typedef struct Selection
{
	int count;
	RowNumber rows[BATCH_ROWS];
} Selection;

/*
 * The rows whose values could not be cast. Loading the column raises the error, unless the batch
 * defers faults. A merge does, because such a record may lose to a newer one.
 */
typedef struct Faults
{
	bool rows[BATCH_ROWS];
	void (*raise)(const struct Faults *faults);
} Faults;

/*
 * One column of a batch. It borrows its memory. A NULL row has a cell too, which is safe to read
 * and means nothing.
 */
typedef struct Vector
{
	Layout layout;
	const void *cells;	 /* one for each row or, with codes, for each dictionary entry */
	const bool *nulls;	 /* by row; NULL if no row is */
	const uint32 *codes; /* each row's entry; NULL without a dictionary */
	uint32 dictionary_size;
	uint64 dictionary_id; /* changes whenever the entries do, so that results can be cached by it */
	bool strings_are_in_order; /* their bytes ascend in one buffer, so one search covers all */
	const Faults *faults;	   /* or NULL */
} Vector;

/*
 * A column is decoded when it is first asked for, so rows that a filter rejects cost little in the
 * other columns. It then need only hold the rows that are selected: a selection never grows.
 */
typedef struct Batch
{
	int row_count;
	Selection selection;
	int column_count;
	Vector *columns;
	bool defers_faults; /* the caller of batch_column() checks the vector's faults itself */
	bool *loaded;
	void (*load)(struct Batch *batch, int column, Vector *out);
} Batch;

/* Yields batches that have selected rows, then NULL. Each is valid until the next call. */
typedef struct BatchSource
{
	Batch *(*next)(struct BatchSource *source);
} BatchSource;

/* Room for a vector that is made value by value. */
typedef struct VectorSpace
{
	union
	{
		int64 integers[BATCH_ROWS];
		int128 wides[BATCH_ROWS];
	};
	bool nulls[BATCH_ROWS];
} VectorSpace;

extern void batch_init(Batch *batch, int column_count,
					   void (*load)(Batch *batch, int column, Vector *out));

/* Starts on new rows: all are selected, and no column is loaded. */
extern void batch_reset(Batch *batch, int row_count);

#ifdef USE_ASSERT_CHECKING
/* Are the selected rows ascending, and inside the batch? */
extern bool batch_is_in_order(const Batch *batch);

/* Has each selected row of that loaded column a valid cell? */
extern bool batch_column_is_whole(const Batch *batch, int column);
#endif

static inline void
selection_assign(Selection *selection, const RowNumber *rows, int count)
{
	memcpy(selection->rows, rows, count * sizeof(RowNumber));
	selection->count = count;
}

static inline const Vector *
batch_column(Batch *batch, int column)
{
	Assert(column >= 0 && column < batch->column_count);
	if (!batch->loaded[column])
	{
		Assert(batch_is_in_order(batch));
		batch->load(batch, column, &batch->columns[column]);
		batch->loaded[column] = true;
		Assert(batch_column_is_whole(batch, column));
	}
	return &batch->columns[column];
}

static inline void
batch_replace_column(Batch *batch, int column, Vector vector)
{
	batch->columns[column] = vector;
	batch->loaded[column] = true;
}

static inline uint32
vector_cell_index(const Vector *vector, int row)
{
	return vector->codes != NULL ? vector->codes[row] : (uint32) row;
}

static inline bool
vector_is_null(const Vector *vector, int row)
{
	return vector->nulls != NULL && vector->nulls[row];
}

static inline int64
vector_integer(const Vector *vector, int row)
{
	Assert(layout_width(vector->layout) == sizeof(int64));
	return ((const int64 *) vector->cells)[vector_cell_index(vector, row)];
}

static inline Value
vector_cell(const Vector *vector, uint32 index)
{
	if (layout_width(vector->layout) == 8)
		return (Value){.integer = ((const int64 *) vector->cells)[index]};
	return (Value){.wide = ((const int128 *) vector->cells)[index]};
}

static inline Value
vector_value(const Vector *vector, int row)
{
	Value value = vector_cell(vector, vector_cell_index(vector, row));

	value.is_null = vector_is_null(vector, row);
	return value;
}

/* The first columns of one row. */
static inline void
batch_row(Batch *batch, int row, int column_count, Value *out)
{
	for (int column = 0; column < column_count; column++)
		out[column] = vector_value(batch_column(batch, column), row);
}

static inline void
space_store(VectorSpace *space, Layout layout, int row, Value value)
{
	Assert(row >= 0 && row < BATCH_ROWS);
	space->nulls[row] = value.is_null;
	if (layout_width(layout) == 8)
		space->integers[row] = value.integer;
	else
		space->wides[row] = value.wide;
}

/*
 * Files store no value for a NULL. This moves the present values, which lie side by side, to their
 * rows, and zeroes the cells of NULL rows.
 */
static pg_attribute_always_inline void
spread_over_rows(void *items, const size_t width, int present, const bool *nulls, int count)
{
	for (int row = count - 1; row >= present; row--)
	{
		char *target = (char *) items + row * width;

		if (nulls[row])
			memset(target, 0, width);
		else
			memcpy(target, (char *) items + --present * width, width);
	}
}

/* The vector borrows the space. */
extern Vector space_vector(const VectorSpace *space, Layout layout, int row_count);

/* The same value in every row. The vector borrows it. */
extern Vector vector_of_constant(Layout layout, const Value *value);

/* Never 0, and never the same twice in a process. */
extern uint64 next_dictionary_id(void);

#endif

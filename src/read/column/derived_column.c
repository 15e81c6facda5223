#include "read/column/derived_column.h"

typedef struct ConstantColumn
{
	ColumnReader reader;
	Value value;
	Vector vector;
} ConstantColumn;

typedef struct CountingColumn
{
	ColumnReader reader;
	int64 first;
	int64 row_count;
	int64 cells[BATCH_ROWS];
} CountingColumn;

typedef struct WrappingColumn
{
	ColumnReader reader;
	ColumnReader *stored;
	ColumnReader *fallback; /* to coalesce */
	const DataType *from;	/* to widen, as is to */
	const DataType *to;
	VectorSpace space;
} WrappingColumn;

int64
describe_as_unknown(ColumnReader *reader, int64 position, Granularity granularity,
					ColumnStats *stats)
{
	*stats = UNKNOWN_STATS;
	return PG_INT64_MAX;
}

static int64
span_everything(ColumnReader *reader, int64 position)
{
	return BATCH_ROWS;
}

static void
read_constant(ColumnReader *reader, int64 position, int count, const Selection *selection,
			  Vector *out)
{
	*out = container_of(reader, ConstantColumn, reader)->vector;
}

static int64
describe_constant(ColumnReader *reader, int64 position, Granularity granularity, ColumnStats *stats)
{
	*stats = stats_of_constant(container_of(reader, ConstantColumn, reader)->value);
	return PG_INT64_MAX;
}

ColumnReader *
constant_column(Layout layout, Value value)
{
	ConstantColumn *column = palloc(sizeof(ConstantColumn));

	column->reader = (ColumnReader){span_everything, read_constant, describe_constant};
	column->value = value;
	column->vector = vector_of_constant(layout, &column->value);
	return &column->reader;
}

static void
read_counting(ColumnReader *reader, int64 position, int count, const Selection *selection,
			  Vector *out)
{
	CountingColumn *column = container_of(reader, CountingColumn, reader);
	int64 first = column->first + position;

	for (int i = 0; i < selection->count; i++)
		column->cells[selection->rows[i]] = first + selection->rows[i];
	*out = (Vector){.layout = LAYOUT_INTEGER, .cells = column->cells};
}

static int64
describe_counting(ColumnReader *reader, int64 position, Granularity granularity, ColumnStats *stats)
{
	const CountingColumn *column = container_of(reader, CountingColumn, reader);
	int64 end =
		granularity == BY_PAGE ? Min(position + BATCH_ROWS, column->row_count) : column->row_count;

	*stats = (ColumnStats){.min.integer = column->first + position,
						   .max.integer = column->first + end - 1};
	return end;
}

ColumnReader *
counting_column(int64 first, int64 row_count)
{
	CountingColumn *column = palloc0(sizeof(CountingColumn));

	column->reader = (ColumnReader){span_everything, read_counting, describe_counting};
	column->first = first;
	column->row_count = row_count;
	return &column->reader;
}

static int64
span_stored(ColumnReader *reader, int64 position)
{
	ColumnReader *stored = container_of(reader, WrappingColumn, reader)->stored;

	return stored->span(stored, position);
}

static void
read_coalescing(ColumnReader *reader, int64 position, int count, const Selection *selection,
				Vector *out)
{
	WrappingColumn *column = container_of(reader, WrappingColumn, reader);
	Vector stored, fallback;

	column->stored->read(column->stored, position, count, selection, &stored);
	column->fallback->read(column->fallback, position, count, selection, &fallback);
	for (int row = 0; row < count; row++)
		space_store(&column->space, LAYOUT_INTEGER, row,
					vector_value(vector_is_null(&stored, row) ? &fallback : &stored, row));
	*out = space_vector(&column->space, LAYOUT_INTEGER, count);
}

static int64
describe_coalescing(ColumnReader *reader, int64 position, Granularity granularity,
					ColumnStats *stats)
{
	ColumnReader *stored = container_of(reader, WrappingColumn, reader)->stored;
	int64 end = stored->describe(stored, position, granularity, stats);

	if (stats->null_count != 0)
		*stats = UNKNOWN_STATS;
	return end;
}

ColumnReader *
coalescing_column(ColumnReader *stored, ColumnReader *fallback)
{
	WrappingColumn *column = palloc(sizeof(WrappingColumn));

	column->reader = (ColumnReader){span_stored, read_coalescing, describe_coalescing};
	column->stored = stored;
	column->fallback = fallback;
	return &column->reader;
}

static void
read_widening(ColumnReader *reader, int64 position, int count, const Selection *selection,
			  Vector *out)
{
	WrappingColumn *column = container_of(reader, WrappingColumn, reader);
	int128 factor = power_of_ten(column->to->scale - column->from->scale);
	Layout layout = column->to->layout;
	Vector stored;

	column->stored->read(column->stored, position, count, selection, &stored);
	for (int row = 0; row < count; row++)
	{
		Value old = vector_value(&stored, row);
		Value value = value_of_number(layout, value_number(stored.layout, &old) * factor);

		value.is_null = old.is_null;
		space_store(&column->space, layout, row, value);
	}
	*out = space_vector(&column->space, layout, count);
}

static int64
describe_widening(ColumnReader *reader, int64 position, Granularity granularity, ColumnStats *stats)
{
	const WrappingColumn *column = container_of(reader, WrappingColumn, reader);
	int64 end = column->stored->describe(column->stored, position, granularity, stats);

	*stats = stats_widen(*stats, column->from, column->to);
	return end;
}

ColumnReader *
widening_column(ColumnReader *stored, const DataType *from, const DataType *to)
{
	WrappingColumn *column;

	if (from->layout == to->layout && from->scale == to->scale)
		return stored;
	column = palloc(sizeof(WrappingColumn));
	column->reader = (ColumnReader){span_stored, read_widening, describe_widening};
	column->stored = stored;
	column->from = from;
	column->to = to;
	return &column->reader;
}

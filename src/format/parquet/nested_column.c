#include "format/parquet/nested_column.h"

#include "base/file_limits.h"
#include "format/parquet/shape.h"
#include "format/parquet/shredded_variant.h"
#include "vector/nested.h"

/* Batches of large values are kept to about this size. */
#define BATCH_BYTES (4 * 1024 * 1024)
#define ITEM_BYTES 9
#define FIRST_BATCH_ROWS 64

typedef struct NestedColumn
{
	ColumnReader reader;
	ColumnShape shape;
	const Origin *origin;
	int64 affordable_rows; /* by the last batch: a dictionary hides sizes from the footer */
	StringInfoData row;
	MemoryContext batch_context;
	MemoryContext variant_context;
	VectorSpace space;
} NestedColumn;

/* A NULL or an empty list has one entry in each leaf below it. */
static void
take_placeholders(NestedColumn *column, const Shape *shape, Levels levels)
{
	for (int i = shape->first_leaf; i < shape->end_leaf; i++)
		leaf_take(column->shape.leaves.items[i], levels);
}

/* Replaces a shredded VARIANT's items, from start on, with those of the whole value. */
static void
rebuild_variant(NestedColumn *column, const Shape *shape, int start)
{
	MemoryContext caller = MemoryContextSwitchTo(column->variant_context);
	Bytes variant = shredded_rebuild(
		shape->type,
		cursor_over(bytes_of(column->row.data + start, column->row.len - start), column->origin));

	column->row.len = start;
	append_bytes(&column->row, variant.data, variant.size);
	MemoryContextSwitchTo(caller);
	MemoryContextReset(column->variant_context);
}

/*
 * Appends one value to the row. The levels of its first leaf tell whether it is NULL and how many
 * items it has. The other leaves must agree, which leaf_take() checks.
 */
static void
assemble(NestedColumn *column, const Shape *shape, uint32 repetition)
{
	LeafReader *leader = column->shape.leaves.items[shape->first_leaf];
	uint32 definition;
	int start;
	int items = 0;

	if (shape->first_leaf == shape->end_leaf)
	{
		nested_append(&column->row, LAYOUT_BYTES, &NULL_VALUE);
		return;
	}
	definition = leaf_peek(leader).definition;
	if (shape->is_optional && definition < shape->definition)
	{
		take_placeholders(column, shape, (Levels){repetition, shape->definition - 1});
		nested_append(&column->row, LAYOUT_BYTES, &NULL_VALUE);
		return;
	}
	if (!type_is_nested(shape->type))
	{
		Value value = leaf_take(leader, (Levels){repetition, shape->definition});

		nested_append(&column->row, shape->type->layout, &value);
		limit_values_size(column->row.len, column->origin);
		return;
	}

	start = nested_open(&column->row);
	if (shape->repetition > 0 && definition <= shape->definition)
		take_placeholders(column, shape, (Levels){repetition, shape->definition});
	else
		do
		{
			limit_items(++items, column->origin);
			for (int i = 0; i < shape->type->members.count; i++)
				assemble(column, &shape->members[i], repetition);
			repetition = shape->repetition;
		} while (repetition > 0 && leaf_has_entry(leader) &&
				 leaf_peek(leader).repetition == repetition);
	if (shape->is_shredded)
		rebuild_variant(column, shape, start);
	nested_close(&column->row, start);
	limit_values_size(column->row.len, column->origin);
}

static Value
read_row(NestedColumn *column, int64 position)
{
	Cursor item;

	array_each(leaf, column->shape.leaves)
		leaf_seek(leaf, position);
	resetStringInfo(&column->row);
	assemble(column, &column->shape.root, 0);
	item = cursor_over(bytes_of_buffer(&column->row), NULL);
	return nested_next(&item, LAYOUT_BYTES);
}

static void
column_read(ColumnReader *reader, int64 position, int count, const Selection *selection,
			Vector *out)
{
	NestedColumn *column = container_of(reader, NestedColumn, reader);
	int64 size = 0;

	MemoryContextReset(column->batch_context);
	for (int row = 0; row < count; row++)
		space_store(&column->space, LAYOUT_BYTES, row, NULL_VALUE);
	for (int i = 0; i < selection->count; i++)
	{
		Value value = read_row(column, position + selection->rows[i]);
		MemoryContext caller = MemoryContextSwitchTo(column->batch_context);

		size += (int64) value.bytes.size;
		limit_values_size(size, column->origin);
		space_store(&column->space, LAYOUT_BYTES, selection->rows[i],
					value_copy(LAYOUT_BYTES, value));
		MemoryContextSwitchTo(caller);
	}
	if (selection->count > 0)
		column->affordable_rows = (int64) BATCH_BYTES * selection->count / Max(size, 1) + 1;
	*out = space_vector(&column->space, LAYOUT_BYTES, count);
}

static int64
column_span(ColumnReader *reader, int64 position)
{
	NestedColumn *column = container_of(reader, NestedColumn, reader);
	const ParquetRowGroup *group;
	double size = 0;
	double rows;

	array_each(leaf, column->shape.leaves)
	{
		leaf_enter_row_group(leaf, position);
		size += (double) leaf->pages.chunk.expanded_size +
				(double) leaf->pages.chunk.value_count * ITEM_BYTES;
	}
	group = column->shape.leaves.items[0]->group;
	rows = (double) group->row_count * BATCH_BYTES / Max(size, 1);
	return Min(group->first_row + group->row_count - position,
			   (int64) Min(rows + 1, (double) column->affordable_rows));
}

/* The leaves' statistics say nothing about whole values. */
static int64
column_describe(ColumnReader *reader, int64 position, Granularity granularity, ColumnStats *stats)
{
	*stats = UNKNOWN_STATS;
	return container_of(reader, NestedColumn, reader)->shape.leaves.items[0]->footer->row_count;
}

ColumnReader *
parquet_nested_open(InputFile *file, const ParquetFooter *footer, const ParquetField *field,
					const DataType *type)
{
	NestedColumn *column = palloc(sizeof(NestedColumn));

	column->reader = (ColumnReader){column_span, column_read, column_describe};
	column->origin = input_origin(file);
	column->affordable_rows = FIRST_BATCH_ROWS;
	column->shape = shape_match(file, footer, field, type);
	column->batch_context = context_create("Parquet nested values");
	column->variant_context = context_create("Parquet shredded variant");
	initStringInfo(&column->row);
	return &column->reader;
}

#include "format/parquet/nested_writer.h"

#include "base/file_limits.h"
#include "vector/nested.h"

/* Few, because a column can have many leaves and a rescale many open files. */
#define PENDING_ENTRIES 256

/* Entries on their way to a chunk. They borrow their bytes. */
typedef struct PendingEntries
{
	Layout layout;
	int count;
	Levels levels[PENDING_ENTRIES];
	union
	{
		int64 integers[PENDING_ENTRIES];
		int128 wides[PENDING_ENTRIES];
	};
} PendingEntries;

struct NestedWriter
{
	const OutputField *column;
	ChunkWriter *const *chunks;
	PendingEntries *pending; /* for each of the column's leaves */
};

static void
note_layouts(NestedWriter *writer, const OutputField *field)
{
	if (field->children.count == 0)
		writer->pending[field->first_leaf - writer->column->first_leaf].layout =
			field->type->layout;
	array_each(child, field->children)
		note_layouts(writer, child);
}

NestedWriter *
nested_writer_create(const OutputField *column)
{
	NestedWriter *writer = palloc0(sizeof(NestedWriter));

	writer->column = column;
	writer->pending = palloc0((column->end_leaf - column->first_leaf) * sizeof(PendingEntries));
	note_layouts(writer, column);
	return writer;
}

static void
flush_leaf(NestedWriter *writer, int leaf)
{
	PendingEntries *pending = &writer->pending[leaf - writer->column->first_leaf];

	CHECK_FOR_INTERRUPTS();
	chunk_writer_append_entries(writer->chunks[leaf],
								&(Vector){.layout = pending->layout, .cells = pending->wides},
								pending->levels, pending->count);
	pending->count = 0;
}

/* One entry for each leaf below the field. */
static void
add_entries(NestedWriter *writer, const OutputField *field, Levels levels, Value value)
{
	for (int leaf = field->first_leaf; leaf < field->end_leaf; leaf++)
	{
		PendingEntries *pending = &writer->pending[leaf - writer->column->first_leaf];

		pending->levels[pending->count] = levels;
		if (layout_width(pending->layout) == sizeof(int64))
			pending->integers[pending->count] = value.integer;
		else
			pending->wides[pending->count] = value.wide;
		if (++pending->count == PENDING_ENTRIES)
			flush_leaf(writer, leaf);
	}
}

static void
take_apart(NestedWriter *writer, const OutputField *field, Value value, uint32 repetition)
{
	const OutputField *group;
	Cursor items;
	int item_count = 0;

	/* An old file can hold a NULL in a member that has been made NOT NULL since. */
	if (value.is_null && field->repetition != PARQUET_OPTIONAL)
		ereport(ERROR, errcode(ERRCODE_NOT_NULL_VIOLATION),
				errmsg("null value in \"%s\" of Paimon column \"%s\" violates not-null constraint",
					   array_last(field->path), field->path.items[0]));
	if (value.is_null || field->children.count == 0 || value.bytes.size == 0)
	{
		add_entries(writer, field, (Levels){repetition, field->levels.definition - value.is_null},
					value.is_null ? NULL_VALUE : value);
		return;
	}
	group =
		field->children.items[0]->repetition == PARQUET_REPEATED ? field->children.items[0] : field;
	for (items = cursor_over(value.bytes, NULL); cursor_remaining(&items) > 0;
		 repetition = group->levels.repetition)
	{
		if (++item_count > MAX_ITEMS || value.bytes.size >= MAX_PIECE_SIZE - MEGABYTE)
			ereport(ERROR, errcode(ERRCODE_PROGRAM_LIMIT_EXCEEDED),
					errmsg("a value of Paimon column \"%s\" is too large to be read back",
						   field->path.items[0]),
					errdetail("A list or map holds at most %d items, and less than %zu MB.",
							  MAX_ITEMS, MAX_PIECE_SIZE / MEGABYTE));
		array_each(member, group->children)
			take_apart(writer, member, nested_next(&items, member->type->layout), repetition);
	}
}

void
nested_writer_append(NestedWriter *writer, ChunkWriter *const *chunks, const Vector *vector,
					 const Selection *selection)
{
	writer->chunks = chunks;
	for (int i = 0; i < selection->count; i++)
		take_apart(writer, writer->column, vector_value(vector, selection->rows[i]), 0);
	for (int leaf = writer->column->first_leaf; leaf < writer->column->end_leaf; leaf++)
		flush_leaf(writer, leaf);
}

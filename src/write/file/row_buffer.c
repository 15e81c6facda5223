#include "write/file/row_buffer.h"

#define TEXT_SIZE ((size_t) 256 * 1024)

struct RowBuffer
{
	Batch batch;
	Layout *layouts;
	VectorSpace **spaces;
	int row_count;
	uint8 *text; /* the strings */
	size_t text_size;
};

static void
load_column(Batch *batch, int column, Vector *out)
{
	const RowBuffer *buffer = container_of(batch, RowBuffer, batch);

	*out = space_vector(buffer->spaces[column], buffer->layouts[column], batch->row_count);
}

RowBuffer *
row_buffer_create(FieldArray columns)
{
	RowBuffer *buffer = palloc0(sizeof(RowBuffer));

	batch_init(&buffer->batch, columns.count, load_column);
	buffer->layouts = palloc(columns.count * sizeof(Layout));
	buffer->spaces = palloc(columns.count * sizeof(VectorSpace *));
	for (int i = 0; i < columns.count; i++)
	{
		buffer->layouts[i] = columns.items[i]->type.layout;
		buffer->spaces[i] = palloc(sizeof(VectorSpace));
	}
	buffer->text = palloc(TEXT_SIZE);
	return buffer;
}

/* A string that does not fit stays the caller's, who must take the batch at once. */
bool
row_buffer_add(RowBuffer *buffer, const Value *row)
{
	const Layout *layouts = buffer->layouts;
	VectorSpace *const *spaces = buffer->spaces;
	int number = buffer->row_count++;
	size_t used = buffer->text_size;

	for (int i = 0, count = buffer->batch.column_count; i < count; i++)
	{
		VectorSpace *space = spaces[i];

		space->nulls[number] = row[i].is_null;
		if (layout_width(layouts[i]) == sizeof(int64))
			space->integers[number] = row[i].integer;
		else if (row[i].is_null || layouts[i] == LAYOUT_WIDE)
			space->wides[number] = row[i].is_null ? 0 : row[i].wide;
		else
		{
			const uint8 *data = row[i].bytes.data;
			size_t size = row[i].bytes.size;

			if (used + size <= TEXT_SIZE)
				data = memcpy(buffer->text + used, data, size);
			used += size;
			((Bytes *) space->wides)[number] = bytes_of(data, size);
		}
	}
	buffer->text_size = used;
	return buffer->row_count == BATCH_ROWS || used > TEXT_SIZE;
}

Batch *
row_buffer_take(RowBuffer *buffer)
{
	batch_reset(&buffer->batch, buffer->row_count);
	buffer->row_count = 0;
	buffer->text_size = 0;
	return &buffer->batch;
}

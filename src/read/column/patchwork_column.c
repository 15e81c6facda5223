#include "read/column/patchwork_column.h"

#include "read/column/derived_column.h"

typedef struct PatchworkColumn
{
	ColumnReader reader;
	PatchArray patches;
	const char *name;
	const Origin *origin;
} PatchworkColumn;

/*
 * The first patch that has the position, cut short where one that precedes it in the list begins.
 */
static Patch
find_patch(ColumnReader *reader, int64 position)
{
	const PatchworkColumn *column = container_of(reader, PatchworkColumn, reader);
	int64 end = PG_INT64_MAX;

	array_each(patch, column->patches)
	{
		if (patch.first_position > position)
			end = Min(end, patch.first_position);
		else if (position - patch.first_position < patch.row_count)
		{
			patch.row_count =
				Min(end, patch.first_position + patch.row_count) - patch.first_position;
			return patch;
		}
	}
	fail_damaged(column->origin, "no vector file has column \"%s\" of its row " INT64_FORMAT,
				 column->name, position);
}

static int64
span_patch(ColumnReader *reader, int64 position)
{
	Patch patch = find_patch(reader, position);
	int64 row = position - patch.first_position;
	int64 span = patch.reader->span(patch.reader, row);

	return Min(span, patch.row_count - row);
}

static void
read_patch(ColumnReader *reader, int64 position, int count, const Selection *selection, Vector *out)
{
	Patch patch = find_patch(reader, position);

	patch.reader->read(patch.reader, position - patch.first_position, count, selection, out);
}

ColumnReader *
patchwork_column(PatchArray patches, const char *name, const Origin *origin)
{
	PatchworkColumn *column = palloc(sizeof(PatchworkColumn));

	*column =
		(PatchworkColumn){{span_patch, read_patch, describe_as_unknown}, patches, name, origin};
	return &column->reader;
}

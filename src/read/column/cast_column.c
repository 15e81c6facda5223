#include "read/column/cast_column.h"

#include "read/column/derived_column.h"
#include "table/value/cast.h"

/* CHAR(n) and BINARY(n) are padded to a length that the schema dictates. This bounds one batch. */
#define MAX_PADDED_BYTES (16 * 1024 * 1024)

typedef struct CastColumn
{
	ColumnReader reader;
	ColumnReader *stored;
	const DataType *from;
	const Table *table;
	const Field *field;
	const Cast *cast;
	MemoryContext context; /* of the last read's values */
	Faults faults;
	VectorSpace space;
} CastColumn;

static int64
span_cast(ColumnReader *reader, int64 position)
{
	const CastColumn *column = container_of(reader, CastColumn, reader);
	const DataType *type = &column->field->type;
	int64 span = column->stored->span(column->stored, position);

	if (type->kind != TYPE_CHAR && type->kind != TYPE_BINARY)
		return span;
	return Min(span, 1 + MAX_PADDED_BYTES / Max(type->precision, 1));
}

/* The value is not shown: a view may be hiding its row. */
static void
fail_to_cast(const Faults *faults)
{
	const CastColumn *column = container_of(unconstify(Faults *, faults), CastColumn, faults);

	ereport(ERROR, errcode(ERRCODE_INVALID_CHARACTER_VALUE_FOR_CAST),
			errmsg("cannot cast a value of column \"%s\" of Paimon table \"%s\" from %s to %s",
				   column->field->name, column->table->name, column->from->name,
				   column->field->type.name),
			errdetail("It was written before the column's type was changed."),
			errhint("A foreign table with an earlier \"snapshot_id\" shows it as it was."));
}

/* A value that cannot be cast is only marked, since its row may yet lose a merge. See Faults. */
static void
read_cast(ColumnReader *reader, int64 position, int count, const Selection *selection, Vector *out)
{
	CastColumn *column = container_of(reader, CastColumn, reader);
	Layout layout = column->field->type.layout;
	MemoryContext caller;
	Vector stored;
	bool has_faults = false;

	column->stored->read(column->stored, position, count, selection, &stored);
	MemoryContextReset(column->context);
	caller = MemoryContextSwitchTo(column->context);
	memset(column->space.wides, 0, count * layout_width(layout));
	for (int i = 0; i < selection->count; i++)
	{
		int row = selection->rows[i];
		Value value;
		bool failed = !cast_apply(column->cast, vector_value(&stored, row), &value);

		column->faults.rows[row] = failed;
		has_faults |= failed;
		space_store(&column->space, layout, row, failed || value.is_null ? NULL_VALUE : value);
	}
	MemoryContextSwitchTo(caller);
	*out = space_vector(&column->space, layout, count);
	out->faults = has_faults ? &column->faults : NULL;
}

ColumnReader *
cast_column(ColumnReader *stored, const DataType *from, const Table *table, const Field *field)
{
	const Cast *cast = cast_find(from, &field->type, table->catalog.writer_zone);
	CastColumn *column;

	if (cast == NULL)
		fail_unsupported("read", table->name, "the change of column \"%s\" from %s to %s",
						 field->name, from->name, field->type.name);
	if (cast_is_identity(cast))
		return stored;
	if (type_is_scalar(from) && type_widens_to(from, &field->type))
		return widening_column(stored, from, &field->type);

	column = palloc0(sizeof(CastColumn));

	/*
	 * A cast can change the order of values, and make new NULLs, so the file's statistics are void.
	 */
	column->reader = (ColumnReader){span_cast, read_cast, describe_as_unknown};
	column->stored = stored;
	column->from = from;
	column->table = table;
	column->field = field;
	column->cast = cast;
	column->faults.raise = fail_to_cast;
	column->context = context_create("Paimon cast values");
	return &column->reader;
}

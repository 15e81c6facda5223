/*
 * An item of the sorter is the address, most significant byte first. Then, for each field that is
 * set, come its position, a byte that says NULL, and the cell or the string.
 */
#include "action/edit/new_values.h"

#include "base/settings.h"

NewValues *
new_values_create(const TableSchema *schema)
{
	NewValues *edits = palloc(sizeof(NewValues));
	int count = schema->fields.count;

	*edits =
		(NewValues){schema,
					bitmap_create(),
					palloc0(count * sizeof(bool)),
					{NO_MORE_EDITS, palloc(count * sizeof(bool)), palloc(count * sizeof(Value))},
					sorter_create_within(maintenance_memory_limit() / 2)};
	initStringInfo(&edits->item);
	return edits;
}

void
new_values_add(NewValues *edits, const RowEdit *edit)
{
	StringInfo item = &edits->item;
	uint64 address = pg_hton64(edit->address);

	resetStringInfo(item);
	append_bytes(item, &address, sizeof(address));
	array_each(field, edits->schema->fields)
	{
		const Value *value = &edit->values[field->position];

		if (!edit->is_set[field->position])
			continue;
		edits->is_set[field->position] = true;
		append_varint(item, field->position);
		append_byte(item, value->is_null);
		if (value->is_null)
			continue;
		if (field->type.layout == LAYOUT_BYTES)
			append_sized(item, value->bytes);
		else
			append_bytes(item, value, layout_width(field->type.layout));
	}
	sorter_add(edits->sorter, bytes_of_buffer(item));
	bitmap_add(edits->addresses, edit->address);
}

void
new_values_begin_reading(NewValues *edits)
{
	sorter_sort(edits->sorter);
	new_values_advance(edits);
}

void
new_values_advance(NewValues *edits)
{
	FieldArray fields = edits->schema->fields;
	RowEdit *edit = &edits->current;
	Bytes item = sorter_next(edits->sorter);
	Cursor cursor = cursor_over(item, edits->schema->origin);
	uint64 address;

	edit->address = NO_MORE_EDITS;
	if (item.data == NULL)
		return;
	memcpy(&address, cursor_take(&cursor, sizeof(address)).data, sizeof(address));
	edit->address = (int64) pg_ntoh64(address);
	memset(edit->is_set, false, fields.count * sizeof(bool));
	while (cursor_remaining(&cursor) > 0)
	{
		const Field *field = fields.items[cursor_varint(&cursor)];
		Value *value = &edit->values[field->position];
		size_t width = layout_width(field->type.layout);

		edit->is_set[field->position] = true;
		*value = (Value){.is_null = cursor_byte(&cursor) != 0};
		if (value->is_null)
			continue;
		if (field->type.layout == LAYOUT_BYTES)
			value->bytes = cursor_sized(&cursor);
		else
			memcpy(value, cursor_take(&cursor, width).data, width);
	}
}

/*
 * A value of a nested type is a string of bytes, so that filters, merges and spools carry it as
 * they carry any other. The form never reaches a table's files.
 *
 * The string is a sequence of items, one for each member of the type: once through for ROW and
 * VARIANT, and any number of times for ARRAY and MAP. An item is a byte that is 1 for NULL and
 * otherwise 0, followed by the cell of its layout or, for LAYOUT_BYTES, by a size and the bytes.
 */
#ifndef PAIMON_VECTOR_NESTED_H
#define PAIMON_VECTOR_NESTED_H

#include "vector/value.h"

static inline void
nested_append(StringInfo out, Layout layout, const Value *item)
{
	append_byte(out, item->is_null);
	if (item->is_null)
		return;
	if (layout != LAYOUT_BYTES)
	{
		append_bytes(out, &item->wide, layout_width(layout));
		return;
	}
	append_le32(out, item->bytes.size);
	append_bytes(out, item->bytes.data, item->bytes.size);
}

/* Begins an item that is itself nested. Its items follow, then nested_close() with the result. */
static inline int
nested_open(StringInfo out)
{
	append_byte(out, false);
	append_le32(out, 0);
	return out->len;
}

static inline void
nested_close(StringInfo out, int start)
{
	uint32 size = out->len - start;

	memcpy(out->data + start - sizeof(size), &size, sizeof(size));
}

/* Takes the next item. Its bytes are borrowed. */
static inline Value
nested_next(Cursor *items, Layout layout)
{
	Value item = {0};

	if (cursor_byte(items) != 0)
		return NULL_VALUE;
	if (layout == LAYOUT_BYTES)
		item.bytes = cursor_take(items, cursor_le32(items));
	else
		memcpy(&item.wide, cursor_take(items, layout_width(layout)).data, layout_width(layout));
	return item;
}

#endif

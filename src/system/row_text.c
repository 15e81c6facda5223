#include "system/row_text.h"

#include "table/manifest/file_stats.h"
#include "table/manifest/paths.h"
#include "table/value/binary_row.h"
#include "table/value/cast.h"
#include "table/value/value_text.h"

/* Binary values are shown in hex. Java prints the address of the array, which is of no use. */
static void
append_value(StringInfo out, const TableView *view, Value value, const DataType *type,
			 TextStyle style)
{
	Bytes text = value.is_null ? bytes_of_string("null")
							   : value_text(&value, type, style, view->table->catalog.writer_zone);

	if (value.is_null || (bytes_are_text(text) && (style == TEXT_CAST || type_is_string(type) ||
												   type->layout != LAYOUT_BYTES)))
	{
		append_bytes(out, text.data, text.size);
		return;
	}
	appendStringInfoString(out, "\\x");
	for (size_t i = 0; i < text.size; i++)
		appendStringInfo(out, "%02x", text.data[i]);
}

static Bytes
list_text(const TableView *view, const Value *values, FieldArray fields, TextStyle style,
		  const char *brackets)
{
	StringInfo out = makeStringInfo();

	append_byte(out, brackets[0]);
	for (int i = 0; i < fields.count; i++)
	{
		appendStringInfoString(out, i > 0 ? ", " : "");
		append_value(out, view, values[i], &fields.items[i]->type, style);
	}
	append_byte(out, brackets[1]);
	return bytes_of_buffer(out);
}

Bytes
partition_row_text(const TableView *view, Bytes row, const Origin *origin)
{
	FieldArray keys = view->schema->partition_keys;

	return list_text(view, binary_row_values(row, keys, origin), keys, TEXT_CAST, "{}");
}

Bytes
partition_path_text(const TableView *view, const PartitionState *partition)
{
	FieldArray keys = view->schema->partition_keys;
	StringInfo out = makeStringInfo();

	for (int i = 0; i < keys.count; i++)
	{
		const DataType *type = &keys.items[i]->type;
		Value value = partition->values[i];

		appendStringInfo(out, "%s%s=", i > 0 ? "/" : "", keys.items[i]->name);
		if (value.is_null || (type_is_string(type) && text_is_blank(value.bytes)))
			appendStringInfoString(out, default_partition_name(view->schema));
		else
			append_value(out, view, value, type, TEXT_CAST);
	}
	return bytes_of_buffer(out);
}

Value
key_text(const TableView *view, Bytes key, const Origin *origin)
{
	FieldArray keys = view->schema->sort_keys;

	if (keys.count == 0)
		return NULL_VALUE;
	return (Value){
		.bytes = list_text(view, binary_row_values(key, keys, origin), keys, TEXT_INTERNAL, "[]")};
}

/*
 * Java's FilesTable casts the bounds of a retyped column, though they may then be bounds no longer.
 */
static ColumnStats
shown_stats(const TableView *view, const ManifestEntry *entry, const Field *field)
{
	const Field *stored = file_field(view->table, entry, field->id);
	ColumnStats stats = UNKNOWN_STATS;
	const Cast *cast;

	if (stored == NULL)
	{
		stats.null_count = entry->file.row_count;
		return stats;
	}
	stats = file_stored_stats(view->table, entry, stored);
	cast = cast_find(&stored->type, &field->type, view->table->catalog.writer_zone);
	if (cast == NULL || !cast_apply(cast, stats.min, &stats.min) ||
		!cast_apply(cast, stats.max, &stats.max))
		stats.min = stats.max = NULL_VALUE;
	return stats;
}

static int
by_name(const void *a, const void *b, void *unused)
{
	return strcmp((*(const Field *const *) a)->name, (*(const Field *const *) b)->name);
}

static Bytes
in_braces(const StringInfoData *text)
{
	return bytes_of_string(psprintf("{%s}", text->data));
}

StatsText
file_stats_text(const TableView *view, const ManifestEntry *entry)
{
	FieldArray fields = fields_copy(view->schema->fields);
	StringInfo counts = makeStringInfo();
	StringInfo min = makeStringInfo();
	StringInfo max = makeStringInfo();

	array_sort(fields, by_name, NULL);
	array_each(field, fields)
	{
		ColumnStats stats = shown_stats(view, entry, field);
		const char *label = psprintf("%s%s=", counts->len > 0 ? ", " : "", field->name);

		appendStringInfo(counts, "%s%s", label,
						 stats.null_count == UNKNOWN_COUNT ? "null"
														   : decimal_text(stats.null_count, 0));
		appendStringInfoString(min, label);
		append_value(min, view, stats.min, &field->type, TEXT_INTERNAL);
		appendStringInfoString(max, label);
		append_value(max, view, stats.max, &field->type, TEXT_INTERNAL);
	}
	return (StatsText){in_braces(counts), in_braces(min), in_braces(max)};
}

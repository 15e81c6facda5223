#include "table/file_stats.h"

#include "table/binary_row.h"

ColumnStats
row_stats_column(const RowStats *stats, int index, const DataType *type, const Origin *origin)
{
	ColumnStats column = UNKNOWN_STATS;

	if (index >= binary_row_field_count(stats->min, origin))
		return column;
	if (type_is_scalar(type))
	{
		column.min = binary_row_value(stats->min, index, type, origin);
		column.max = binary_row_value(stats->max, index, type, origin);
	}
	if (index < stats->null_counts.count)
		column.null_count = Max(stats->null_counts.items[index], UNKNOWN_COUNT);
	return column;
}

const Field *
file_field(Table *table, const ManifestEntry *entry, int field_id)
{
	const Field *field = schema_field_by_id(table_schema(table, entry->file.schema_id), field_id);
	StringArray written = entry->file.write_columns;

	return field != NULL && (written.items == NULL || string_array_find(written, field->name) >= 0)
			   ? field
			   : NULL;
}

ColumnStats
file_stored_stats(Table *table, const ManifestEntry *entry, const Field *stored)
{
	const DataFile *file = &entry->file;
	StringArray listed =
		file->value_stats_columns.items != NULL ? file->value_stats_columns : file->write_columns;
	int index = listed.items != NULL ? string_array_find(listed, stored->name) : stored->position;
	int count =
		listed.items != NULL ? listed.count : table_schema(table, file->schema_id)->fields.count;
	ColumnStats stats;

	/* With another number of fields, some option has left columns out and places mean nothing. */
	if (index < 0 ||
		count != binary_row_field_count(file->value_stats.min, entry->provenance.origin))
		return UNKNOWN_STATS;
	stats = row_stats_column(&file->value_stats, index, &stored->type, entry->provenance.origin);
	stats.all_null = stats.null_count == file->row_count;
	return stats;
}

ColumnStats
file_value_stats(Table *table, const ManifestEntry *entry, const Field *field)
{
	const Field *stored = file_field(table, entry, field->id);

	if (stored == NULL)
		return stats_of_constant(NULL_VALUE);
	if (!type_widens_to(&stored->type, &field->type))
		return UNKNOWN_STATS;
	return stats_widen(file_stored_stats(table, entry, stored), &stored->type, &field->type);
}

ColumnStats
file_key_stats(const TableSchema *schema, const ManifestEntry *entry, int key)
{
	return row_stats_column(&entry->file.key_stats, key, &schema->sort_keys.items[key]->type,
							entry->provenance.origin);
}

#include "table/manifest/file_stats.h"

#include "base/clock.h"
#include "table/value/binary_row.h"

#define DAYS_AT_1900 (-25567)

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

/* Moves a timestamp's bound out by a day, and drops any that is before 1900 or absurdly late. */
static Value
loosen_time_bound(Value bound, const DataType *type, int direction)
{
	int128 day = type->kind == TYPE_DATE ? 1 : MILLIS_PER_DAY * power_of_ten(type->scale - 3);
	int128 days = bound.is_null ? 0 : value_number(type->layout, &bound) / day;

	if (bound.is_null || days <= DAYS_AT_1900 || days > PG_INT32_MAX / 32)
		return NULL_VALUE;
	if (type->kind == TYPE_DATE)
		return bound;
	return value_of_number(type->layout, value_number(type->layout, &bound) + direction * day);
}

/*
 * Java copies an ORC file's bounds from its footer (OrcSimpleStatsExtractor), where they can
 * disagree with the values. A CHAR is padded. A NaN hides the rows after it. A date or a timestamp
 * has been through the JVM's zone and the Julian calendar in another way than the values have.
 */
static ColumnStats
trusted_stats(const ManifestEntry *entry, ColumnStats stats, const DataType *type)
{
	if ((type->kind == TYPE_CHAR || type->layout == LAYOUT_REAL) &&
		string_ends_with(entry->file.name, ".orc"))
		stats.min = stats.max = NULL_VALUE;
	else if ((type_is_timestamp(type) || type->kind == TYPE_DATE) &&
			 string_ends_with(entry->file.name, ".orc"))
	{
		stats.min = loosen_time_bound(stats.min, type, -1);
		stats.max = loosen_time_bound(stats.max, type, 1);
		stats.is_loose = type_is_timestamp(type);
	}
	return stats;
}

ColumnStats
file_stored_stats(Table *table, const ManifestEntry *entry, const Field *stored)
{
	const DataFile *file = &entry->file;
	StringArray listed =
		file->value_stats_columns.items != NULL ? file->value_stats_columns : file->write_columns;
	FieldArray all = listed.items != NULL ? (FieldArray){0} : file_unlisted_fields(table, entry);
	int count = listed.items != NULL ? listed.count : all.count;
	int index = listed.items != NULL ? string_array_find(listed, stored->name)
				: stored->position < count && all.items[stored->position] == stored
					? stored->position
					: fields_find(all, stored->id);
	ColumnStats stats;

	/*
	 * If the statistics have another number of fields, some option has left columns out, and we
	 * cannot tell which is which.
	 */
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
	return stats_widen(trusted_stats(entry, file_stored_stats(table, entry, stored), &stored->type),
					   &stored->type, &field->type);
}

ColumnStats
file_key_stats(const TableSchema *schema, const ManifestEntry *entry, int key)
{
	const DataType *type = &schema->sort_keys.items[key]->type;

	return trusted_stats(
		entry, row_stats_column(&entry->file.key_stats, key, type, entry->provenance.origin), type);
}

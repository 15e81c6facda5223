#include "commit/key_range.h"

#include "table/value/binary_row.h"

static bool
key_precedes(const TableSchema *schema, Bytes a, Bytes b, const Origin *origin)
{
	FieldArray keys = schema->sort_keys;

	return values_compare(keys, binary_row_values(a, keys, origin),
						  binary_row_values(b, keys, origin)) < 0;
}

void
key_range_extend(KeyRange *range, const TableSchema *schema, const ManifestEntry *entry)
{
	const Origin *origin = entry->provenance.origin;

	if (range->min.data == NULL || key_precedes(schema, entry->file.min_key, range->min, origin))
		range->min = entry->file.min_key;
	if (range->max.data == NULL || key_precedes(schema, range->max, entry->file.max_key, origin))
		range->max = entry->file.max_key;
}

bool
key_range_overlaps(KeyRange range, const TableSchema *schema, const ManifestEntry *entry)
{
	return !key_precedes(schema, entry->file.max_key, range.min, entry->provenance.origin) &&
		   !key_precedes(schema, range.max, entry->file.min_key, entry->provenance.origin);
}

#include "table/manifest/partition_bounds.h"

#include "table/value/binary_row.h"
#include "vector/stats_builder.h"

struct PartitionBounds
{
	FieldArray keys;
	Tally *tallies;
	Value *min;
	Value *max;
};

PartitionBounds *
partition_bounds_create(const TableSchema *schema)
{
	FieldArray keys = schema->partition_keys;
	PartitionBounds *bounds = palloc(sizeof(PartitionBounds));

	*bounds =
		(PartitionBounds){keys, palloc(keys.count * sizeof(Tally)),
						  palloc(keys.count * sizeof(Value)), palloc(keys.count * sizeof(Value))};
	for (int i = 0; i < keys.count; i++)
		tally_init(&bounds->tallies[i], keys.items[i]->type.layout);
	return bounds;
}

void
partition_bounds_add(PartitionBounds *bounds, const ManifestEntry *entry)
{
	for (int i = 0; i < bounds->keys.count; i++)
	{
		Value value = binary_row_value(entry->partition, i, &bounds->keys.items[i]->type,
									   entry->provenance.origin);

		tally_add_value(&bounds->tallies[i], &value);
	}
}

RowStats
partition_bounds_take(PartitionBounds *bounds)
{
	RowStats stats = {.null_counts = EMPTY_ARRAY};

	for (int i = 0; i < bounds->keys.count; i++)
	{
		Tally *tally = &bounds->tallies[i];

		bounds->min[i] = tally->min;
		bounds->max[i] = tally->max;
		array_push(stats.null_counts, tally->null_count);
		tally_reset(tally);
	}
	stats.min = binary_row_create(bounds->keys, bounds->min);
	stats.max = binary_row_create(bounds->keys, bounds->max);
	return stats;
}

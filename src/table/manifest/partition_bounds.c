#include "table/manifest/partition_bounds.h"

#include "table/value/binary_row.h"
#include "vector/stats_builder.h"

struct PartitionBounds
{
	FieldArray keys;
	StatsBuilder *stats_builders;
	Value *min;
	Value *max;
};

PartitionBounds *
partition_bounds_create(const TableSchema *schema)
{
	FieldArray keys = schema->partition_keys;
	PartitionBounds *bounds = palloc(sizeof(PartitionBounds));

	*bounds =
		(PartitionBounds){keys, palloc(keys.count * sizeof(StatsBuilder)),
						  palloc(keys.count * sizeof(Value)), palloc(keys.count * sizeof(Value))};
	for (int i = 0; i < keys.count; i++)
		stats_builder_init(&bounds->stats_builders[i], keys.items[i]->type.layout);
	return bounds;
}

void
partition_bounds_add(PartitionBounds *bounds, const ManifestEntry *entry)
{
	for (int i = 0; i < bounds->keys.count; i++)
	{
		Value value = binary_row_value(entry->partition, i, &bounds->keys.items[i]->type,
									   entry->provenance.origin);

		stats_builder_add_value(&bounds->stats_builders[i], &value);
	}
}

RowStats
partition_bounds_take(PartitionBounds *bounds)
{
	RowStats stats = {.null_counts = EMPTY_ARRAY};

	for (int i = 0; i < bounds->keys.count; i++)
	{
		StatsBuilder *builder = &bounds->stats_builders[i];

		bounds->min[i] = builder->min;
		bounds->max[i] = builder->max;
		array_push(stats.null_counts, builder->null_count);
		stats_builder_reset(builder);
	}
	stats.min = binary_row_create(bounds->keys, bounds->min);
	stats.max = binary_row_create(bounds->keys, bounds->max);
	return stats;
}

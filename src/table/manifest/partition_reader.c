/*
 * Finds a snapshot's live files. Partitions are pruned by the bounds of a manifest, then by those
 * of a cached block, and then entry by entry. The ADD entries that remain are collected, and at the
 * end those that a DELETE cancels are taken out.
 */
#include "table/manifest/partition.h"

#include "table/manifest/file_stats.h"
#include "table/manifest/manifest_cache.h"
#include "table/manifest/manifest_reader.h"
#include "table/value/binary_row.h"

typedef struct Collector
{
	const TableSchema *schema;
	PartitionQuery *query;
	ColumnStats *stats; /* by query column */
	PartitionSet set;
	Map *deleted; /* by identity */
	bool has_deletions;
	StringInfo identity;
	Value *values;
} Collector;

static ColumnStats *
unknown_stats(int count)
{
	ColumnStats *stats = palloc(count * sizeof(ColumnStats));

	for (int i = 0; i < count; i++)
		stats[i] = UNKNOWN_STATS;
	return stats;
}

static bool
values_may_match(const TableSchema *schema, const PartitionQuery *query, const Value *values,
				 ColumnStats *stats)
{
	if (query->filter == NULL)
		return true;
	for (int key = 0; key < schema->partition_keys.count; key++)
	{
		int column = fields_find(query->columns, schema->partition_keys.items[key]->id);

		if (column >= 0)
			stats[column] = stats_of_constant(values[key]);
	}
	return filter_may_match(query->filter, stats);
}

bool
partition_may_match(const TableSchema *schema, const PartitionQuery *query, const Value *values)
{
	ColumnStats *stats = unknown_stats(query->columns.count);
	bool may_match = values_may_match(schema, query, values, stats);

	pfree(stats);
	return may_match;
}

static bool
bounds_may_match(const Collector *collector, const RowStats *bounds, const Origin *source)
{
	FieldArray keys = collector->schema->partition_keys;

	if (collector->query->filter == NULL)
		return true;
	for (int key = 0; key < keys.count; key++)
	{
		int column = fields_find(collector->query->columns, keys.items[key]->id);

		if (column >= 0)
			collector->stats[column] =
				row_stats_column(bounds, key, &keys.items[key]->type, source);
	}
	return filter_may_match(collector->query->filter, collector->stats);
}

/* Returns NULL if the query does not want the partition. */
static PartitionState *
wanted_partition(Collector *collector, Bytes row, const Origin *source)
{
	FieldArray keys = collector->schema->partition_keys;

	if (collector->query->filter != NULL)
	{
		for (int key = 0; key < keys.count; key++)
			collector->values[key] = binary_row_value(row, key, &keys.items[key]->type, source);
		if (!values_may_match(collector->schema, collector->query, collector->values,
							  collector->stats))
			return NULL;
	}
	return partitions_provide(&collector->set, collector->schema, row, source);
}

/* The reader is NULL for an entry of the cache, which needs no copy. */
static void
collect_entry(Collector *collector, const ManifestEntry *entry, ManifestReader *reader)
{
	PartitionState *partition =
		wanted_partition(collector, entry->partition, entry->provenance.origin);

	if (partition == NULL)
	{
		collector->query->files_skipped += entry->kind == ENTRY_ADD ? 1 : -1;
		return;
	}
	partition->last_update = Max(partition->last_update, entry->file.creation_time);
	if (entry->kind == ENTRY_ADD)
		array_push(partition->files, reader != NULL ? manifest_keep(reader) : entry);
	else
	{
		map_put(collector->deleted, bytes_copy(entry_identity(entry, collector->identity)),
				partition);
		collector->has_deletions = true;
	}
}

static void
collect_block(Collector *collector, const EntryBlock *block, const Origin *source)
{
	if (bounds_may_match(collector, &block->partition_stats, source))
		array_each(entry, block->entries)
			collect_entry(collector, entry, NULL);
	else
		collector->query->files_skipped += block->file_balance;
}

static void
collect_manifest(Collector *collector, const Table *table, const ManifestMeta *manifest)
{
	ManifestReader *reader;
	EntryBlockArray cached;

	CHECK_FOR_INTERRUPTS();
	if (manifest_cache_fetch(table, collector->schema, manifest, &cached))
	{
		array_each(block, cached)
			collect_block(collector, block, manifest->provenance.origin);
		return;
	}
	reader = manifest_open(table, manifest);
	for (const ManifestEntry *entry; (entry = manifest_next(reader)) != NULL;)
		collect_entry(collector, entry, reader);
}

static void
collect_manifests(Collector *collector, const Table *table, ManifestMetaArray manifests)
{
	PartitionQuery *query = collector->query;
	ManifestMetaArray wanted = {0};
	int prefetched = 0;

	array_each(manifest, manifests)
	{
		if (bounds_may_match(collector, &manifest->partition_stats, manifest->provenance.origin))
			array_push(wanted, manifest);
		else
			query->files_skipped += manifest->added_count - manifest->deleted_count;
	}
	query->manifests_read += wanted.count;
	query->manifests_skipped += manifests.count - wanted.count;
	for (int i = 0; i < wanted.count; i++)
	{
		while (prefetched < Min(wanted.count, i + MANIFESTS_IN_FLIGHT))
			manifest_cache_prefetch(table, wanted.items[prefetched++]);
		collect_manifest(collector, table, wanted.items[i]);
	}
}

/* A DELETE anywhere cancels an ADD, even a later one (Java's AbstractFileStoreScan). */
static void
remove_deleted_files(const Collector *collector, PartitionState *partition)
{
	int kept = 0;

	CHECK_FOR_INTERRUPTS();
	array_each(entry, partition->files)
		if (map_get(collector->deleted, entry_identity(entry, collector->identity)) == NULL)
			partition->files.items[kept++] = entry;
	partition->files.count = kept;
}

/*
 * CREATE OR REPLACE can give the partition columns other types, and then the partitions in older
 * manifests cannot be decoded. This leaves out the first manifests if they are from before such a
 * change, and together hold no live file.
 */
static ManifestMetaArray
manifests_since_retyping(Table *table, const TableSchema *schema, ManifestMetaArray manifests)
{
	int128 live_files = 0;
	int first = 0;

	for (int i = 0; i < manifests.count && schema->partition_keys.count > 0; i++)
	{
		const ManifestMeta *manifest = manifests.items[i];

		live_files += (int128) manifest->added_count - manifest->deleted_count;
		if (live_files == 0 && manifest->schema_id < schema->id &&
			!fields_have_same_types(table_schema(table, manifest->schema_id)->partition_keys,
									schema->partition_keys))
			first = i + 1;
	}
	return first == 0 ? manifests
					  : (ManifestMetaArray){manifests.items + first, manifests.count - first};
}

PartitionSet
partitions_read(Table *table, const TableSchema *schema, const TableSnapshot *snapshot,
				PartitionQuery *query)
{
	Collector collector = {.schema = schema,
						   .query = query,
						   .stats = unknown_stats(query->columns.count),
						   .set.by_row = map_create(),
						   .deleted = map_create(),
						   .identity = makeStringInfo(),
						   .values = palloc(schema->partition_keys.count * sizeof(Value))};
	IndexEntryArray indexes;

	manifest_cache_prefetch_index(table, snapshot);
	collect_manifests(
		&collector, table,
		manifests_since_retyping(table, schema, manifest_cache_list(table, snapshot)));
	indexes = manifest_cache_index(table, snapshot);
	if (collector.has_deletions)
		array_each(partition, collector.set.all)
			remove_deleted_files(&collector, partition);

	array_each(index, indexes)
	{
		PartitionState *partition =
			wanted_partition(&collector, index->partition, index->provenance.origin);

		if (partition != NULL)
			array_push(partition->indexes, index);
	}
	return collector.set;
}

PartitionQuery
partition_query_for(const TableSchema *schema, PartitionArray partitions)
{
	Filter *filter = filter_junction(FILTER_AND);

	for (int key = 0; key < schema->partition_keys.count; key++)
	{
		ValueSet *values = value_set_create(schema->partition_keys.items[key]->type.layout);

		/* A list of values cannot match NULL, and does not tell reals apart as their bytes do. */
		bool describable = values->layout != LAYOUT_REAL;

		array_each(partition, partitions)
		{
			if (partition->values[key].is_null)
				describable = false;
			else
				value_set_add(values, &partition->values[key]);
		}
		if (describable)
			filter_add(filter, filter_membership(key, values, false));
	}
	return (PartitionQuery){.filter = filter, .columns = schema->partition_keys};
}

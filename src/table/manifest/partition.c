#include "table/manifest/partition.h"

#include "table/manifest/file_stats.h"
#include "table/manifest/lineage.h"
#include "table/manifest/manifest_cache.h"
#include "table/manifest/manifest_reader.h"
#include "table/schema/options.h"
#include "table/value/binary_row.h"
#include "table/value/value_text.h"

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

PartitionState *
partition_create(const TableSchema *schema, Bytes row, const Origin *source)
{
	PartitionState *partition = palloc0(sizeof(PartitionState));

	partition->row = bytes_copy(row);
	partition->values = binary_row_values(partition->row, schema->partition_keys, source);
	partition->last_update = NULL_INTEGER;
	return partition;
}

PartitionState *
partitions_provide(PartitionSet *set, const TableSchema *schema, Bytes row, const Origin *source)
{
	PartitionState *partition = map_get(set->by_row, row);

	if (partition == NULL)
	{
		partition = partition_create(schema, row, source);
		map_put(set->by_row, partition->row, partition);
		array_push(set->all, partition);
	}
	return partition;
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

/* The entry lasts if it comes from the cache. Otherwise the reader makes a copy that does. */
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

/* As in Java, a DELETE anywhere cancels an ADD, even a later one. */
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

static int
compare_partitions(const void *a, const void *b, void *argument)
{
	const TableSchema *schema = argument;
	const PartitionState *left = *(PartitionState *const *) a;
	const PartitionState *right = *(PartitionState *const *) b;

	return values_compare(schema->partition_keys, left->values, right->values);
}

PartitionArray
partitions_with_files(const TableSchema *schema, PartitionSet set)
{
	PartitionArray partitions = {0};

	array_each(partition, set.all)
		if (partition->files.count > 0)
			array_push(partitions, partition);
	array_sort(partitions, compare_partitions, unconstify(TableSchema *, schema));
	return partitions;
}

int
partition_bucket_count(const PartitionState *partition)
{
	int count = NO_BUCKET_COUNT;

	array_each(entry, partition->files)
	{
		if (entry->bucket < 0 || entry->total_buckets <= 0)
			continue;
		if (count != NO_BUCKET_COUNT && count != entry->total_buckets)
			return MIXED_BUCKET_COUNTS;
		count = (int) entry->total_buckets;
	}
	return count;
}

bool
awaits_changelog(const TableSchema *schema, const PartitionState *partition)
{
	int64 done_level = option_is(schema, OPTION_CHANGELOG_PRODUCER, "lookup") ? 1
					   : option_is(schema, OPTION_CHANGELOG_PRODUCER, "full-compaction")
						   ? top_level(schema)
						   : 0;

	array_each(entry, partition->files)
		if (entry->bucket >= 0 && entry->file.level < done_level)
			return true;
	return false;
}

int64
partition_record_count(const PartitionState *partition)
{
	int64 count = 0;

	array_each(entry, partition->files)
		count += entry->file.row_count;
	return count;
}

PartitionSize
partition_size(const PartitionState *partition)
{
	Map *by_bucket = map_create();
	PartitionSize size = {0};

	array_each(entry, partition->files)
	{
		Bytes bucket = bytes_of(&entry->bucket, sizeof(entry->bucket));
		int64 *bytes = map_get(by_bucket, bucket);

		if (bytes == NULL)
			map_put(by_bucket, bucket, bytes = palloc0(sizeof(int64)));
		*bytes += entry->file.size;
		size.bytes += entry->file.size;
		if (entry->bucket != POSTPONED_BUCKET)
			size.largest_bucket_bytes = Max(size.largest_bucket_bytes, *bytes);
	}
	return size;
}

/* In quotes, if it could be taken for NULL, for another value, or for more than one. */
static void
append_described(StringInfo text, Bytes value)
{
	const char *plain = pnstrdup((const char *) value.data, value.size);

	if (plain[0] != '\0' && strpbrk(plain, ",=()'") == NULL && strcmp(plain, "NULL") != 0 &&
		strcmp(plain, string_trim(plain)) == 0)
	{
		appendStringInfoString(text, plain);
		return;
	}
	appendStringInfoChar(text, '\'');
	for (; *plain != '\0'; plain++)
	{
		if (*plain == '\'')
			appendStringInfoChar(text, '\'');
		appendStringInfoChar(text, *plain);
	}
	appendStringInfoChar(text, '\'');
}

const char *
partition_describe(const TableSchema *schema, const PartitionState *partition)
{
	StringInfo text = makeStringInfo();

	if (schema->partition_keys.count == 0)
		return "the only partition";
	for (int i = 0; i < schema->partition_keys.count; i++)
	{
		const Field *key = schema->partition_keys.items[i];
		Bytes value;

		appendStringInfo(text, "%s%s=", i == 0 ? "partition (" : ", ", key->name);
		if (partition->values[i].is_null)
		{
			appendStringInfoString(text, "NULL");
			continue;
		}
		value = value_text(&partition->values[i], &key->type, TEXT_CAST, NULL);
		append_described(text, bytes_are_text(value) ? value : bytes_of_string("?"));
	}
	appendStringInfoChar(text, ')');
	return text->data;
}

void
partition_serialize(const PartitionState *partition, StringInfo out)
{
	append_sized(out, partition->row);
	append_zigzag(out, partition->files.count);
	array_each(entry, partition->files)
		avro_encode(&manifest_entry_record, entry, out);
	append_zigzag(out, partition->indexes.count);
	array_each(index, partition->indexes)
		avro_encode(&index_entry_record, index, out);
}

PartitionState *
partition_deserialize(const TableSchema *schema, Cursor *cursor)
{
	PartitionState *partition = partition_create(schema, cursor_sized(cursor), cursor->origin);

	for (int64 left = cursor_zigzag(cursor); left > 0; left--)
		array_push(partition->files, entry_decode(cursor));
	for (int64 left = cursor_zigzag(cursor); left > 0; left--)
		array_push(partition->indexes, index_entry_decode(cursor));
	return partition;
}

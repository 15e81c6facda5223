#include "read/plan/prune.h"

#include "base/settings.h"
#include "read/plan/column_group.h"
#include "read/plan/hash_pruning.h"
#include "table/manifest/file_stats.h"
#include "table/manifest/lineage.h"
#include "table/value/binary_row.h"
#include "table/value/bucket.h"

/* Java's BucketSelector has the same limit. */
#define MAX_KEY_COMBINATIONS 1000

struct Pruner
{
	const ScanSpec *spec;
	const TableSchema *schema;
	IntegerArray filtered_columns;
	ColumnStats *stats; /* by column */
	bool knows_hashes;
	IntegerArray hashes; /* of every bucket key that can pass */
};

/* If the filter allows few values for each column of the bucket key, hashes every combination. */
static void
find_key_hashes(Pruner *pruner, BucketFunction *function)
{
	FieldArray keys = function->keys;
	const ValueSet **choices = palloc(keys.count * sizeof(ValueSet *));
	Value *values = palloc(keys.count * sizeof(Value));
	int64 combinations = 1;

	for (int key = 0; key < keys.count; key++)
	{
		int column = fields_find(pruner->spec->columns, keys.items[key]->id);

		choices[key] = column >= 0 ? filter_possible_values(pruner->spec->filter, column,
															keys.items[key]->type.layout)
								   : NULL;
		if (choices[key] == NULL)
			return;
		combinations *= choices[key]->values.count;
		if (combinations > MAX_KEY_COMBINATIONS)
			return;
	}
	for (int64 combination = 0; combination < combinations; combination++)
	{
		int64 rest = combination;

		for (int key = 0; key < keys.count; key++)
		{
			values[key] = choices[key]->values.items[rest % choices[key]->values.count];
			rest /= choices[key]->values.count;
		}
		array_push(pruner->hashes, pruner->schema->bucket_mode == BUCKETS_DYNAMIC
									   ? key_hash(function, values)
									   : bucket_hash(function, values));
	}
	pruner->knows_hashes = true;
}

Pruner *
pruner_create(const ScanSpec *spec)
{
	Pruner *pruner = palloc0(sizeof(Pruner));
	BucketMode mode = spec->view->schema->bucket_mode;

	pruner->spec = spec;
	pruner->schema = spec->view->schema;
	pruner->stats = palloc(spec->columns.count * sizeof(ColumnStats));
	pruner->filtered_columns = filter_columns(spec->filter);
	if (settings.bucket_pruning && pruner->filtered_columns.count > 0 && mode != BUCKETS_UNAWARE)
	{
		BucketFunction *function = bucket_function_find(pruner->schema);

		if (function != NULL)
			find_key_hashes(pruner, function);
	}
	return pruner;
}

/* A bucket key of an append table can be retyped, and its old files were hashed as the old type. */
static bool
hashed_with_current_types(const Pruner *pruner, const ManifestEntry *entry)
{
	const TableSchema *old;

	if (entry->file.schema_id == pruner->schema->id || schema_has_primary_key(pruner->schema))
		return true;
	old = table_schema(pruner->spec->view->table, entry->file.schema_id);
	array_each(column, pruner->filtered_columns)
	{
		const Field *field = pruner->spec->columns.items[column];
		const Field *stored = schema_field_by_id(old, field->id);

		if (stored == NULL || strcmp(stored->type.name, field->type.name) != 0)
			return false;
	}
	return true;
}

bool
bucket_may_match(const Pruner *pruner, const ManifestEntry *entry)
{
	if (!pruner->knows_hashes || entry->total_buckets <= 0 ||
		pruner->schema->bucket_mode == BUCKETS_DYNAMIC)
		return true;
	array_each(hash, pruner->hashes)
		if (bucket_of_hash(hash, (int) entry->total_buckets) == entry->bucket)
			return true;
	return !hashed_with_current_types(pruner, entry);
}

void
prune_dynamic_buckets(const Pruner *pruner, const PartitionState *partition, SegmentArray *segments)
{
	if (pruner->knows_hashes && pruner->schema->bucket_mode == BUCKETS_DYNAMIC)
		prune_by_hash_index(pruner->spec, partition, pruner->hashes, segments);
}

/* With Data Evolution a row's address is its row id, and a file's ids are consecutive. */
static ColumnStats
range_stats(int64 first, int64 count)
{
	return first < 0 ? UNKNOWN_STATS
					 : (ColumnStats){.min.integer = first, .max.integer = first + count - 1};
}

static ColumnStats
key_column_stats(const Pruner *pruner, const ManifestEntry *entry, const Field *field)
{
	int key = fields_find(pruner->schema->sort_keys, field->id);
	int partition_key = fields_find(pruner->schema->partition_keys, field->id);

	if (partition_key >= 0 && settings.partition_pruning)
		return stats_of_constant(binary_row_value(entry->partition, partition_key, &field->type,
												  entry->provenance.origin));
	return key >= 0 ? file_key_stats(pruner->schema, entry, key) : UNKNOWN_STATS;
}

ColumnStats
segment_stats(const Pruner *pruner, const Segment *segment, const Field *field)
{
	const DataFile *anchor = &segment->anchor->file;
	Table *table = pruner->spec->view->table;
	const ManifestEntry *entry;

	if (field == &row_address_field || field == &row_id_field)
		return pruner->schema->data_evolution ? range_stats(anchor->first_row_id, anchor->row_count)
											  : UNKNOWN_STATS;
	if (field->position < 0 || field->type.kind == TYPE_BLOB || type_is_nested(&field->type))
		return UNKNOWN_STATS;
	if (fields_find(pruner->schema->partition_keys, field->id) >= 0 ||
		fields_find(pruner->schema->sort_keys, field->id) >= 0)
		return key_column_stats(pruner, segment->anchor, field);
	require_file_in_lineage(table, segment->anchor, pruner->schema, field);
	entry = segment_file_holding(table, segment, field);

	/*
	 * Java gathers an adopted file's statistics by name, even if its columns are read by position.
	 */
	if (entry != NULL && file_positional_levels(pruner->schema, entry) > 0)
		return UNKNOWN_STATS;
	return entry != NULL ? file_value_stats(table, entry, field) : stats_of_constant(NULL_VALUE);
}

bool
keys_may_match(Pruner *pruner, const ManifestEntry *entry)
{
	if (!settings.file_pruning)
		return true;
	array_each(column, pruner->filtered_columns)
		pruner->stats[column] =
			key_column_stats(pruner, entry, pruner->spec->columns.items[column]);
	return filter_may_match(pruner->spec->filter, pruner->stats);
}

static const ColumnStats *
filtered_stats(Pruner *pruner, const Segment *segment)
{
	array_each(column, pruner->filtered_columns)
		pruner->stats[column] = segment_stats(pruner, segment, pruner->spec->columns.items[column]);
	return pruner->stats;
}

bool
segment_may_match(Pruner *pruner, const Segment *segment)
{
	return !settings.file_pruning ||
		   filter_may_match(pruner->spec->filter, filtered_stats(pruner, segment));
}

bool
segment_must_match(Pruner *pruner, const Segment *segment)
{
	return filter_must_match(pruner->spec->filter, filtered_stats(pruner, segment));
}

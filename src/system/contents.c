#include "system/contents.h"

#include "system/row_text.h"
#include "table/manifest/manifest_reader.h"
#include "vector/nested.h"

/* The live files of a partition or a bucket. */
typedef struct FileTotals
{
	const ManifestEntry *last; /* any of the files, for its partition and bucket */
	int64 records;
	int64 bytes;
	int64 files;
	int64 last_update;
	int64 total_buckets;
} FileTotals;

static void
add_to_totals(FileTotals *totals, const ManifestEntry *entry)
{
	totals->last = entry;
	totals->total_buckets = entry->total_buckets;
	totals->records += entry->file.row_count;
	totals->bytes += entry->file.size;
	totals->files++;
	totals->last_update = Max(totals->last_update, entry->file.creation_time);
}

static void
describe_totals(const FileTotals *totals, ListingRow *row)
{
	row_add_integer(row, totals->records);
	row_add_integer(row, totals->bytes);
	row_add_integer(row, totals->files);
	row_add_integer(row, totals->last_update);
}

static PartitionArray
live_partitions(const TableView *view)
{
	PartitionQuery everything = {0};

	return partitions_with_files(view->schema, view_partitions(view, &everything));
}

static const ListingColumn file_columns[] = {
	{"partition", "STRING"},
	{"bucket", "INT NOT NULL"},
	{"file_path", "STRING NOT NULL"},
	{"file_format", "STRING NOT NULL"},
	{"schema_id", "BIGINT NOT NULL"},
	{"level", "INT NOT NULL"},
	{"record_count", "BIGINT NOT NULL"},
	{"file_size_in_bytes", "BIGINT NOT NULL"},
	{"min_key", "STRING"},
	{"max_key", "STRING"},
	{"null_value_counts", "STRING NOT NULL"},
	{"min_value_stats", "STRING NOT NULL"},
	{"max_value_stats", "STRING NOT NULL"},
	{"min_sequence_number", "BIGINT"},
	{"max_sequence_number", "BIGINT"},
	{"creation_time", "TIMESTAMP(3)"},
	{"deleteRowCount", "BIGINT"},
	{"file_source", "STRING"},
	{"first_row_id", "BIGINT"},
	{"write_cols", "{\"type\": \"ARRAY\", \"element\": \"STRING\"}"},
	{NULL, NULL},
};

static ItemArray
list_files(const TableView *view)
{
	PartitionArray partitions = live_partitions(view);
	ItemArray items = {0};

	array_each(partition, partitions)
		array_each(entry, partition->files)
			if (entry->bucket != POSTPONED_BUCKET)
				array_push(items, entry);
	return items;
}

static Value
array_of_strings(StringArray strings)
{
	StringInfo items = makeStringInfo();

	array_each(string, strings)
		nested_append(items, LAYOUT_BYTES, &(Value){.bytes = bytes_of_string(string)});
	return strings.items != NULL ? (Value){.bytes = bytes_of_buffer(items)} : NULL_VALUE;
}

static void
describe_file(const TableView *view, const void *item, ListingRow *row)
{
	const ManifestEntry *entry = item;
	const DataFile *file = &entry->file;
	const Origin *origin = entry->provenance.origin;
	const char *dot = strrchr(file->name, '.');
	StatsText stats = file_stats_text(view, entry);

	row_add_bytes(row, partition_row_text(view, entry->partition, origin));
	row_add_integer(row, entry->bucket);
	row_add_string(row, file->external_path != NULL
							? file->external_path
							: data_file_origin(view->table, view->schema, entry)->path);
	row_add_string(row, dot != NULL ? dot + 1 : "");
	row_add_integer(row, file->schema_id);
	row_add_integer(row, file->level);
	row_add_integer(row, file->row_count);
	row_add_integer(row, file->size);
	array_push(*row, key_text(view, file->min_key, origin));
	array_push(*row, key_text(view, file->max_key, origin));
	row_add_bytes(row, stats.null_counts);
	row_add_bytes(row, stats.min);
	row_add_bytes(row, stats.max);
	row_add_integer(row, file->min_sequence);
	row_add_integer(row, file->max_sequence);
	row_add_integer(row, file->creation_time);
	row_add_integer(row, file->retraction_count);
	row_add_string(row, file->source == SOURCE_APPEND	 ? "APPEND"
						: file->source == SOURCE_COMPACT ? "COMPACT"
														 : NULL);
	row_add_integer(row, file->first_row_id);
	array_push(*row, array_of_strings(file->write_columns));
}

const Listing file_listing = {file_columns, list_files, describe_file};

static const ListingColumn manifest_columns[] = {
	{"file_name", "STRING NOT NULL"},
	{"file_size", "BIGINT NOT NULL"},
	{"num_added_files", "BIGINT NOT NULL"},
	{"num_deleted_files", "BIGINT NOT NULL"},
	{"schema_id", "BIGINT NOT NULL"},
	{"min_partition_stats", "STRING"},
	{"max_partition_stats", "STRING"},
	{"min_row_id", "BIGINT"},
	{"max_row_id", "BIGINT"},
	{NULL, NULL},
};

static ItemArray
list_manifests(const TableView *view)
{
	ManifestMetaArray data = snapshot_manifests(view->table, view->snapshot);
	ManifestMetaArray changelog = {0};
	ItemArray items = {0};

	if (view->snapshot != NULL && view->snapshot->changelog.name != NULL)
		changelog = manifest_list_read(view->table, view->snapshot->changelog);
	array_push_all(items, data);
	array_push_all(items, changelog);
	return items;
}

static void
describe_manifest(const TableView *view, const void *item, ListingRow *row)
{
	const ManifestMeta *manifest = item;
	const Origin *origin = manifest->provenance.origin;
	TableView as_written = *view;

	/* The table may since have been replaced, with other types of partitions. */
	if (manifest->schema_id < view->schema->id)
		as_written.schema = table_schema(view->table, manifest->schema_id);
	row_add_string(row, manifest->name);
	row_add_integer(row, manifest->size);
	row_add_integer(row, manifest->added_count);
	row_add_integer(row, manifest->deleted_count);
	row_add_integer(row, manifest->schema_id);
	row_add_bytes(row, partition_row_text(&as_written, manifest->partition_stats.min, origin));
	row_add_bytes(row, partition_row_text(&as_written, manifest->partition_stats.max, origin));
	row_add_integer(row, manifest->min_row_id);
	row_add_integer(row, manifest->max_row_id);
}

const Listing manifest_listing = {manifest_columns, list_manifests, describe_manifest};

static const ListingColumn partition_columns[] = {
	{"partition", "STRING"},
	{"record_count", "BIGINT NOT NULL"},
	{"file_size_in_bytes", "BIGINT NOT NULL"},
	{"file_count", "BIGINT NOT NULL"},
	{"last_update_time", "TIMESTAMP(3)"},
	{"created_at", "TIMESTAMP(3)"},
	{"created_by", "STRING"},
	{"updated_by", "STRING"},
	{"options", "STRING"},
	{"total_buckets", "INT NOT NULL"},
	{"done", "BOOLEAN NOT NULL"},
	{"deleted_record_count", "BIGINT"},
	{NULL, NULL},
};

/* From created_at to options. Only a catalog service knows them. */
#define CATALOG_COLUMN_COUNT 4

static FileTotals
partition_totals(const PartitionState *partition)
{
	FileTotals totals = {.last_update = partition->last_update};

	array_each(entry, partition->files)
		if (entry->bucket != POSTPONED_BUCKET)
			add_to_totals(&totals, entry);
	return totals;
}

static ItemArray
list_partitions(const TableView *view)
{
	PartitionArray partitions = live_partitions(view);
	ItemArray items = {0};

	array_each(partition, partitions)
		if (partition_totals(partition).files > 0)
			array_push(items, partition);
	return items;
}

/* NULL_INTEGER if a deletion vector is from a writer that did not record its count. */
static int64
deleted_record_count(const PartitionState *partition)
{
	int64 count = 0;

	array_each(index, partition->indexes)
		array_each(range, index->ranges)
			if (range->cardinality < 0 || pg_add_s64_overflow(count, range->cardinality, &count))
				return NULL_INTEGER;
	return count;
}

static void
describe_partition(const TableView *view, const void *item, ListingRow *row)
{
	const PartitionState *partition = item;
	FileTotals totals = partition_totals(partition);

	row_add_bytes(row, partition_path_text(view, partition));
	describe_totals(&totals, row);
	for (int i = 0; i < CATALOG_COLUMN_COUNT; i++)
		row_add_null(row);
	row_add_integer(row, totals.total_buckets);
	row_add_integer(row, false);
	row_add_integer(row, view->schema->deletion_vectors ? deleted_record_count(partition) : 0);
}

const Listing partition_listing = {partition_columns, list_partitions, describe_partition};

static const ListingColumn bucket_columns[] = {
	{"partition", "STRING"},
	{"bucket", "INT NOT NULL"},
	{"record_count", "BIGINT NOT NULL"},
	{"file_size_in_bytes", "BIGINT NOT NULL"},
	{"file_count", "BIGINT NOT NULL"},
	{"last_update_time", "TIMESTAMP(3)"},
	{NULL, NULL},
};

static ItemArray
list_buckets(const TableView *view)
{
	PartitionArray partitions = live_partitions(view);
	ItemArray items = {0};

	array_each(partition, partitions)
	{
		Map *by_bucket = map_create();

		CHECK_FOR_INTERRUPTS();
		array_each(entry, partition->files)
		{
			Bytes bucket = entry_bucket_key(entry);
			FileTotals *totals = map_get(by_bucket, bucket);

			if (totals == NULL)
			{
				totals = palloc(sizeof(FileTotals));
				*totals = (FileTotals){.last_update = NULL_INTEGER};
				map_put(by_bucket, bucket, totals);
				array_push(items, totals);
			}
			add_to_totals(totals, entry);
		}
	}
	return items;
}

static void
describe_bucket(const TableView *view, const void *item, ListingRow *row)
{
	const FileTotals *totals = item;
	const ManifestEntry *entry = totals->last;

	row_add_bytes(row, partition_row_text(view, entry->partition, entry->provenance.origin));
	row_add_integer(row, entry->bucket);
	describe_totals(totals, row);
}

const Listing bucket_listing = {bucket_columns, list_buckets, describe_bucket};

static const ListingColumn index_columns[] = {
	{"partition", "STRING"},
	{"bucket", "INT NOT NULL"},
	{"index_type", "STRING NOT NULL"},
	{"file_name", "STRING NOT NULL"},
	{"file_size", "BIGINT NOT NULL"},
	{"row_count", "BIGINT NOT NULL"},
	{"dv_ranges", "{\"type\": \"ARRAY\", \"element\": {\"type\": \"ROW\", \"fields\": ["
				  "{\"id\": 0, \"name\": \"f0\", \"type\": \"STRING NOT NULL\"},"
				  "{\"id\": 1, \"name\": \"f1\", \"type\": \"INT NOT NULL\"},"
				  "{\"id\": 2, \"name\": \"f2\", \"type\": \"INT NOT NULL\"},"
				  "{\"id\": 3, \"name\": \"_CARDINALITY\", \"type\": \"BIGINT\"}]}}"},
	{"row_range_start", "BIGINT"},
	{"row_range_end", "BIGINT"},
	{"index_field_id", "INT"},
	{"index_field_name", "STRING"},
	{NULL, NULL},
};

static ItemArray
list_indexes(const TableView *view)
{
	IndexEntryArray indexes = snapshot_index_entries(view->table, view->snapshot);
	ItemArray items = {0};

	array_push_all(items, indexes);
	return items;
}

static Value
array_of_ranges(const IndexEntry *index)
{
	StringInfo items = makeStringInfo();

	array_each(range, index->ranges)
	{
		int start = nested_open(items);

		nested_append(items, LAYOUT_BYTES, &(Value){.bytes = bytes_of_string(range->data_file)});
		nested_append(items, LAYOUT_INTEGER, &(Value){.integer = range->offset});
		nested_append(items, LAYOUT_INTEGER, &(Value){.integer = range->length});
		nested_append(
			items, LAYOUT_INTEGER,
			&(Value){.integer = range->cardinality, .is_null = range->cardinality == NULL_INTEGER});
		nested_close(items, start);
	}
	return index->ranges.items != NULL ? (Value){.bytes = bytes_of_buffer(items)} : NULL_VALUE;
}

/* NULL if one of them has been dropped. */
static const char *
indexed_field_names(const TableSchema *schema, const GlobalIndex *index)
{
	StringInfo names = makeStringInfo();

	/* The index's first field, then its extra ones. */
	for (int i = -1; i < index->extra_field_ids.count; i++)
	{
		const Field *field = schema_field_by_id(
			schema, (int) (i < 0 ? index->field_id : index->extra_field_ids.items[i]));

		if (field == NULL)
			return NULL;
		appendStringInfo(names, "%s%s", i < 0 ? "" : ",", field->name);
	}
	return names->data;
}

static void
describe_index(const TableView *view, const void *item, ListingRow *row)
{
	const IndexEntry *index = item;
	const GlobalIndex *global = index->global_index;

	row_add_bytes(row, partition_row_text(view, index->partition, index->provenance.origin));
	row_add_integer(row, index->bucket);
	row_add_string(row, index->type);
	row_add_string(row, index->name);
	row_add_integer(row, index->size);
	row_add_integer(row, index->row_count);
	array_push(*row, array_of_ranges(index));
	row_add_integer(row, global != NULL ? global->first_row_id : NULL_INTEGER);
	row_add_integer(row, global != NULL ? global->last_row_id : NULL_INTEGER);
	row_add_integer(row, global != NULL ? global->field_id : NULL_INTEGER);
	row_add_string(row, global != NULL ? indexed_field_names(view->schema, global) : NULL);
}

const Listing index_listing = {index_columns, list_indexes, describe_index};

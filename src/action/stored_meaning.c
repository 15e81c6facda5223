/*
 * An option's row in the registry names the kinds of data that it describes. Here is a search for
 * each kind, which finds only data that this very change would affect.
 */
#include "action/stored_meaning.h"

#include "read/merge/aggregator.h"
#include "read/plan/plan.h"
#include "table/catalog/gc_root.h"
#include "table/catalog/tag.h"
#include "table/manifest/manifest_reader.h"
#include "table/manifest/paths.h"
#include "table/schema/options.h"
#include "write/file/data_writer.h"

typedef struct Review
{
	TableView view; /* with the old schema */
	const TableSchema *before;
	const TableSchema *after;
	PartitionArray partitions;
	SplitArray merges; /* files of a primary-key table whose keys overlap */

	const char *key; /* that has changed */
	TableOptionId id;
} Review;

typedef bool (*FileTest)(const Review *review, const ManifestEntry *entry);

static bool
has_file(const Review *review, FileTest test)
{
	array_each(partition, review->partitions)
		array_each(entry, partition->files)
		{
			CHECK_FOR_INTERRUPTS();
			if (test(review, entry))
				return true;
		}
	return false;
}

static bool
merge_has_file(const Review *review, const Split *merge, FileTest test)
{
	CHECK_FOR_INTERRUPTS();
	array_each(segment, merge->segments)
		if (test(review, segment->anchor))
			return true;
	return false;
}

static bool
is_any_file(const Review *review, const ManifestEntry *entry)
{
	return true;
}

static bool
is_at_level_zero(const Review *review, const ManifestEntry *entry)
{
	return entry->bucket != POSTPONED_BUCKET && entry->file.level == 0;
}

/* Above level 0, deletion vectors and first-row leave each key in one file. */
static bool
has_unmerged_file(const Review *review, FileTest test)
{
	bool has_unique_keys =
		review->before->deletion_vectors || review->before->engine == ENGINE_FIRST_ROW;

	array_each(merge, review->merges)
		if ((!has_unique_keys || merge_has_file(review, merge, is_at_level_zero)) &&
			merge_has_file(review, merge, test))
			return true;
	return false;
}

static bool
folder_moves(const Review *review, Bytes partition, const Origin *source)
{
	for (int i = 0; i < review->before->partition_keys.count; i++)
		if (!bytes_equal(
				partition_value_name(review->view.table, review->before, partition, i, source),
				partition_value_name(review->view.table, review->after, partition, i, source)))
			return true;
	return false;
}

static bool
holds_moving_folder(const Review *review, const TableSnapshot *snapshot)
{
	PartitionQuery everything = {0};
	PartitionSet set = partitions_read(review->view.table, review->before, snapshot, &everything);

	array_each(partition, set.all)
		if (partition->files.count > 0 &&
			folder_moves(review, partition->row, partition->files.items[0]->provenance.origin))
			return true;
	return false;
}

static bool
edits_moving_folder(const Review *review, const TableSnapshot *snapshot)
{
	ManifestMetaArray manifests = {0};
	const ManifestEntry *entry;

	(void) manifest_list_read_if_present(review->view.table, snapshot->delta, &manifests);
	array_each(manifest, manifests)
	{
		ManifestReader *reader = manifest_open_if_present(review->view.table, manifest);

		while (reader != NULL && (entry = manifest_next(reader)) != NULL)
			if (folder_moves(review, entry->partition, entry->provenance.origin))
				return true;
	}
	return false;
}

/*
 * Old snapshots count too, since they could be neither read nor expired afterwards. A file of one
 * is either in the latest snapshot or in the delta that removed it, so only those are read.
 */
static bool
has_moving_folders(const Review *review)
{
	Table *table = review->view.table;
	MemoryContext context;
	GcRootArray gc_roots;
	bool found = false;

	if (review->before->partition_keys.count == 0)
		return false;
	if (holds_moving_folder(review, review->view.snapshot))
		return true;
	gc_roots = gc_roots_list(table);
	context = context_create("Paimon snapshot");
	array_each(gc_root, gc_roots)
	{
		MemoryContext caller = MemoryContextSwitchTo(context);

		if (!found && gc_root.branch == NULL && gc_root.kind == GC_ROOT_TAG)
			found = holds_moving_folder(review, tag_read(table, gc_root.name));
		else if (!found && gc_root.branch == NULL && gc_root.kind == GC_ROOT_SNAPSHOT)
		{
			const TableSnapshot *snapshot = snapshot_read(table, gc_root.id);

			/* What the oldest snapshot removed is in none that remains. */
			found = snapshot != NULL && snapshot_read(table, gc_root.id - 1) != NULL &&
					edits_moving_folder(review, snapshot);
		}
		MemoryContextSwitchTo(caller);
		MemoryContextReset(context);
	}
	return found;
}

static bool
is_pending(const Review *review, const ManifestEntry *entry)
{
	return entry->bucket == POSTPONED_BUCKET;
}

static bool
has_stranded_files(const Review *review)
{
	return review->after->bucket_mode != BUCKETS_POSTPONED && has_file(review, is_pending);
}

static bool
has_reordered_records(const Review *review)
{
	return (option_is_set(review->before, OPTION_SEQUENCE_FIELD) ||
			option_is_set(review->after, OPTION_SEQUENCE_FIELD)) &&
		   has_unmerged_file(review, is_any_file);
}

static bool
key_names_column(const Review *review, const Field *field)
{
	return list_names_field(columns_in_key(review->id, review->key), field);
}

static bool
merges_differently(const Review *review, const Field *field)
{
	const char *old = stored_option(review->before, review->key);
	const char *new = stored_option(review->after, review->key);

	if (review->id == OPTION_FIELDS_SEQUENCE_GROUP)
		return list_names_field(old, field) != list_names_field(new, field) ||
			   ((old == NULL || new == NULL) && key_names_column(review, field));
	if (review->id != OPTION_FIELDS_AGGREGATE_FUNCTION &&
		review->id != OPTION_FIELDS_DEFAULT_AGGREGATE_FUNCTION)
		return key_names_column(review, field);
	return !strings_are_same(field_aggregate(review->before, field),
							 field_aggregate(review->after, field));
}

/* A column that was added after a file was written is NULL there, by any function. */
static bool
stores_remerged_column(const Review *review, const ManifestEntry *entry)
{
	const TableSchema *stored = table_schema(review->view.table, entry->file.schema_id);

	array_each(field, review->before->fields)
		if (schema_field_by_id(stored, field->id) != NULL && merges_differently(review, field))
			return true;
	return false;
}

static bool
has_remerged_columns(const Review *review)
{
	if (review->before->engine != ENGINE_AGGREGATION &&
		review->before->engine != ENGINE_PARTIAL_UPDATE)
		return false;
	return has_unmerged_file(review, stores_remerged_column);
}

static bool
may_have_retractions(const Review *review, const ManifestEntry *entry)
{
	return entry->file.retraction_count != 0;
}

/*
 * Would stored retractions have another effect? Where one fails every read today, the change is
 * allowed, since ignoring them is the way out.
 */
static bool
has_heeded_retractions(const Review *review)
{
	const TableSchema *before = review->before;
	bool is_heeded = false;

	if (review->id == OPTION_IGNORE_DELETE)
		is_heeded = before->engine == ENGINE_DEDUPLICATE ||
					(before->engine == ENGINE_PARTIAL_UPDATE &&
					 option_keys_of(before, OPTION_FIELDS_SEQUENCE_GROUP).count > 0);
	else if (before->engine == ENGINE_AGGREGATION || before->engine == ENGINE_PARTIAL_UPDATE)
		array_each(field, before->fields)
		{
			const char *function = field_aggregate(before, field);

			if (function != NULL && key_names_column(review, field))
				is_heeded = !rejects_retractions(function) ||
							field_option_boolean(before, field, review->id);
		}
	return is_heeded && has_unmerged_file(review, may_have_retractions);
}

static bool
has_hidden_level(const Review *review)
{
	return !hides_level_zero(review->before) && hides_level_zero(review->after) &&
		   has_file(review, is_at_level_zero);
}

static bool
spans_upper_levels(const Split *merge)
{
	int64 level = 0;

	array_each(segment, merge->segments)
	{
		if (level > 0 && segment->anchor->file.level > 0 && segment->anchor->file.level != level)
			return true;
		level = Max(level, segment->anchor->file.level);
	}
	return false;
}

/*
 * With deletion vectors, Java does not merge the levels above 0. With lookup, it takes the lowest
 * of them to include the others.
 */
static bool
has_misread_levels(const Review *review)
{
	const TableSchema *before = review->before;
	bool newest_wins =
		before->engine == ENGINE_DEDUPLICATE && !option_is_set(before, OPTION_SEQUENCE_FIELD);

	if (!before->deletion_vectors &&
		(review->after->deletion_vectors ||
		 (!newest_wins && compacts_by_lookup(before) != compacts_by_lookup(review->after))))
		array_each(merge, review->merges)
			if (spans_upper_levels(merge))
				return true;
	return false;
}

static bool
has_ignored_deletion_vectors(const Review *review)
{
	if (!review->after->deletion_vectors)
		array_each(partition, review->partitions)
		{
			Map *places = partition_deletion_vectors(partition);

			array_each(entry, partition->files)
				if (map_get(places, bytes_of_string(entry->file.name)) != NULL)
					return true;
		}
	return false;
}

static bool
is_orc_with(const Review *review, const ManifestEntry *entry, TypeKind kind)
{
	if (string_ends_with(entry->file.name, ".orc"))
		array_each(field, table_schema(review->view.table, entry->file.schema_id)->fields)
			if (type_find(&field->type, kind) != NULL)
				return true;
	return false;
}

static bool
stores_orc_times(const Review *review, const ManifestEntry *entry)
{
	return is_orc_with(review, entry, TYPE_TIMESTAMP_LTZ) ||
		   (review->id != OPTION_ORC_TIMESTAMP_LTZ_LEGACY_TYPE &&
			(is_orc_with(review, entry, TYPE_DATE) || is_orc_with(review, entry, TYPE_TIMESTAMP)));
}

static bool
has_orc_times(const Review *review)
{
	return has_file(review, stores_orc_times);
}

/* Did Java adopt the file from Hive or Iceberg? It then keeps its name (FileMetaUtils). */
static bool
is_adopted(const Review *review, const ManifestEntry *entry)
{
	return !string_starts_with(entry->file.name, data_file_prefix(table_schema(
													 review->view.table, entry->file.schema_id))) &&
		   (review->id == OPTION_CASE_SENSITIVE || string_ends_with(entry->file.name, ".orc"));
}

/*
 * Only a stricter matching of columns is refused. A looser one is how those of adopted files come
 * to be found at all.
 */
static bool
has_lost_columns(const Review *review)
{
	bool is_stricter =
		review->id == OPTION_ORC_FORCE_POSITIONAL_EVOLUTION_LEVEL
			? option_integer(review->after, review->id) < option_integer(review->before, review->id)
			: option_boolean(review->after, review->id) == (review->id == OPTION_CASE_SENSITIVE);

	return is_stricter && has_file(review, is_adopted);
}

static bool
has_counted_rows(const Review *review)
{
	return !schema_has_primary_key(review->before) &&
		   !option_is_harmless(&table_options[review->id],
							   option_string(review->before, review->id)) &&
		   has_file(review, is_any_file);
}

static bool
has_other_manifests(const Review *review)
{
	return manifests_are_orc(review->view.table, review->before, review->view.snapshot);
}

#define BY_COMPACTING "Call paimon.compact() first."
#define BY_COPYING "Create a table with the new value, and copy the rows to it."

static const struct
{
	StoredData kind;
	bool (*is_affected)(const Review *review);
	const char *harm;
	const char *remedy;
} searches[] = {
	{STORED_PARTITION_FOLDERS, has_moving_folders,
	 "readers would look for some partitions in other folders", BY_COPYING},
	{STORED_PENDING_FILES, has_stranded_files,
	 "the rows of the postponed bucket would never get a bucket", BY_COMPACTING},
	{STORED_RECORD_ORDER, has_reordered_records, "older versions of rows could come back",
	 BY_COMPACTING},
	{STORED_COLUMN_MERGING, has_remerged_columns, "stored records would merge to other values",
	 BY_COMPACTING},
	{STORED_RETRACTIONS, has_heeded_retractions, "stored deletions would have another effect",
	 BY_COMPACTING},
	{STORED_LEVELS, has_hidden_level, "readers would skip the rows that are not compacted yet",
	 BY_COMPACTING},
	{STORED_LEVELS, has_misread_levels,
	 "the records of a key would no longer be merged as they were written", BY_COMPACTING},
	{STORED_DELETION_VECTORS, has_ignored_deletion_vectors, "deleted rows would come back",
	 "Call paimon.materialize_deletion_vectors() first."},
	{STORED_ORC_TIMES, has_orc_times, "the dates or times in ORC files would shift", BY_COPYING},
	{STORED_COLUMN_NAMES, has_lost_columns, "the columns of migrated files might not be found",
	 BY_COPYING},
	{STORED_COUNTED_ROWS, has_counted_rows, "deleted rows would come back", NULL},
	{STORED_MANIFESTS, has_other_manifests, "Java could not read the table's manifests",
	 BY_COPYING},
};

static void
read_files(Review *review)
{
	const TableSchema *schema = review->before;
	PartitionQuery everything = {0};
	ScanCounters counters = {0};
	ScanSpec spec = {&review->view, record_columns(schema), filter_junction(FILTER_AND), &counters,
					 .for_rewrite = true};
	SplitArray splits = {0};

	review->partitions = partitions_with_files(schema, view_partitions(&review->view, &everything));
	if (schema_has_primary_key(schema))
		array_each(partition, review->partitions)
			plan_partition(&spec, partition, &splits);
	array_each(split, splits)
		if (split->run_count > 1)
			array_push(review->merges, split);
}

/* If Java cannot parse the old value, nothing could be read by it, and any change is a repair. */
static bool
describes_data(const TableSchema *before, const char *key)
{
	const TableOption *option = table_option_find(key);
	const char *value = stored_option(before, key);

	return option->describes != 0 &&
		   (value == NULL || option_expectation(option, string_trim(value)) == NULL);
}

void
require_options_keep_meaning(Table *table, const TableSnapshot *snapshot, const TableSchema *before,
							 const TableSchema *after)
{
	StringArray keys = differing_option_keys(before, after);
	Review review = {{table, before, snapshot}, before, after};

	array_each(key, keys)
	{
		if (snapshot == NULL || !describes_data(before, key))
			continue;
		if (review.key == NULL)
			read_files(&review);
		review.key = key;
		review.id = (TableOptionId) (table_option_find(key) - table_options);
		for (size_t i = 0; i < lengthof(searches); i++)
			if ((table_options[review.id].describes & searches[i].kind) != 0 &&
				searches[i].is_affected(&review))
				ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
						errmsg("option \"%s\" of Paimon table \"%s\" cannot be changed: %s", key,
							   table->name, searches[i].harm),
						searches[i].remedy != NULL ? errhint("%s", searches[i].remedy) : 0);
	}
}

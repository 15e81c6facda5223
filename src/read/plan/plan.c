#include "read/plan/plan.h"

#include "base/settings.h"
#include "read/plan/column_group.h"
#include "read/plan/index_probe.h"
#include "read/plan/prune.h"
#include "read/plan/second_scan.h"
#include "read/plan/section.h"
#include "table/schema/options.h"

typedef struct Planner
{
	const ScanSpec *spec;
	const TableSchema *schema;
	Pruner *pruner;
	int64 min_level; /* the levels of the files that the scan may see */
	int64 max_level;
	SplitArray *splits;
	int64 certain_rows; /* rows that the splits so far are sure to give; only under a LIMIT */
} Planner;

/*
 * $ro reads only the top level (Java's ReadOptimizedTable). Where compaction must first look at new
 * records, queries skip level 0 (AbstractBatchTableScan).
 */
static Planner
create_planner(const ScanSpec *spec, SplitArray *splits)
{
	const TableSchema *schema = spec->view->schema;
	Planner planner = {spec, schema, pruner_create(spec), 0, PG_INT64_MAX, splits};

	if (schema_has_primary_key(schema) && spec->top_level_only)
		planner.min_level = planner.max_level = top_level(schema);
	else if (hides_level_zero(schema) && !spec->for_rewrite && !spec->for_change)
		planner.min_level = 1;
	return planner;
}

/* Postponed files have no bucket yet, and stay invisible until a compaction gives them one. */
static bool
is_visible(const Planner *planner, const ManifestEntry *entry)
{
	return entry->bucket != POSTPONED_BUCKET && entry->file.level >= planner->min_level &&
		   entry->file.level <= planner->max_level;
}

static int
by_bucket_then_age(const void *a, const void *b, void *unused)
{
	const ManifestEntry *left = (*(Segment *const *) a)->anchor;
	const ManifestEntry *right = (*(Segment *const *) b)->anchor;

	return left->bucket != right->bucket
			   ? THREE_WAY(left->bucket, right->bucket)
			   : THREE_WAY(left->file.min_sequence, right->file.min_sequence);
}

/*
 * The buckets whose level 0 is hidden now, but will not be after COMMIT, since the transaction has
 * written to them. NULL if there can be none.
 */
static Map *
buckets_to_be_lifted(const Planner *planner, const PartitionState *partition)
{
	const ScanSpec *spec = planner->spec;
	const PartitionState *own;
	Map *buckets;

	if (planner->min_level == 0 || spec->top_level_only || spec->view->own.count == 0)
		return NULL;
	own = own_changes_outline(spec->view->own, partition_create(planner->schema, partition->row,
																planner->schema->origin));
	buckets = map_create();
	array_each(entry, own->files)
		if (entry->bucket != POSTPONED_BUCKET)
			map_put(buckets, entry_bucket_key(entry), entry);
	return buckets;
}

/* Each replacement of a row leaves such a file behind, which a later one must not have to open. */
static bool
is_wholly_deleted(const TableView *view, const ManifestEntry *entry)
{
	int64 first = view->deleted != NULL ? address_book_find(view->addresses, entry) : NO_ADDRESS;

	return first != NO_ADDRESS &&
		   bitmap_count_range(view->deleted, first, entry->file.row_count) == entry->file.row_count;
}

static SegmentArray
visible_files(const Planner *planner, const PartitionState *partition)
{
	Map *lifted = buckets_to_be_lifted(planner, partition);
	SegmentArray segments = {0};

	array_each(entry, partition->files)
	{
		CHECK_FOR_INTERRUPTS();
		if (entry->file.row_count == 0 ||
			(!is_visible(planner, entry) &&
			 (lifted == NULL || map_get(lifted, entry_bucket_key(entry)) == NULL)))
			continue;
		if (bucket_may_match(planner->pruner, entry) &&
			(!schema_has_primary_key(planner->schema) ||
			 (keys_may_match(planner->pruner, entry) &&
			  !is_wholly_deleted(planner->spec->view, entry))))
			array_push(segments, segment_of_file(entry));
		else
			planner->spec->counters->files_skipped++;
	}
	array_sort(segments, by_bucket_then_age, NULL);
	prune_dynamic_buckets(planner->pruner, partition, &segments);
	return segments;
}

static void
attach_deletion_vectors(const PartitionState *partition, SegmentArray segments)
{
	Map *places = partition->indexes.count > 0 ? partition_deletion_vectors(partition) : NULL;

	for (int i = 0; places != NULL && i < segments.count; i++)
	{
		const DeletionVectorPlace *place =
			map_get(places, bytes_of_string(segments.items[i]->anchor->file.name));

		if (place != NULL && place->index->bucket == segments.items[i]->anchor->bucket)
			segments.items[i]->deletion_vector = *place;
	}
}

/* The segments are sorted by bucket. Each bucket is divided into sections on its own. */
static SplitArray
split_by_key_range(const Planner *planner, SegmentArray segments)
{
	SplitArray splits = {0};

	for (int start = 0, end; start < segments.count; start = end)
	{
		for (end = start + 1; end < segments.count && segments.items[end]->anchor->bucket ==
														  segments.items[start]->anchor->bucket;)
			end++;
		plan_sections(planner->spec,
					  (SegmentArray){segments.items + start, end - start, end - start}, &splits);
	}
	return splits;
}

static bool
split_may_match(const Planner *planner, const Split *split)
{
	if (split_combines_records(planner->schema, split))
		return true;
	array_each(segment, split->segments)
		if (segment_may_match(planner->pruner, segment))
			return true;
	return false;
}

/* A scan that shows ctid gives the file addresses. Others need them only to skip deleted rows. */
static void
assign_address(const Planner *planner, Segment *segment)
{
	const TableView *view = planner->spec->view;

	if (fields_find(planner->spec->columns, row_address_field.id) >= 0)
		segment->first_address =
			address_book_assign(view->addresses, planner->schema, segment->anchor);
	else if (view->deleted != NULL)
		segment->first_address = address_book_find(view->addresses, segment->anchor);
}

/*
 * Only the files of one bucket are merged. If a partition was written with two bucket counts, a
 * key's records may lie in two buckets, and the scan would give wrong rows.
 */
static void
require_one_bucket_count(const Planner *planner, const PartitionState *partition,
						 SegmentArray segments)
{
	if (planner->spec->for_rewrite || planner->spec->for_estimate)
		return;
	array_each(segment, segments)
		if (segment->anchor->total_buckets != segments.items[0]->anchor->total_buckets &&
			partition_bucket_count(partition) == MIXED_BUCKET_COUNTS)
			ereport(
				ERROR, errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
				errmsg(
					"cannot read %s of Paimon table \"%s\": it has files of different bucket counts",
					partition_describe(planner->schema, partition),
					planner->spec->view->table->name),
				errdetail("A key could appear twice, or after it was deleted."),
				errhint(
					"Stop the jobs that write it, and repair it with paimon.rescale() and force => true."));
}

static bool
has_enough_rows(const Planner *planner)
{
	return planner->spec->row_limit > 0 && planner->certain_rows >= planner->spec->row_limit;
}

static void
add_partition(Planner *planner, const PartitionState *partition)
{
	SegmentArray segments = planner->schema->data_evolution ? group_column_files(partition->files)
															: visible_files(planner, partition);
	SplitArray splits = {0};

	attach_deletion_vectors(partition, segments);
	if (schema_has_primary_key(planner->schema))
	{
		require_one_bucket_count(planner, partition, segments);
		splits = split_by_key_range(planner, segments);
	}
	else
		array_each(segment, segments)
			array_push(splits, split_of_segment(segment));

	array_each(split, splits)
	{
		CHECK_FOR_INTERRUPTS();
		if (has_enough_rows(planner) || !split_may_match(planner, split))
		{
			array_each(segment, split->segments)
				planner->spec->counters->files_skipped += segment->files.count;
			continue;
		}
		if (skip_by_file_indexes(planner->spec, split, EMBEDDED_INDEXES))
			continue;
		array_each(segment, split->segments)
			assign_address(planner, segment);
		array_push(*planner->splits, split);
		if (planner->spec->row_limit > 0 &&
			segment_must_match(planner->pruner, split->segments.items[0]))
			planner->certain_rows += Max(split_live_row_count(planner->spec->view, split), 0);
	}
}

void
plan_partition(const ScanSpec *spec, const PartitionState *partition, SplitArray *splits)
{
	Planner planner = create_planner(spec, splits);

	add_partition(&planner, partition);
}

static bool
shows_partition(const Planner *planner, const PartitionState *partition)
{
	array_each(entry, partition->files)
		if (is_visible(planner, entry))
			return true;
	return false;
}

/*
 * With two branches, each partition is read from the first that has it, as in Java's
 * FallbackReadFileStoreTable. taken collects the partitions seen so far; with one it is NULL.
 */
static void
plan_branch(const ScanSpec *spec, Map *taken, SplitArray *splits)
{
	const TableSchema *schema = spec->view->schema;
	bool prunes = settings.partition_pruning && schema->partition_keys.count > 0 &&
				  spec->filter->children.count > 0;
	PartitionQuery query = {.filter = prunes ? spec->filter : NULL, .columns = spec->columns};
	PartitionArray partitions =
		partitions_with_files(schema, view_partitions_for_scan(spec->view, &query, spec->filter));
	Planner planner = create_planner(spec, splits);

	spec->counters->manifests_read += query.manifests_read;
	spec->counters->manifests_skipped += query.manifests_skipped;
	spec->counters->files_skipped += query.files_skipped;
	array_each(partition, partitions)
	{
		if (has_enough_rows(&planner) || (taken != NULL && map_get(taken, partition->row) != NULL))
			spec->counters->files_skipped += partition->files.count;
		else
			add_partition(&planner, partition);
		if (taken != NULL && shows_partition(&planner, partition))
			map_put(taken, partition->row, partition);
	}
}

static void
plan_second_branch(const ScanSpec *spec, Map *taken, SplitArray *splits)
{
	int first = splits->count;

	plan_branch(second_branch_spec(spec), taken, splits);
	for (int i = first; i < splits->count; i++)
		splits->items[i]->in_second_branch = true;
}

SplitArray
plan_scan(const ScanSpec *spec)
{
	const TableView *view = spec->view;
	Map *taken = view->second_branch != NULL ? map_create() : NULL;
	SplitArray splits = {0};

	if (view->second_branch != NULL && view->second_is_primary)
		plan_second_branch(spec, taken, &splits);
	plan_branch(spec, taken, &splits);
	if (view->second_branch != NULL && !view->second_is_primary)
		plan_second_branch(spec, taken, &splits);
	return splits;
}

int64
records_in_view(const TableView *view)
{
	int64 records = 0;

	for (; view != NULL; view = view->second_branch)
		if (view->snapshot != NULL &&
			pg_add_s64_overflow(records, Max(view->snapshot->total_records, 0), &records))
			return PG_INT64_MAX;
	return records;
}

#include "commit/next_snapshot.h"

#include "commit/manifest_merge.h"
#include "commit/marked_files.h"
#include "commit/row_ids.h"
#include "table/jobs/job_summary.h"
#include "table/manifest/manifest_cache.h"
#include "table/schema/options.h"

typedef struct Builder
{
	Table *table;
	const TableSchema *schema;
	FileMaker *maker;
	const Commit *commit;
	const TableSnapshot *parent; /* NULL if the table has no snapshot */
	TableSnapshot *snapshot;
	RowIdCounter row_ids;
} Builder;

/* These numbers depend on the parent, so each attempt gives them anew (RowTrackingCommitUtils). */
static void
settle_numbers(Builder *builder, DataFile *file)
{
	file->min_sequence = file->max_sequence = builder->snapshot->id;
	if (builder->schema->row_tracking)
		file->first_row_id = row_ids_take(&builder->row_ids, file);
}

/* Some of its rows may be unchanged, and its least number is then theirs. */
static void
settle_revised_numbers(const Builder *builder, DataFile *file)
{
	if (file->min_sequence >= file->max_sequence)
		file->min_sequence = builder->snapshot->id;
	file->max_sequence = builder->snapshot->id;
}

/* This and the next return the rows of the files. */
static int64
write_added_entries(Builder *builder, ManifestWriter *writer, const PartitionChange *change)
{
	Map *provisional = entries_by_name(change->provisional);
	Map *revised = entries_by_name(change->revised);
	int64 rows = 0;

	array_each(entry, change->added)
	{
		ManifestEntry settled = *entry;

		if (map_get(provisional, bytes_of_string(entry->file.name)) != NULL)
			settle_numbers(builder, &settled.file);
		if (map_get(revised, bytes_of_string(entry->file.name)) != NULL)
			settle_revised_numbers(builder, &settled.file);
		manifest_writer_add(writer, &settled, ENTRY_ADD);
		rows += entry->file.row_count;
	}
	return rows;
}

static int64
write_entries(ManifestWriter *writer, EntryArray entries, EntryKind kind)
{
	int64 rows = 0;

	array_each(entry, entries)
	{
		manifest_writer_add(writer, entry, kind);
		rows += entry->file.row_count;
	}
	return rows;
}

static PartitionChangeArray
changes_of_delta(const Builder *builder)
{
	const TableSchema *schema = builder->schema;
	PartitionSet marked = {.by_row = map_create()};
	PartitionChangeArray changes = {0};
	PartitionQuery query;
	PartitionSet parent;

	if (builder->commit->renews_marked_files && schema_has_primary_key(schema))
		array_each(change, builder->commit->changes)
			array_each(index, change->indexes_added)
				if (index->ranges.count > 0)
					partitions_provide(&marked, schema, change->partition, schema->origin);
	if (marked.all.count == 0)
		return builder->commit->changes;

	query = partition_query_for(schema, marked.all);
	parent = partitions_read(builder->table, schema, builder->parent, &query);
	array_each(change, builder->commit->changes)
	{
		CHECK_FOR_INTERRUPTS();
		array_push(changes,
				   renew_marked_files(
					   change,
					   partitions_provide(&parent, schema, change->partition, schema->origin),
					   builder->snapshot->id));
	}
	return changes;
}

static void
write_delta(Builder *builder)
{
	PartitionChangeArray changes = changes_of_delta(builder);
	ManifestWriter *writer = manifest_writer_create(builder->maker);
	int64 rows = 0;

	array_each(change, changes)
		rows -= write_entries(writer, change->removed, ENTRY_DELETE);
	array_each(change, changes)
		rows += write_added_entries(builder, writer, change);
	builder->snapshot->delta = manifest_list_write(builder->maker, manifest_writer_finish(writer));
	builder->snapshot->delta_records = rows;
	builder->snapshot->next_row_id = builder->row_ids.next;
}

static void
write_changelog(const Builder *builder)
{
	ManifestWriter *writer = manifest_writer_create(builder->maker);
	int64 rows = 0;

	array_each(change, builder->commit->changes)
		rows += write_entries(writer, change->changelog, ENTRY_ADD);
	builder->snapshot->changelog_records = rows > 0 ? rows : NULL_INTEGER;
	if (rows > 0)
		builder->snapshot->changelog =
			manifest_list_write(builder->maker, manifest_writer_finish(writer));
}

/* An index manifest has no DELETE entries: it lists all live index files (IndexManifestFile). */
static const char *
write_index_manifest(const Builder *builder)
{
	Map *removed = map_create(); /* by partition, then by name */
	IndexEntryArray inherited;
	IndexEntryArray entries = {0};
	bool is_changed = false;

	array_each(change, builder->commit->changes)
	{
		Map *names;

		if (change->indexes_added.count + change->indexes_removed.count == 0)
			continue;
		is_changed = true;
		map_put(removed, change->partition, names = map_create());
		array_each(index, change->indexes_removed)
			map_put(names, bytes_of_string(index->name), index);
		array_push_all(entries, change->indexes_added);
	}
	if (!is_changed)
		return builder->parent != NULL ? builder->parent->index_manifest : NULL;

	inherited = manifest_cache_index(builder->table, builder->parent);
	array_each(index, inherited)
	{
		Map *names = map_get(removed, index->partition);

		if (names == NULL || map_get(names, bytes_of_string(index->name)) == NULL)
			array_push(entries, index);
	}
	return index_manifest_write(builder->maker, entries);
}

/* What Spark's ANALYZE found holds only for the schema that it ran under (FileStoreCommitImpl). */
static const char *
inherited_statistics(const Builder *builder, int64 schema_id)
{
	Table *table = builder->table;
	const Origin *origin;
	Bytes text;

	if (builder->parent == NULL || builder->parent->statistics == NULL)
		return NULL;
	origin = table_file(table, table->root, "statistics", builder->parent->statistics);
	text = storage_read(table->catalog.storage, origin, false);
	return member_integer(document_parse(text, origin), "schemaId", origin) == schema_id
			   ? builder->parent->statistics
			   : NULL;
}

static PartitionSet
read_parent(const Builder *builder)
{
	PartitionQuery everything = {0};

	return partitions_read(builder->table, builder->schema, builder->parent, &everything);
}

/* The snapshots of old Paimon releases do not state it. */
static int64
parent_record_count(const Builder *builder)
{
	PartitionSet partitions;
	int64 total = 0;

	if (builder->parent != NULL && builder->parent->total_records != NULL_INTEGER)
		return builder->parent->total_records;
	partitions = read_parent(builder);
	array_each(partition, partitions.all)
		total += partition_record_count(partition);
	return total;
}

/* Are there rows that only a compaction shows to readers, or that only a compactor will merge? */
static bool
awaits_compactor(const TableSchema *schema, const PartitionState *partition)
{
	if (hides_level_zero(schema) || option_boolean(schema, OPTION_WRITE_ONLY))
		array_each(entry, partition->files)
			if (entry->bucket >= 0 && entry->file.level == 0)
				return true;
	return awaits_changelog(schema, partition);
}

static bool
leaves_work_for_compactor(const Builder *builder)
{
	const TableSchema *schema = builder->schema;
	PartitionSet after;

	/* Postponed buckets are only ever compacted by batch jobs. */
	if (!schema_has_primary_key(schema) || schema->bucket_mode == BUCKETS_POSTPONED ||
		!(hides_level_zero(schema) || produces_changelog(schema) ||
		  option_boolean(schema, OPTION_WRITE_ONLY)))
		return false;
	after = read_parent(builder);
	array_each(change, builder->commit->changes)
		change_apply(change, partitions_provide(&after, schema, change->partition, schema->origin));
	array_each(partition, after.all)
		if (awaits_compactor(schema, partition))
			return true;
	return false;
}

static bool
has_changelog(const Commit *commit)
{
	array_each(change, commit->changes)
		if (change->changelog.count > 0)
			return true;
	return false;
}

/*
 * A compaction job that starts takes the latest COMPACT snapshot to have done all work up to there
 * (ContinuousCompactorStartingScanner). If ours has not, it goes out as an OVERWRITE, which
 * streaming readers skip just the same. But a query of changes between two snapshots would skip its
 * changelog too (IncrementalDeltaStartingScanner), and that is worse than a late compaction. The
 * compaction after a write is a COMPACT in any case, as that of Java's writers is.
 */
static const char *
kind_name(const Builder *builder)
{
	const Commit *commit = builder->commit;

	if (commit->kind == COMMIT_APPEND)
		return "APPEND";
	if (commit->kind == COMMIT_OVERWRITE ||
		(commit->stands_alone && !has_changelog(commit) && leaves_work_for_compactor(builder)))
		return "OVERWRITE";
	return "COMPACT";
}

static bool
writes_rows(const Commit *commit)
{
	array_each(change, commit->changes)
		if (change->written.count > 0)
			return true;
	return commit->kind == COMMIT_APPEND;
}

static ManifestMetaArray
inherited_manifests(const Builder *builder)
{
	ManifestMetaArray manifests = manifest_cache_list(builder->table, builder->parent);

	/* Only writes make manifests pile up, and merging would move partitions' update times. */
	if (writes_rows(builder->commit))
		return manifests_merge(builder->maker, manifests);
	return builder->commit->purges ? manifests_purge(builder->maker, manifests) : manifests;
}

/* An append to a table without buckets is safe beside any job, so it does not look for them. */
static const char *
summarize_jobs(const Builder *builder, Guard *guard)
{
	if (builder->commit->kind == COMMIT_APPEND && builder->commit->confirms == NULL &&
		builder->schema->bucket_mode == BUCKETS_UNAWARE)
		return NULL;
	return job_summary_text(builder->snapshot, guard_jobs(guard));
}

const TableSnapshot *
next_snapshot_write(FileMaker *maker, const Commit *commit, const char *user, int64 schema_id,
					Guard *guard)
{
	const TableSnapshot *parent = guard->snapshot;
	const ResumePoint *confirms = commit->confirms;
	TableSnapshot *snapshot = palloc(sizeof(TableSnapshot));
	Builder builder = {maker->table,
					   maker->schema,
					   maker,
					   commit,
					   parent,
					   snapshot,
					   {parent != NULL ? parent->next_row_id : 0}};

	/*
	 * Each of our transactions has a user of its own, as a batch job's has. Java's jobs notice a
	 * change of deletion vectors only if it is an OVERWRITE by another user.
	 */
	*snapshot = (TableSnapshot){
		.id = parent != NULL ? parent->id + 1 : 1,
		.schema_id = schema_id,
		.commit_user = confirms != NULL ? confirms->user : user,
		.commit_identifier = confirms != NULL ? confirms->identifier : BATCH_COMMIT_IDENTIFIER,
		.confirmed_millis = confirms != NULL ? confirms->millis : NULL_INTEGER,
		.commit_kind = kind_name(&builder),
		.operation = commit->operation,
		.watermark = parent != NULL ? parent->watermark : NULL_INTEGER,
		.statistics = commit->purges ? NULL : inherited_statistics(&builder, schema_id),
	};
	snapshot->base = manifest_list_write(maker, inherited_manifests(&builder));
	write_delta(&builder);
	write_changelog(&builder);
	snapshot->index_manifest = write_index_manifest(&builder);
	snapshot->total_records = parent_record_count(&builder) + snapshot->delta_records;
	snapshot->job_summary = summarize_jobs(&builder, guard);
	snapshot->time_millis = clock_now_millis();
	return snapshot;
}

/* Commits through a REST catalog, which takes a snapshot only on top of the parent that we name. */
#include "metastore/filesystem/publish.h"
#include "metastore/rest/change.h"
#include "metastore/rest/publish.h"
#include "table/manifest/manifest_reader.h"
#include "table/manifest/paths.h"

/* What a commit does to one partition (Java: PartitionEntry). The catalog adds these up. */
typedef struct PartitionDelta
{
	Bytes row;
	const Origin *source;
	int64 records;
	int64 bytes;
	int64 files;
	int64 last_creation; /* the writer's wall clock */
	int64 buckets;
} PartitionDelta;

typedef ArrayOf(PartitionDelta *) DeltaArray;

typedef struct Commit
{
	const Table *table;
	const TableSnapshot *snapshot;
} Commit;

static void
count_entry(DeltaArray *deltas, Map *by_row, const ManifestEntry *entry, const Origin *source)
{
	PartitionDelta *delta = map_get(by_row, entry->partition);
	int sign = entry->kind == ENTRY_ADD ? 1 : -1;

	if (delta == NULL)
	{
		delta = palloc(sizeof(PartitionDelta));
		*delta = (PartitionDelta){bytes_copy(entry->partition), source};
		map_put(by_row, delta->row, delta);
		array_push(*deltas, delta);
	}
	delta->records += sign * entry->file.row_count;
	delta->bytes += sign * entry->file.size;
	delta->files += sign;
	delta->last_creation = Max(delta->last_creation, entry->file.creation_time);
	delta->buckets = entry->total_buckets;
}

static DeltaArray
read_deltas(const Table *table, const TableSnapshot *snapshot)
{
	ManifestMetaArray manifests = manifest_list_read(table, snapshot->delta);
	Map *by_row = map_create();
	DeltaArray deltas = {0};

	array_each(manifest, manifests)
	{
		const Origin *source = table_file(table, table->root, "manifest", manifest->name);
		ManifestReader *reader = manifest_open(table, manifest);

		for (const ManifestEntry *entry; (entry = manifest_next(reader)) != NULL;)
			count_entry(&deltas, by_row, entry, source);
	}
	return deltas;
}

static json_t *
statistics_document(const Table *table, const TableSchema *schema, const PartitionDelta *delta)
{
	json_t *spec = document_build("{}");
	json_int_t created =
		zone_instant_of_wall_clock(table->catalog.writer_zone, delta->last_creation);

	for (int i = 0; i < schema->partition_keys.count; i++)
	{
		const char *key = schema->partition_keys.items[i]->name;
		Bytes text = partition_value_name(table, schema, delta->row, i, delta->source);

		if (!bytes_are_text(text))
			fail_unsupported(
				"change", table->name,
				"a value of partition column \"%s\" that is not text, in a REST catalog", key);
		document_set(spec, key, document_build("s%", text.data, text.size));
	}
	return document_build("{sO sI sI sI sI si}", "spec", spec, "recordCount",
						  (json_int_t) delta->records, "fileSizeInBytes", (json_int_t) delta->bytes,
						  "fileCount", (json_int_t) delta->files, "lastFileCreationTime", created,
						  "totalBuckets", (int) delta->buckets);
}

static Finding
find_snapshot(const void *argument, bool in_doubt)
{
	const Commit *commit = argument;
	const TableSnapshot *found = snapshot_latest(commit->table);

	if (found != NULL && found->id > commit->snapshot->id)
		found = snapshot_read(commit->table, commit->snapshot->id);
	if (found == NULL || found->id < commit->snapshot->id)
		return FOUND_NOTHING;
	return snapshots_are_same(found, commit->snapshot) ? FOUND_OURS : FOUND_RIVAL;
}

bool
rest_publish_snapshot(const Table *table, const TableSchema *schema, const TableSnapshot *parent,
					  const TableSnapshot *snapshot, bool *may_be_visible)
{
	Commit commit = {table, snapshot};
	RestChange change = {rest_client(table),
						 table->name,
						 rest_table_path(table, "/commit"),
						 .reply_tells_success = true,
						 .read_back = find_snapshot,
						 .argument = &commit};
	json_t *statistics = document_build("[]");
	DeltaArray deltas;

	if (rest_table_state(table)->is_external)
		return filesystem_publish_snapshot(table, schema, parent, snapshot, may_be_visible);

	deltas = read_deltas(table, snapshot);
	array_each(delta, deltas)
		document_append(statistics, statistics_document(table, schema, delta));
	change.body = document_build(
		"{ss? sO? sO sO}", "tableId",
		*rest_table_state(table)->id != '\0' ? rest_table_state(table)->id : NULL,
		"baseSnapshotUuid", parent != NULL ? json_object_get(parent->document, "uuid") : NULL,
		"snapshot", document_parse_or_null(snapshot_text(snapshot)), "statistics", statistics);
	return rest_change(&change, may_be_visible);
}

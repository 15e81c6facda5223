/*
 * Every file comes back under a new name, as a hard link or a copy. Under its old name, the drop's
 * DELETE entry would go on hiding it (FileEntry.mergeEntries), and Java would remove it when the
 * drop's snapshot expires (SnapshotDeletion).
 */
#include "action/restore/restore.h"

#include "action/restore/meaning.h"
#include "table/manifest/paths.h"

#define MARK_LENGTH 8

typedef struct Restorer
{
	const TableView *view;
	StagedFiles *staged; /* NULL to check the files only */
	const char *mark;
} Restorer;

/*
 * The mark goes before the extension, and keeps the order of names. In a group of Data Evolution
 * files, that order decides which file the deletion vector belongs to.
 */
static const char *
marked_name(const Restorer *restorer, const char *path)
{
	const char *slash = strrchr(path, '/');
	const char *name = slash != NULL ? slash + 1 : path;
	int stem_length = (int) (name - path + strcspn(name, "."));

	return psprintf("%.*s-%s%s", stem_length, path, restorer->mark, path + stem_length);
}

static void
restore_file(const Restorer *restorer, const Origin *old)
{
	const Storage *storage = restorer->view->table->catalog.storage;

	CHECK_FOR_INTERRUPTS();
	if (!storage_exists(storage, old))
		ereport(
			ERROR, errcode(ERRCODE_UNDEFINED_FILE),
			errmsg("cannot restore the partition: file \"%s\" of Paimon table \"%s\" is gone",
				   old->path, old->table),
			errhint(
				"Snapshot expiration removes the files of dropped partitions, unless a tag keeps them."));
	if (restorer->staged != NULL)
		storage_duplicate(storage, old, origin_create(old->table, marked_name(restorer, old->path)),
						  restorer->staged);
}

static const ManifestEntry *
restore_entry(const Restorer *restorer, const ManifestEntry *old)
{
	const Origin *origin = data_file_origin(restorer->view->table, restorer->view->schema, old);
	ManifestEntry *entry = entry_copy(old);

	restore_file(restorer, origin);
	entry->file.name = marked_name(restorer, old->file.name);
	if (old->file.external_path != NULL)
		entry->file.external_path = marked_name(restorer, old->file.external_path);

	entry->file.extra_files = (StringArray){0};
	array_each(name, old->file.extra_files)
	{
		restore_file(restorer, extra_file_origin(old, origin, name));
		array_push(entry->file.extra_files, marked_name(restorer, name));
	}
	return entry;
}

static const IndexEntry *
restore_index(const Restorer *restorer, const IndexEntry *old)
{
	IndexEntry *index = memcpy(palloc(sizeof(IndexEntry)), old, sizeof(IndexEntry));

	if (old->global_index != NULL && old->global_index->source_meta.data != NULL &&
		schema_has_primary_key(restorer->view->schema))
		fail_unsupported("restore a partition of", restorer->view->table->name,
						 "an index of the type \"%s\", which names data files,", old->type);
	restore_file(restorer, index_file_origin(restorer->view->table, restorer->view->schema, old));
	index->name = marked_name(restorer, old->name);
	if (old->external_path != NULL)
		index->external_path = marked_name(restorer, old->external_path);

	if (old->ranges.count > 0)
		memset(&index->ranges, 0, sizeof(index->ranges));
	array_each(old_range, old->ranges)
	{
		DeletionVectorRange *range =
			memcpy(palloc(sizeof(DeletionVectorRange)), old_range, sizeof(DeletionVectorRange));

		range->data_file = marked_name(restorer, old_range->data_file);
		array_push(index->ranges, range);
	}
	return index;
}

PartitionChange *
restore_partition(const TableView *view, StagedFiles *staged, const PartitionState *old,
				  const PartitionState *current)
{
	Restorer restorer = {view, staged, pnstrdup(random_uuid(), MARK_LENGTH)};
	PartitionChange *change = change_create(current, PREMISE_ONLY_POSTPONED_WRITES);

	/* An expiry can have left hash index files without any data file. */
	array_push_all(change->indexes_removed, current->indexes);
	array_each(entry, old->files)
		array_push(change->added, restore_entry(&restorer, entry));
	array_each(index, old->indexes)
		array_push(change->indexes_added, restore_index(&restorer, index));
	return change;
}

const PartitionState *
check_restore(const TableView *view, const PartitionState *old)
{
	const TableSchema *schema = view->schema;
	PartitionState *wanted = unconstify(PartitionState *, old);
	PartitionQuery query = partition_query_for(schema, (PartitionArray){&wanted, 1, 1});
	PartitionSet found = view_partitions(view, &query);
	const PartitionState *current = partitions_provide(&found, schema, old->row, schema->origin);

	if (current->files.count > 0)
		ereport(
			ERROR, errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
			errmsg("cannot restore %s of Paimon table \"%s\": it has rows",
				   partition_describe(schema, current), view->table->name),
			errhint(
				"Drop it first, or read its old rows through a foreign table with the option \"snapshot_id\"."));
	require_same_meaning(view->table, schema, old);
	restore_partition(view, NULL, old, current);
	return current;
}

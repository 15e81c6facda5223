#include "commit/manifest_merge.h"

#include "table/manifest/manifest_reader.h"
#include "table/schema/options.h"

typedef struct Merged
{
	const ManifestEntry *entry;
	bool cancelled;
} Merged;

/* Where the last manifests begin that together stay under the target size. */
static int
start_of_small_tail(const TableSchema *schema, ManifestMetaArray manifests)
{
	int64 room = manifest_target_size(schema);
	int start = manifests.count;

	while (start > 0 && manifests.items[start - 1]->size >= 0 &&
		   manifests.items[start - 1]->size < room)
		room -= manifests.items[--start]->size;
	return start;
}

/* Returns false, and writes nothing, if an entry has a field that we would lose. */
static bool
rewrite(ManifestWriter *writer, const Table *table, ManifestMetaArray manifests)
{
	ArrayOf(Merged *) entries = {0};
	Map *added = map_create();
	StringInfo text = makeStringInfo();

	for (int i = 0; i < manifests.count; i++)
	{
		ManifestReader *reader;

		manifests_prefetch(table, manifests, i);
		reader = manifest_open(table, manifests.items[i]);
		for (const ManifestEntry *entry; (entry = manifest_next(reader)) != NULL;)
		{
			Bytes identity = entry_identity(entry, text);
			Merged *merged = map_get(added, identity);

			if (entry->provenance.unknown_field != NULL)
				return false;

			/* A DELETE whose ADD lies in an earlier manifest has to stay. */
			if (entry->kind == ENTRY_DELETE && merged != NULL && !merged->cancelled)
			{
				merged->cancelled = true;
				continue;
			}
			merged = palloc0(sizeof(Merged));
			merged->entry = manifest_keep(reader);
			array_push(entries, merged);
			if (merged->entry->kind == ENTRY_ADD)
				map_put(added, bytes_copy(identity), merged);
		}
	}
	array_each(merged, entries)
		if (!merged->cancelled)
			manifest_writer_add(writer, merged->entry, merged->entry->kind);
	return true;
}

ManifestMetaArray
manifests_merge(FileMaker *maker, ManifestMetaArray manifests)
{
	const TableSchema *schema = maker->schema;
	int start = start_of_small_tail(schema, manifests);
	ManifestWriter *writer = manifest_writer_create(maker);
	ManifestMetaArray result = {0};
	ManifestMetaArray written;

	if (manifests.count - start < Max(option_integer(schema, OPTION_MANIFEST_MERGE_MIN_COUNT), 2) ||
		(option_boolean(schema, OPTION_WRITE_ONLY) &&
		 option_boolean(schema, OPTION_MANIFEST_MERGE_SKIP_ON_WRITE_ONLY)) ||
		!rewrite(writer, maker->table,
				 (ManifestMetaArray){manifests.items + start, manifests.count - start}))
		return manifests;

	written = manifest_writer_finish(writer);
	for (int i = 0; i < start; i++)
		array_push(result, manifests.items[i]);
	array_push_all(result, written);
	return result;
}

bool
manifests_name_removed_files(ManifestMetaArray manifests)
{
	array_each(manifest, manifests)
		if (manifest->deleted_count > 0)
			return true;
	return false;
}

static ManifestMetaArray
those_with(ManifestMetaArray manifests, EntryKind kind)
{
	ManifestMetaArray chosen = {0};

	array_each(manifest, manifests)
		if ((kind == ENTRY_ADD ? manifest->added_count : manifest->deleted_count) != 0)
			array_push(chosen, manifest);
	return chosen;
}

static Map *
read_removed_identities(const Table *table, ManifestMetaArray manifests)
{
	Map *removed = map_create();
	StringInfo text = makeStringInfo();

	for (int i = 0; i < manifests.count; i++)
	{
		ManifestReader *reader;

		manifests_prefetch(table, manifests, i);
		reader = manifest_open(table, manifests.items[i]);
		for (const ManifestEntry *entry; (entry = manifest_next(reader)) != NULL;)
			if (entry->kind == ENTRY_DELETE)
				map_put(removed, bytes_copy(entry_identity(entry, text)), manifests.items[i]);
	}
	return removed;
}

/* Returns how many entries are live, and writes those unless the writer is NULL. */
static int64
copy_live_entries(const Table *table, const ManifestMeta *manifest, Map *removed,
				  ManifestWriter *writer)
{
	ManifestReader *reader = manifest_open(table, manifest);
	StringInfo text = makeStringInfo();
	int64 count = 0;

	for (const ManifestEntry *entry; (entry = manifest_next(reader)) != NULL;)
	{
		CHECK_FOR_INTERRUPTS();
		if (entry->kind == ENTRY_DELETE || map_get(removed, entry_identity(entry, text)) != NULL)
			continue;
		if (writer != NULL)
			manifest_writer_add(writer, entry, ENTRY_ADD);
		count++;
	}
	return count;
}

ManifestMetaArray
manifests_purge(FileMaker *maker, ManifestMetaArray manifests)
{
	Map *removed = read_removed_identities(maker->table, those_with(manifests, ENTRY_DELETE));
	ManifestMetaArray adding = those_with(manifests, ENTRY_ADD);
	ManifestWriter *writer = manifest_writer_create(maker);

	for (int i = 0; i < adding.count; i++)
	{
		const ManifestMeta *manifest = adding.items[i];

		manifests_prefetch(maker->table, adding, i);
		if (manifest->deleted_count == 0 &&
			copy_live_entries(maker->table, manifest, removed, NULL) == manifest->added_count)
			manifest_writer_reuse(writer, manifest);
		else
			copy_live_entries(maker->table, manifest, removed, writer);
	}
	return manifest_writer_finish(writer);
}

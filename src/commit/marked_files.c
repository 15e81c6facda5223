#include "commit/marked_files.h"

#include "format/file_index/container.h"
#include "table/manifest/deletion_vector.h"

static bool
has_new_marks(const ManifestEntry *entry, Map *before, Map *after)
{
	const DeletionVectorPlace *old_place = map_get(before, bytes_of_string(entry->file.name));
	const DeletionVectorPlace *new_place = map_get(after, bytes_of_string(entry->file.name));

	return new_place != NULL &&
		   (old_place == NULL || old_place->range->cardinality != new_place->range->cardinality);
}

static const ManifestEntry *
renew_entry(const ManifestEntry *entry, int64 snapshot_id)
{
	ManifestEntry *renewed = entry_copy(entry);
	Bytes index = entry->file.embedded_index;
	StringInfo out = makeStringInfo();

	if (index.size == 0)
		index = file_index_head((FileIndexListingArray){0});
	else
		index.size = file_index_end(input_of_bytes(index, entry->provenance.origin));
	append_bytes(out, index.data, index.size);
	append_le64(out, snapshot_id);
	renewed->file.embedded_index = bytes_of_buffer(out);
	return renewed;
}

const PartitionChange *
renew_marked_files(const PartitionChange *change, const PartitionState *in_parent,
				   int64 snapshot_id)
{
	Map *before = partition_deletion_vectors(in_parent);
	Map *after = partition_deletion_vectors(&(PartitionState){.indexes = change->indexes_added});
	EntryArray staying = entries_without(in_parent->files, change->removed);
	PartitionChange *copy = change_shallow_copy(change);

	copy->added = copy->removed = (EntryArray){0};
	array_push_all(copy->added, change->added);
	array_push_all(copy->removed, change->removed);

	/* An embedded index would hide one that is an extra file. */
	array_each(entry, staying)
		if (has_new_marks(entry, before, after) && entry->file.extra_files.count == 0)
		{
			array_push(copy->removed, entry);
			array_push(copy->added, renew_entry(entry, snapshot_id));
		}
	return copy;
}

#include "action/edit/editing.h"

#include "base/settings.h"
#include "read/segment_reader.h"

BucketTarget
editing_target(const Editing *editing, const Segment *segment)
{
	const ManifestEntry *anchor = segment->anchor;

	return (BucketTarget){.partition = anchor->partition,
						  .bucket = (int) anchor->bucket,
						  .total_buckets = (int) anchor->total_buckets,
						  .name_prefix = data_file_prefix(editing->schema),
						  .memory_limit = maintenance_memory_limit() / 4,
						  .is_one_file = true};
}

BatchSource *
editing_read_all(const Editing *editing, const Segment *segment, FieldArray columns)
{
	Segment *whole = memcpy(palloc(sizeof(Segment)), segment, sizeof(Segment));

	whole->deletion_vector = (DeletionVectorPlace){0};
	return segment_reader_open(&editing->raw_spec, whole, columns, editing->raw_spec.filter, 0,
							   segment->anchor->file.row_count);
}

Bitmap *
editing_stored_deletions(const Editing *editing, const Segment *segment)
{
	return segment->deletion_vector.index != NULL
			   ? deletion_vector_read(editing->view->table, editing->schema,
									  segment->deletion_vector, segment->anchor->file.row_count)
			   : bitmap_create();
}

bool
editing_has_deleted(const Editing *editing, int64 address)
{
	return editing->view->deleted != NULL &&
		   bitmap_count_range(editing->view->deleted, address, 1) > 0;
}

/* Another part of the statement, or a trigger, may have deleted the row since it was edited. */
const RowEdit *
editing_find(const Editing *editing, int64 address)
{
	NewValues *edits = editing->edits;

	while (edits->current.address < address)
		new_values_advance(edits);
	return edits->current.address == address && !editing_has_deleted(editing, address)
			   ? &edits->current
			   : NULL;
}

void
editing_apply(const Editing *editing, const RowEdit *edit, Value *row)
{
	for (int i = 0; i < editing->schema->fields.count; i++)
		if (edit->is_set[i])
			row[i] = edit->values[i];
}

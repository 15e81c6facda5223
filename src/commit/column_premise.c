#include "commit/column_premise.h"

#include "table/manifest/file_columns.h"

static bool
share_row_ids(const DataFile *a, const DataFile *b)
{
	return a->first_row_id < end_row_id(b) && b->first_row_id < end_row_id(a);
}

bool
has_column_update(EntryArray removed, EntryArray arrived)
{
	int64 end = 0;

	array_each(entry, removed)
		end = Max(end, end_row_id(&entry->file));
	array_each(late, arrived)
	{
		CHECK_FOR_INTERRUPTS();
		if (late->file.first_row_id >= end)
			continue;
		array_each(entry, removed)
			if (share_row_ids(&late->file, &entry->file))
				return true;
	}
	return false;
}

/*
 * A normal file must have exactly the rows of a live group, or readers fail or see rows that are
 * gone. A blob file need only lie within one.
 */
static bool
fits_a_group(const DataFile *ours, EntryArray files)
{
	array_each(entry, files)
	{
		const DataFile *group = &entry->file;

		if (file_is_normal(group) && group->first_row_id <= ours->first_row_id &&
			end_row_id(ours) <= end_row_id(group) &&
			(file_is_blob(ours) || group->row_count == ours->row_count))
			return true;
	}
	return false;
}

static bool
share_columns(const TableView *base, const ManifestEntry *a, const ManifestEntry *b)
{
	array_each(field, base->schema->fields)
		if (file_field(base->table, a, field->id) != NULL &&
			file_field(base->table, b, field->id) != NULL)
			return true;
	return false;
}

/*
 * As Java's RowIdColumnConflictChecker. A compaction's file has the highest sequence number of
 * those that it joins, which tells whether one of them was an update that we have not seen.
 */
bool
column_files_still_apply(const TableView *base, EntryArray revised, EntryArray seen, EntryArray now)
{
	EntryArray arrived = entries_without(now, seen);

	array_each(ours, revised)
	{
		CHECK_FOR_INTERRUPTS();
		if (!fits_a_group(&ours->file, now) && fits_a_group(&ours->file, seen))
			return false;
		array_each(late, arrived)
			if (share_row_ids(&late->file, &ours->file) &&
				(late->file.source != SOURCE_COMPACT ||
				 late->file.max_sequence > view_snapshot_id(base)) &&
				share_columns(base, late, ours))
				return false;
	}
	return true;
}

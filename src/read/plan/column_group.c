#include "read/plan/column_group.h"

#include "table/manifest/file_stats.h"

static const DataFile *
file_at(const void *item)
{
	return &(*(const ManifestEntry *const *) item)->file;
}

static int
by_range_then_oldest(const void *a, const void *b, void *unused)
{
	const DataFile *left = file_at(a);
	const DataFile *right = file_at(b);

	if (left->first_row_id != right->first_row_id)
		return THREE_WAY(left->first_row_id, right->first_row_id);
	if (left->max_sequence != right->max_sequence)
		return THREE_WAY(left->max_sequence, right->max_sequence);
	return strcmp(left->name, right->name);
}

/* Files with the same sequence number stay in the order of the manifests, as in Java. */
static void
add_newest_first(Segment *segment, const ManifestEntry *entry)
{
	int at = segment->files.count;

	array_push(segment->files, entry);
	for (; at > 0 && segment->files.items[at - 1]->file.max_sequence < entry->file.max_sequence;
		 at--)
		segment->files.items[at] = segment->files.items[at - 1];
	segment->files.items[at] = entry;
}

/*
 * Makes a segment for each range of row ids, with no files yet. Its anchor is the oldest normal
 * file, and among equals the one with the least name (Java's DataEvolutionUtils).
 */
static SegmentArray
create_groups(EntryArray files)
{
	EntryArray normal = {0};
	SegmentArray groups = {0};

	array_each(entry, files)
	{
		if (entry->file.first_row_id == NULL_INTEGER)
			fail_damaged(entry->provenance.origin, "its entry for \"%s\" has no first row id",
						 entry->file.name);
		if (file_is_normal(&entry->file) && entry->file.row_count > 0)
			array_push(normal, entry);
	}
	array_sort(normal, by_range_then_oldest, NULL);

	array_each(entry, normal)
	{
		const DataFile *anchor = groups.count > 0 ? &array_last(groups)->anchor->file : NULL;

		if (anchor == NULL || entry->file.first_row_id >= end_row_id(anchor))
		{
			array_push(groups, segment_of_file(entry));
			array_last(groups)->files.count = 0;
		}
		else if (entry->file.first_row_id != anchor->first_row_id ||
				 entry->file.row_count != anchor->row_count)
			fail_damaged(entry->provenance.origin,
						 "the row ids of \"%s\" and \"%s\" overlap without being the same",
						 anchor->name, entry->file.name);
	}
	return groups;
}

static int
first_group_ending_after(SegmentArray groups, int64 row_id)
{
	int low = 0;

	for (int high = groups.count; low < high;)
	{
		int middle = (low + high) / 2;

		Assert(middle == 0 || end_row_id(&groups.items[middle - 1]->anchor->file) <=
								  groups.items[middle]->anchor->file.first_row_id);
		if (end_row_id(&groups.items[middle]->anchor->file) <= row_id)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

SegmentArray
group_column_files(EntryArray files)
{
	SegmentArray groups = create_groups(files);

	if (groups.count == 0)
		return groups;

	/* A blob file can reach into several groups. */
	array_each(entry, files)
	{
		CHECK_FOR_INTERRUPTS();
		for (int i = first_group_ending_after(groups, entry->file.first_row_id);
			 entry->file.row_count > 0 && i < groups.count &&
			 groups.items[i]->anchor->file.first_row_id < end_row_id(&entry->file);
			 i++)
			add_newest_first(groups.items[i], entry);
	}
	return groups;
}

const ManifestEntry *
segment_file_holding(Table *table, const Segment *segment, const Field *field)
{
	array_each(entry, segment->files)
		if ((entry == segment->anchor || file_is_normal(&entry->file)) &&
			file_field(table, entry, field->id) != NULL)
			return entry;
	return NULL;
}

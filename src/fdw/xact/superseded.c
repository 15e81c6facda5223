#include "fdw/xact/superseded.h"

/* By name, since a file that only moves to another level is both removed and added. */
static StringArray
names_of_added_files(PartitionChangeArray changes)
{
	StringArray names = {0};

	array_each(change, changes)
	{
		array_each(entry, change->added)
		{
			array_push(names, entry->file.name);
			array_push_all(names, entry->file.extra_files);
		}
		array_each(entry, change->changelog)
			array_push(names, entry->file.name);
		array_each(index, change->indexes_added)
			array_push(names, index->name);
	}
	return names;
}

static Map *
superseded_names(PartitionChangeArray all, PartitionChangeArray published)
{
	StringArray written = names_of_added_files(all);
	StringArray kept = names_of_added_files(published);
	Map *superseded = map_create();

	array_each(name, written)
		map_put(superseded, bytes_of_string(name), name);
	array_each(name, kept)
		map_remove(superseded, bytes_of_string(name));
	return superseded;
}

void
discard_superseded_files(const WriteSet *set, PartitionChangeArray last,
						 PartitionChangeArray published)
{
	PartitionChangeArray all = {0};
	Map *superseded;

	array_each(made, set->changes)
		array_push(all, made.change);
	array_push_all(all, last);
	superseded = superseded_names(all, published);

	/* A restore adds files that are not ours, and those are not staged. */
	array_each(step, set->steps)
		staged_files_discard_named(step->staged, superseded);
}

void
discard_superseded_in_review(const Review *review)
{
	if (review->prelude.count > 0)
		staged_files_discard_named(
			review->staged, superseded_names(review->prelude, changes_combine(review->prelude)));
}

#include "read/plan/split.h"

/* Each piece opens the file and reads its dictionaries again. */
#define MIN_PIECE_ROWS 100000

Segment *
segment_of_file(const ManifestEntry *entry)
{
	Segment *segment = palloc(sizeof(Segment));

	*segment = (Segment){.anchor = entry, .first_address = NO_ADDRESS};
	array_push(segment->files, entry);
	return segment;
}

Split *
split_of_segment(Segment *segment)
{
	Split *split = palloc(sizeof(Split));

	*split = (Split){.run_count = 1, .end_row = segment->anchor->file.row_count};
	array_push(split->segments, segment);
	return split;
}

bool
split_combines_records(const TableSchema *schema, const Split *split)
{
	return split->run_count > 1 && schema->engine != ENGINE_DEDUPLICATE &&
		   schema->engine != ENGINE_FIRST_ROW;
}

int64
split_row_count(const Split *split)
{
	int64 count = 0;

	if (split->segments.count == 1)
		return split->end_row - split->first_row;
	array_each(segment, split->segments)
		count += segment->anchor->file.row_count;
	return count;
}

int64
split_live_row_count(const TableView *view, const Split *split)
{
	const Segment *segment = split->segments.items[0];
	const DataFile *file = &segment->anchor->file;
	int64 deleted =
		segment->deletion_vector.index != NULL ? segment->deletion_vector.range->cardinality : 0;

	/* A deletion vector's count is that of the whole file, and older writers did not record it. */
	if (split->segments.count > 1 || split->in_second_branch ||
		(schema_has_primary_key(view->schema) && file->retraction_count != 0) || deleted < 0 ||
		deleted > file->row_count || (deleted > 0 && split_row_count(split) != file->row_count))
		return UNKNOWN_COUNT;
	if (view->deleted != NULL && segment->first_address != NO_ADDRESS)
		deleted += bitmap_count_range(view->deleted, segment->first_address + split->first_row,
									  split_row_count(split));
	return split_row_count(split) - deleted;
}

static int
larger_first(const void *a, const void *b, void *unused)
{
	return THREE_WAY(split_row_count(*(Split *const *) b), split_row_count(*(Split *const *) a));
}

/*
 * Each piece is half of one process's share of what remains. So the pieces shrink, and the
 * processes finish at about the same time.
 */
SplitArray
splits_balance(SplitArray splits, int process_count)
{
	SplitArray balanced = {0};
	int64 remaining = 0;

	array_each(split, splits)
		remaining += split_row_count(split);
	array_sort(splits, larger_first, NULL);
	array_each(split, splits)
	{
		Split *rest = memcpy(palloc(sizeof(Split)), split, sizeof(Split));

		while (split->segments.count == 1)
		{
			int64 rows = Max(remaining / process_count / 2, MIN_PIECE_ROWS);
			Split *piece;

			if (split_row_count(rest) < rows + MIN_PIECE_ROWS / 2)
				break;
			piece = memcpy(palloc(sizeof(Split)), rest, sizeof(Split));
			rest->first_row = piece->end_row = piece->first_row + rows;
			remaining -= rows;
			array_push(balanced, piece);
		}
		remaining -= split_row_count(rest);
		array_push(balanced, rest);
	}
	array_sort(balanced, larger_first, NULL);
	return balanced;
}

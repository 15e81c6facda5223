/* Splits as bytes, for another process. Files are encoded as they are in a manifest. */
#include "read/plan/split.h"

static void
serialize_segment(const Segment *segment, StringInfo out)
{
	append_zigzag(out, segment->first_address);
	append_zigzag(out, segment->run);
	append_byte(out, segment->ranked_by_file);
	append_zigzag(out, segment->files.count);
	array_each(entry, segment->files)
	{
		append_byte(out, entry == segment->anchor);
		avro_encode(&manifest_entry_record, entry, out);
	}

	append_byte(out, segment->deletion_vector.index != NULL);
	if (segment->deletion_vector.index != NULL)
	{
		IndexEntry index = *segment->deletion_vector.index;
		const DeletionVectorRange *range = segment->deletion_vector.range;

		index.ranges.items = &range;
		index.ranges.count = 1;
		avro_encode(&index_entry_record, &index, out);
	}
}

void
split_serialize(const Split *split, StringInfo out)
{
	append_zigzag(out, split->run_count);
	append_zigzag(out, split->first_row);
	append_zigzag(out, split->end_row);
	append_byte(out, split->in_second_branch);
	array_each(segment, split->segments)
		serialize_segment(segment, out);
}

static Segment *
deserialize_segment(Cursor *cursor)
{
	Segment *segment = palloc0(sizeof(Segment));

	segment->first_address = cursor_zigzag(cursor);
	segment->run = (int) cursor_zigzag(cursor);
	segment->ranked_by_file = cursor_byte(cursor);
	for (int64 files = cursor_zigzag(cursor); files > 0; files--)
	{
		bool is_anchor = cursor_byte(cursor);

		array_push(segment->files, entry_decode(cursor));
		if (is_anchor)
			segment->anchor = array_last(segment->files);
	}
	if (cursor_byte(cursor))
	{
		const IndexEntry *index = index_entry_decode(cursor);

		segment->deletion_vector = (DeletionVectorPlace){index, index->ranges.items[0]};
	}
	return segment;
}

Split *
split_deserialize(Cursor cursor)
{
	Split *split = palloc0(sizeof(Split));

	split->run_count = (int) cursor_zigzag(&cursor);
	split->first_row = cursor_zigzag(&cursor);
	split->end_row = cursor_zigzag(&cursor);
	split->in_second_branch = cursor_byte(&cursor);
	while (cursor_remaining(&cursor) > 0)
		array_push(split->segments, deserialize_segment(&cursor));
	return split;
}

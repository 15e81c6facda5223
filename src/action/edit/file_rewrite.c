/*
 * With row tracking, a row that leaves its first file takes its id and its sequence number along,
 * as two more columns. A changed row's number is NULL there, which readers take for the file's
 * highest, and the commit makes that the id of its snapshot (RowTrackingCommitUtils).
 */
#include "action/edit/file_rewrite.h"

#include "read/segment_reader.h"
#include "write/file/data_writer.h"
#include "write/file/row_buffer.h"

typedef struct FileRewrite
{
	const Editing *editing;
	const Segment *segment;
	FieldArray columns; /* compaction_columns(), and then the address */
	int address_column;
	bool keeps_row_ids;
	bool was_revised; /* an earlier statement has changed rows of it */
	bool has_changed_rows;
	Value *row;
	RowBuffer *buffer;
	DataWriter *writer;
} FileRewrite;

static FileRewrite
begin_file(const Editing *editing, const Segment *segment)
{
	FileRewrite rewrite = {editing, segment, compaction_columns(editing->schema)};

	rewrite.address_column = fields_include(&rewrite.columns, &row_address_field);
	rewrite.keeps_row_ids =
		editing->schema->row_tracking && !has_provisional_row_ids(editing->view, segment->anchor);
	rewrite.was_revised = rewrite.keeps_row_ids &&
						  segment->anchor->file.max_sequence == provisional_sequence(editing->view);
	rewrite.row = palloc(rewrite.columns.count * sizeof(Value));
	return rewrite;
}

/* The edit may be NULL. */
static void
fetch_row(const FileRewrite *rewrite, Batch *batch, int number, const RowEdit *edit)
{
	const Editing *editing = rewrite->editing;
	Value *sequence = &rewrite->row[rewrite->address_column - 1];

	batch_row(batch, number, rewrite->address_column, rewrite->row);
	if (edit != NULL)
		editing_apply(editing, edit, rewrite->row);
	if (rewrite->keeps_row_ids &&
		(edit != NULL ||
		 (rewrite->was_revised && sequence->integer == provisional_sequence(editing->view))))
		*sequence = NULL_VALUE;
}

static int64
address_of(const FileRewrite *rewrite, Batch *batch, int number)
{
	return vector_integer(batch_column(batch, rewrite->address_column), number);
}

static bool
has_edits(const FileRewrite *rewrite, Batch *batch)
{
	const Selection *selection = &batch->selection;
	int64 first = address_of(rewrite, batch, selection->rows[0]);

	return bitmap_count_range(rewrite->editing->edits->addresses, first,
							  selection->rows[selection->count - 1] - selection->rows[0] + 1) > 0;
}

static void
rewrite_row(FileRewrite *rewrite, Batch *batch, int number)
{
	const Editing *editing = rewrite->editing;
	const ManifestEntry *anchor = rewrite->segment->anchor;
	const RowEdit *edit = editing_find(editing, address_of(rewrite, batch, number));

	fetch_row(rewrite, batch, number, edit);
	if (edit != NULL && (leaves_partition(editing->new_rows, edit, anchor) ||
						 leaves_bucket(editing->new_rows, edit, rewrite->row, anchor)))
	{
		new_rows_add(editing->new_rows, rewrite->row, rewrite->keeps_row_ids);
		if (editing->method != EDIT_KEEPING_POSITIONS)
			return;
		bitmap_add(editing->marked, edit->address);
		fetch_row(rewrite, batch, number, NULL);
	}
	else
		rewrite->has_changed_rows |= edit != NULL;
	if (row_buffer_add(rewrite->buffer, rewrite->row))
		data_writer_append_buffer(rewrite->writer, rewrite->buffer);
}

static void
rewrite_rows(FileRewrite *rewrite, BatchSource *rows)
{
	for (Batch *batch; (batch = rows->next(rows)) != NULL;)
	{
		if (!rewrite->was_revised && !has_edits(rewrite, batch))
		{
			data_writer_append(rewrite->writer, batch, &batch->selection);
			continue;
		}
		for (int i = 0; i < batch->selection.count; i++)
			rewrite_row(rewrite, batch, batch->selection.rows[i]);
		data_writer_append_buffer(rewrite->writer, rewrite->buffer);
	}
}

/*
 * A file above level 0 is one that Java has clustered by some columns. It still is with fewer rows,
 * but not with other values.
 */
static void
add_successor(const FileRewrite *rewrite, ManifestEntry *entry, PartitionChange *change)
{
	const DataFile *old = &rewrite->segment->anchor->file;
	DataFile *file = &entry->file;

	file->level = rewrite->has_changed_rows ? 0 : old->level;
	file->min_sequence = old->min_sequence;
	file->max_sequence = old->max_sequence;
	if (rewrite->keeps_row_ids && (rewrite->has_changed_rows || rewrite->was_revised))
	{
		file->max_sequence = provisional_sequence(rewrite->editing->view);
		array_push(change->revised, entry);
	}
	else if (has_provisional_row_ids(rewrite->editing->view, rewrite->segment->anchor))
	{
		file->first_row_id = old->first_row_id;
		array_push(change->provisional, entry);
	}
	array_push(change->added, entry);
}

/* The successor has no deletion vector, so the rows that the old one hides are marked anew. */
static void
pass_on_addresses(const FileRewrite *rewrite, const ManifestEntry *successor)
{
	const Editing *editing = rewrite->editing;
	const Segment *segment = rewrite->segment;

	address_book_pass_on(editing->view->addresses, successor, segment->first_address);
	bitmap_add_slice(editing->marked, editing_stored_deletions(editing, segment),
					 -segment->first_address, segment_end_address(segment));
}

void
rewrite_file(const Editing *editing, const Segment *segment, PartitionChange *change)
{
	FileRewrite rewrite = begin_file(editing, segment);
	bool keeps_positions = editing->method == EDIT_KEEPING_POSITIONS;
	BucketTarget target = editing_target(editing, segment);
	EntryArray written;

	target.has_row_ids = rewrite.keeps_row_ids;
	rewrite.writer = data_writer_create(editing->maker, target);
	rewrite.buffer = row_buffer_create(compaction_columns(editing->schema));
	rewrite_rows(&rewrite, keeps_positions
							   ? editing_read_all(editing, segment, rewrite.columns)
							   : segment_reader_open(&editing->spec, segment, rewrite.columns,
													 editing->spec.filter, 0,
													 segment->anchor->file.row_count));
	written = data_writer_finish(rewrite.writer);

	array_push(change->removed, segment->anchor);
	if (written.count > 0)
		add_successor(&rewrite, entry_copy(written.items[0]), change);
	if (keeps_positions)
		pass_on_addresses(&rewrite, written.items[0]);
}

void
take_out_edited_rows(const Editing *editing, const Segment *segment)
{
	FileRewrite rewrite = begin_file(editing, segment);
	int64 left = bitmap_count_range(editing->edits->addresses, segment->first_address,
									segment->anchor->file.row_count);
	BatchSource *rows =
		segment_reader_open(&editing->spec, segment, rewrite.columns, editing->spec.filter, 0,
							segment->anchor->file.row_count);

	for (Batch *batch; left > 0 && (batch = rows->next(rows)) != NULL;)
		for (int i = 0, count = has_edits(&rewrite, batch) ? batch->selection.count : 0; i < count;
			 i++)
		{
			int number = batch->selection.rows[i];
			const RowEdit *edit = editing_find(editing, address_of(&rewrite, batch, number));

			if (edit == NULL)
				continue;
			fetch_row(&rewrite, batch, number, edit);
			new_rows_add(editing->new_rows, rewrite.row, rewrite.keeps_row_ids);
			bitmap_add(editing->marked, edit->address);
			left--;
		}
}

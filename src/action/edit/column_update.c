#include "action/edit/column_update.h"

#include "read/column/blob_column.h"
#include "table/manifest/file_columns.h"
#include "table/schema/options.h"
#include "write/file/blob_files.h"
#include "write/file/data_writer.h"
#include "write/file/row_buffer.h"

/* One BLOB column of the group. */
typedef struct BlobUpdate
{
	const Field *field;
	EntryArray own_files; /* that the transaction has written */
	bool has_stored_files;
	ColumnReader *own;
	ColumnReader *all; /* NULL until a row moves */
	BlobFiles *files;  /* NULL until an edit sets it */
	int64 written_rows;
} BlobUpdate;

typedef struct ColumnUpdate
{
	const Editing *editing;
	const Segment *group;
	BucketTarget target;
	const ManifestEntry *own_file; /* the normal one that the transaction has written; or NULL */
	ArrayOf(BlobUpdate *) blobs;
	BlobWindow *window;
	bool may_move_rows;
	Value *row;
	RowBuffer *buffer;
	DataWriter *writer; /* NULL if no normal file is needed */
} ColumnUpdate;

static bool
is_own(const ColumnUpdate *update, const ManifestEntry *entry)
{
	return entry->file.max_sequence == provisional_sequence(update->editing->view);
}

static bool
holds(const ColumnUpdate *update, const ManifestEntry *entry, const Field *field)
{
	return file_field(update->editing->view->table, entry, field->id) != NULL;
}

static BlobUpdate *
begin_blob(const ColumnUpdate *update, const Field *field)
{
	BlobUpdate *blob = palloc0(sizeof(BlobUpdate));
	Segment own = *update->group;

	blob->field = field;
	array_each(entry, update->group->files)
	{
		if (!file_is_blob(&entry->file) || !holds(update, entry, field))
			continue;
		if (is_own(update, entry))
			array_push(blob->own_files, entry);
		else
			blob->has_stored_files = true;
	}
	own.files = blob->own_files;
	if (own.files.count > 0)
		blob->own = blob_column_open(&update->editing->raw_spec, &own, field);
	return blob;
}

/* Java yields a placeholder as it is unless an older file lies under it. */
static void
keep_blobs_until(const ColumnUpdate *update, BlobUpdate *blob, int64 end)
{
	for (; blob->written_rows < end; blob->written_rows++)
		if (blob->own != NULL && blob_column_settles(blob->own, blob->written_rows))
			blob_files_copy(blob->files, blob_column_locate(blob->own, blob->written_rows),
							update->window);
		else if (blob->has_stored_files)
			blob_files_skip(blob->files);
		else
			blob_files_put(blob->files, NULL_VALUE);
}

static void
set_blobs(const ColumnUpdate *update, const RowEdit *edit)
{
	array_each(blob, update->blobs)
	{
		if (!edit->is_set[blob->field->position])
			continue;
		if (blob->files == NULL)
			blob->files = blob_files_create(update->editing->maker, &update->target, blob->field);
		keep_blobs_until(update, blob, edit->address - update->group->first_address);
		blob_files_put(blob->files, edit->values[blob->field->position]);
		blob->written_rows++;
	}
}

static Value
read_blob(const ColumnUpdate *update, BlobUpdate *blob, int64 position)
{
	static const Selection first_row = {.count = 1};
	Vector vector;

	if (blob->all == NULL)
		blob->all = blob_column_open(&update->editing->raw_spec, update->group, blob->field);
	blob->all->read(blob->all, position, 1, &first_row, &vector);
	return vector_value(&vector, 0);
}

/* Row ids are positions, so in another partition the row has a new one. */
static void
move_row(const ColumnUpdate *update, const RowEdit *edit)
{
	const Editing *editing = update->editing;

	array_each(blob, update->blobs)
		if (!edit->is_set[blob->field->position])
			update->row[blob->field->position] =
				read_blob(update, blob, edit->address - update->group->first_address);
	editing_apply(editing, edit, update->row);
	new_rows_add(editing->new_rows, update->row, false);
	bitmap_add(editing->marked, edit->address);
}

/* Unless the row moves, only the columns of the new file are decoded. */
static void
update_row(const ColumnUpdate *update, Batch *batch, int number, int64 address)
{
	const Editing *editing = update->editing;
	const RowEdit *edit = editing_find(editing, address);

	if (edit != NULL && leaves_partition(editing->new_rows, edit, update->group->anchor))
	{
		batch_row(batch, number, editing->schema->fields.count, update->row);
		move_row(update, edit);
		edit = NULL;
	}
	if (edit != NULL)
		set_blobs(update, edit);
	if (update->writer == NULL)
		return;
	array_each(field, editing->schema->fields)
		update->row[field->position] = NULL_VALUE;
	array_each(field, update->target.only_fields)
		update->row[field->position] =
			edit != NULL && edit->is_set[field->position]
				? edit->values[field->position]
				: vector_value(batch_column(batch, field->position), number);
	if (row_buffer_add(update->buffer, update->row))
		data_writer_append_buffer(update->writer, update->buffer);
}

/* A column that costs nothing to read stands in for those that are not needed, and for blobs. */
static FieldArray
columns_to_read(const ColumnUpdate *update)
{
	FieldArray columns = {0};

	array_each(field, update->editing->schema->fields)
	{
		bool is_needed = update->may_move_rows
							 ? field->type.kind != TYPE_BLOB
							 : fields_find(update->target.only_fields, field->id) >= 0;

		array_push(columns, is_needed ? field : &value_kind_field);
	}
	return columns;
}

static void
update_rows(const ColumnUpdate *update)
{
	const Editing *editing = update->editing;
	BatchSource *rows = editing_read_all(editing, update->group, columns_to_read(update));
	int64 address = update->group->first_address;

	for (Batch *batch; (batch = rows->next(rows)) != NULL; address += batch->row_count)
	{
		if (bitmap_count_range(editing->edits->addresses, address, batch->row_count) > 0)
		{
			for (int i = 0; i < batch->row_count; i++)
				update_row(update, batch, i, address + i);
			if (update->writer != NULL)
				data_writer_append_buffer(update->writer, update->buffer);
		}
		else if (update->writer != NULL)
			data_writer_append(update->writer, batch, &batch->selection);
	}
}

/* A partition column has one value for all rows of a group, so no update in place changes it. */
static bool
is_changed_in_place(const Editing *editing, const Field *field)
{
	return editing->edits->is_set[field->position] &&
		   fields_find(editing->schema->partition_keys, field->id) < 0;
}

static void
choose_columns(ColumnUpdate *update)
{
	const Editing *editing = update->editing;
	bool needs_file = false;

	array_each(entry, update->group->files)
		if (is_own(update, entry) && file_is_normal(&entry->file))
			update->own_file = entry;
	array_each(field, editing->schema->fields)
	{
		bool is_changed = is_changed_in_place(editing, field);

		update->may_move_rows |= editing->edits->is_set[field->position] && !is_changed;
		if (field->type.kind == TYPE_BLOB)
			array_push(update->blobs, begin_blob(update, field));
		else if (is_changed || (update->own_file != NULL && holds(update, update->own_file, field)))
		{
			array_push(update->target.only_fields, field);
			needs_file |= is_changed;
		}
	}
	if (needs_file)
	{
		update->writer = data_writer_create(editing->maker, update->target);
		update->buffer = row_buffer_create(editing->schema->fields);
	}
}

/*
 * The files are those of one column, in the order of their rows. The commit gives an inserted
 * group its row ids by the order of its files, so all of those are added again, changed or not.
 */
static void
replace_own_files(const ColumnUpdate *update, EntryArray old_files, EntryArray files,
				  PartitionChange *change)
{
	const TableView *view = update->editing->view;
	bool is_inserted = has_provisional_row_ids(view, update->group->anchor);
	int64 row_id = update->group->anchor->file.first_row_id;

	if (files.count == 0 && !is_inserted)
		return;
	if (files.count == 0)
		files = old_files;
	array_push_all(change->removed, old_files);
	array_each(written, files)
	{
		ManifestEntry *entry = entry_copy(written);

		entry->file.min_sequence = entry->file.max_sequence = provisional_sequence(view);
		entry->file.first_row_id = row_id;
		row_id += entry->file.row_count;
		array_push(change->added, entry);
		if (is_inserted)
			array_push(change->provisional, entry);
		else
			array_push(change->revised, entry);
	}
}

void
update_columns(const Editing *editing, const Segment *group, PartitionChange *change)
{
	ColumnUpdate update = {editing, group, editing_target(editing, group),
						   .window = blob_window_create(),
						   .row = palloc(editing->schema->fields.count * sizeof(Value))};
	EntryArray files = {0};

	choose_columns(&update);
	update_rows(&update);

	if (update.writer != NULL)
		files = data_writer_finish(update.writer);
	replace_own_files(&update, (EntryArray){&update.own_file, update.own_file != NULL, 1}, files,
					  change);
	if (files.count > 0 && update.own_file == group->anchor)
		address_book_pass_on(editing->view->addresses, files.items[0], group->first_address);
	array_each(blob, update.blobs)
	{
		files = (EntryArray){0};
		if (blob->files != NULL)
		{
			keep_blobs_until(&update, blob, group->anchor->file.row_count);
			blob_files_finish(blob->files, &files);
		}
		replace_own_files(&update, blob->own_files, files, change);
	}
}

/* One of the index's columns that the statement changes; or NULL. */
static const Field *
stale_column(const Editing *editing, const GlobalIndex *index)
{
	array_each(field, editing->schema->fields)
	{
		bool is_indexed = field->id == index->field_id;

		array_each(id, index->extra_field_ids)
			is_indexed |= field->id == id;
		if (is_indexed && is_changed_in_place(editing, field))
			return field;
	}
	return NULL;
}

void
settle_global_indexes(const Editing *editing, const PartitionState *partition,
					  PartitionChange *change)
{
	const TableSchema *schema = editing->schema;
	TableOptionId option = OPTION_GLOBAL_INDEX_COLUMN_UPDATE_ACTION;

	if (option_is(schema, option, "ignore"))
		return;
	change->premise.conditions |= PREMISE_NO_NEW_GLOBAL_INDEX;
	array_each(index, partition->indexes)
	{
		const Field *field =
			index->global_index != NULL ? stale_column(editing, index->global_index) : NULL;

		if (field == NULL)
			continue;
		if (!option_is(schema, option, "drop_partition_index"))
			ereport(
				ERROR, errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
				errmsg("cannot update column \"%s\" of Paimon table \"%s\": it has a global index",
					   field->name, editing->view->table->name),
				errdetail("Searches by the index would go by the old values."),
				errhint(
					"Set the table's option \"%s\" to drop_partition_index, and build the index again afterwards.",
					option_key(schema, option)));
		array_push(change->indexes_removed, index);
	}
}

#include "action/edit/edit.h"

#include "action/edit/column_update.h"
#include "action/edit/file_rewrite.h"
#include "base/progress.h"
#include "base/settings.h"
#include "read/plan/plan.h"

typedef struct TouchedSegment
{
	const Segment *segment;
	PartitionChange *change; /* of its partition */
} TouchedSegment;

typedef ArrayOf(TouchedSegment) TouchedSegmentArray;

bool
can_mark_rows(Guard *guard)
{
	return guard->schema->deletion_vectors && guard->schema->bucket_mode == BUCKETS_UNAWARE &&
		   (settings.jobs_are_stopped || guard_refusal(guard, OP_DELETE_WHERE, NULL) == NULL);
}

static PartitionArray
touched_partitions(const TableView *view, const Bitmap *rows)
{
	const TableSchema *schema = view->schema;
	PartitionSet wanted = {.by_row = map_create()};
	PartitionArray partitions = {0};
	PartitionQuery query;
	PartitionSet found;

	array_each(anchor, view->addresses->anchors)
	{
		CHECK_FOR_INTERRUPTS();
		if (bitmap_count_range(rows, anchor->first_address, anchor->row_count) > 0)
			partitions_provide(&wanted, schema, anchor->partition, schema->origin);
	}
	query = partition_query_for(schema, wanted.all);
	found = view_partitions(view, &query);
	array_each(partition, wanted.all)
		array_push(partitions, partitions_provide(&found, schema, partition->row, schema->origin));
	return partitions;
}

/* Returns how many of the rows are in the partition. */
static int64
find_segments(const Editing *editing, PartitionChange *change, const Bitmap *rows,
			  TouchedSegmentArray *touched)
{
	SplitArray splits = {0};
	int64 total = 0;

	plan_partition(&editing->spec, change->premise.seen, &splits);
	array_each(split, splits)
	{
		Segment *segment = split->segments.items[0];
		int64 count;

		segment->first_address = address_book_find(editing->view->addresses, segment->anchor);
		if (segment->first_address == NO_ADDRESS)
			continue;
		count = bitmap_count_range(rows, segment->first_address, segment->anchor->file.row_count);
		if (count > 0)
			array_push(*touched, (TouchedSegment){segment, change});
		total += count;
	}
	return total;
}

static int
by_address(const void *a, const void *b, void *unused)
{
	return THREE_WAY(((const TouchedSegment *) a)->segment->first_address,
					 ((const TouchedSegment *) b)->segment->first_address);
}

/* Nobody else can delete a row that the transaction has inserted. */
static void
note_updated_rows(const Editing *editing, TouchedSegment touched)
{
	const DataFile *file = &touched.segment->anchor->file;
	Bitmap *positions;

	if (has_provisional_row_ids(editing->view, touched.segment->anchor))
		return;
	positions = bitmap_create();
	bitmap_add_slice(positions, editing->edits->addresses, touched.segment->first_address,
					 file->row_count);
	bitmap_add_slice(touched.change->updated_rows, positions, -file->first_row_id,
					 end_row_id(file));
}

static void
edit_segment(const Editing *editing, TouchedSegment touched)
{
	MemoryContext context = context_create("Paimon edited files");
	MemoryContext caller = MemoryContextSwitchTo(context);
	PartitionChange *made = change_create(touched.change->premise.seen, 0);

	if (editing->method == EDIT_BY_MARKING)
		take_out_edited_rows(editing, touched.segment);
	else if (editing->method == EDIT_BY_COLUMN_FILES)
	{
		update_columns(editing, touched.segment, made);
		note_updated_rows(editing, touched);
	}
	else
		rewrite_file(editing, touched.segment, made);
	MemoryContextSwitchTo(caller);

	made = change_copy(made, editing->schema->origin);
	array_push_all(touched.change->added, made->added);
	array_push_all(touched.change->removed, made->removed);
	array_push_all(touched.change->provisional, made->provisional);
	array_push_all(touched.change->revised, made->revised);
	MemoryContextDelete(context);
}

/* Java's commit fails on a deletion vector whose file is gone. */
static void
drop_dead_vectors(const Editing *editing, const IndexEntry *index, Map *removed,
				  PartitionChange *change)
{
	const TableView *view = editing->view;
	DeletionVectorWriter *writer;
	MemoryContext context;
	MemoryContext caller;
	InputFile *file;
	bool has_dead = false;

	array_each(range, index->ranges)
		has_dead |= map_get(removed, bytes_of_string(range->data_file)) != NULL;
	if (!has_dead)
		return;
	array_push(change->indexes_removed, index);
	writer = deletion_vector_writer_create(editing->maker, change->partition, index->bucket,
										   &change->indexes_added);
	context = context_create("Paimon deletion vectors");
	caller = MemoryContextSwitchTo(context);
	file = input_open(view->table->catalog.storage,
					  index_file_origin(view->table, view->schema, index));
	array_each(range, index->ranges)
		if (map_get(removed, bytes_of_string(range->data_file)) == NULL)
			deletion_vector_writer_copy(writer, range, deletion_vector_read_record(file, range));
	MemoryContextSwitchTo(caller);
	deletion_vector_writer_finish(writer);
	MemoryContextDelete(context);
}

static void
finish_rewritten_partition(const Editing *editing, PartitionChange *change)
{
	Map *removed = entries_by_name(change->removed);

	change->premise.conditions |= PREMISE_REMOVED_FILES_UNCHANGED;
	array_each(index, change->premise.seen->indexes)
		drop_dead_vectors(editing, index, removed, change);
}

static Editing *
begin_editing(const TableView *view, StagedFiles *staged, EditRequest request)
{
	Editing *editing = palloc(sizeof(Editing));
	TableView *raw_view = memcpy(palloc(sizeof(TableView)), view, sizeof(TableView));

	*editing = (Editing){view,
						 view->schema,
						 request.method,
						 file_maker_create(view->table, view->schema, staged),
						 request.edits,
						 new_rows_create(view),
						 bitmap_create(),
						 {view, view->schema->fields, filter_junction(FILTER_AND),
						  palloc0(sizeof(ScanCounters)), .for_rewrite = true}};
	raw_view->deleted = NULL;
	editing->raw_spec = editing->spec;
	editing->raw_spec.view = raw_view;
	return editing;
}

/* In the order of their addresses. It makes an empty change for each partition. */
static TouchedSegmentArray
find_touched(const Editing *editing, EditRequest request, PartitionChangeArray *changes)
{
	Bitmap *rows = bitmap_create();
	TouchedSegmentArray touched = {0};
	PartitionArray partitions;
	int64 found = 0;

	bitmap_unite(rows, editing->edits->addresses);
	if (request.doomed != NULL)
		bitmap_unite(rows, request.doomed);
	partitions = touched_partitions(editing->view, rows);
	array_each(partition, partitions)
	{
		PartitionChange *change = change_create(partition, 0);
		int64 count = find_segments(editing, change, rows, &touched);

		change->premise.conditions_without_job = request.conditions_without_job;
		if (request.method == EDIT_BY_COLUMN_FILES)
			change->updated_rows = bitmap_create();
		if (count > 0)
			array_push(*changes, change);
		found += count;
	}
	if (found < bitmap_count(rows))
		ereport(
			ERROR, errcode(ERRCODE_TRIGGERED_DATA_CHANGE_VIOLATION),
			errmsg(
				"rows of Paimon table \"%s\" were replaced by an operation that the current command triggered",
				editing->view->table->name),
			errhint("Rescale, drop and restore partitions in statements of their own."));
	array_sort(touched, by_address, NULL);
	return touched;
}

EditResult
edit_rows(const TableView *view, StagedFiles *staged, EditRequest request)
{
	Editing *editing = begin_editing(view, staged, request);
	PartitionChangeArray changes = {0};
	TouchedSegmentArray touched = find_touched(editing, request, &changes);
	EditResult result = {.marked = editing->marked};

	if (request.method == EDIT_BY_COLUMN_FILES)
		array_each(change, changes)
			settle_global_indexes(editing, change->premise.seen,
								  unconstify(PartitionChange *, change));
	if (request.method != EDIT_BY_MARKING)
		array_each(one, touched)
			progress_expect(one.segment->anchor->file.row_count);
	new_values_begin_reading(request.edits);
	array_each(one, touched)
		edit_segment(editing, one);
	while (request.edits->current.address != NO_MORE_EDITS)
		new_values_advance(request.edits);

	array_each(made, changes)
	{
		PartitionChange *change = unconstify(PartitionChange *, made);

		if (change->added.count + change->removed.count == 0)
			continue;
		if (request.method == EDIT_BY_COLUMN_FILES)
			change->premise.conditions |= PREMISE_COLUMNS_UNCHANGED;
		else
			finish_rewritten_partition(editing, change);
		array_push(result.changes, change);
	}
	array_push_all(result.changes, new_rows_write(editing->new_rows, editing->maker));
	return result;
}

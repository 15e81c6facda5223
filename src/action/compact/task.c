#include "action/compact/task.h"

#include "action/record_expiry.h"
#include "action/task_input.h"
#include "base/progress.h"
#include "base/settings.h"
#include "base/tasks.h"
#include "read/column/blob_column.h"
#include "read/scan.h"
#include "write/file/blob_files.h"
#include "write/file/data_writer.h"
#include "write/file/worker_files.h"
#include "write/sort/staged_merge.h"

#define TASK_FUNCTION "paimon_compact_task"

/* What the leader hands out. */
typedef struct Assignment
{
	CompactionGoal goal;
	RewriteArray rewrites;
} Assignment;

typedef struct Task
{
	TaskInput input;
	CompactionGoal goal;
	int number;
	TableView view;
	Rewrite rewrite;
	ScanCounters counters;
	ScanSpec spec;
	BucketTarget target;
} Task;

DECLARE_TASK_FUNCTION(paimon_compact_task);

static uint32
series_number(int task, bool of_blobs)
{
	return 2U * task + of_blobs;
}

static FileMaker *
create_maker(const Task *task, bool of_blobs)
{
	return series_maker_create(task->view.table, task->view.schema, task->input.uuid,
							   series_number(task->number, of_blobs));
}

static FieldArray
copied_blob_fields(const TableSchema *schema, CompactionGoal goal)
{
	FieldArray fields = {0};

	array_each(field, schema->fields)
		if (field->type.kind == TYPE_BLOB && renumbers_rows(schema, goal))
			array_push(fields, field);
	return fields;
}

static int64
count_input_rows(const Rewrite *rewrite)
{
	int64 rows = 0;

	array_each(split, rewrite->splits)
		rows += split_row_count(split);
	return rows;
}

static BucketTarget
choose_target(const Task *task)
{
	const TableSchema *schema = task->view.schema;
	const ManifestEntry *first = split_first_anchor(task->rewrite.splits.items[0]);

	return (BucketTarget){.partition = first->partition,
						  .bucket = (int) first->bucket,
						  .total_buckets = (int) first->total_buckets,
						  .level = (int) task->rewrite.level,
						  .name_prefix = data_file_prefix(schema),
						  .memory_limit = task->input.memory_limit,
						  .first_sequence = first->file.min_sequence,
						  .is_compaction = true};
}

/*
 * Blobs are copied apart from the rows, and never decoded. A column that costs nothing to read
 * takes their place in the batch.
 */
static FieldArray
columns_to_read(const TableSchema *schema)
{
	FieldArray columns = compaction_columns(schema);

	for (int i = 0; i < columns.count; i++)
		if (columns.items[i]->type.kind == TYPE_BLOB)
			columns.items[i] = &value_kind_field;
	return columns;
}

static void
write_split(const Task *task, Split *split, DataWriter *writer)
{
	MemoryContext context = context_create("Paimon old files");
	MemoryContext caller = MemoryContextSwitchTo(context);

	if (keeps_dead_rows(task->view.schema, task->goal))
		split->segments.items[0]->deletion_vector = (DeletionVectorPlace){0};
	if (should_merge_in_stages(&task->spec, split))
	{
		Spool *spool = spool_create(task->spec.columns, task->input.memory_limit / 4);

		data_writer_drain(writer, merge_in_stages(&task->spec, split, spool));
		spool_close(spool);
	}
	else
		data_writer_drain(writer, scan_splits(&task->spec, (SplitArray){&split, 1, 1}));
	MemoryContextSwitchTo(caller);
	MemoryContextDelete(context);
}

static EntryArray
write_rows(const Task *task)
{
	DataWriter *writer = data_writer_create(create_maker(task, false), task->target);

	array_each(split, task->rewrite.splits)
		write_split(task, split, writer);
	return data_writer_finish(writer);
}

static void
copy_live_blobs(const Task *task, const Segment *segment, const Field *field, BlobFiles *files)
{
	MemoryContext context = context_create("Paimon old blobs");
	MemoryContext caller = MemoryContextSwitchTo(context);
	int64 row_count = segment->anchor->file.row_count;
	ColumnReader *column = blob_column_open(&task->spec, segment, field);
	BlobWindow *window = blob_window_create();
	const Bitmap *dead = segment->deletion_vector.index != NULL
							 ? deletion_vector_read(task->view.table, task->view.schema,
													segment->deletion_vector, row_count)
							 : bitmap_create();

	MemoryContextSwitchTo(caller);
	for (int64 position = 0; position < row_count; position++)
	{
		if (bitmap_count_range(dead, position, 1) == 0)
			blob_files_copy(files, blob_column_locate(column, position), window);
		progress_advance(1);
	}
	MemoryContextDelete(context);
}

static void
copy_blobs(const Task *task, EntryArray *entries)
{
	FieldArray fields = copied_blob_fields(task->view.schema, task->goal);
	FileMaker *maker = create_maker(task, true);

	array_each(field, fields)
	{
		BlobFiles *files = blob_files_create(maker, &task->target, field);

		array_each(split, task->rewrite.splits)
			copy_live_blobs(task, split->segments.items[0], field, files);
		blob_files_finish(files, entries);
	}
}

static void
write_task(const void *argument, int number, StringInfo out)
{
	const Assignment *assignment = argument;
	const Rewrite *rewrite = assignment->rewrites.items[number];
	StringInfoData text;

	initStringInfo(&text);
	append_zigzag(out, assignment->goal);
	append_zigzag(out, rewrite->level);
	array_each(split, rewrite->splits)
	{
		resetStringInfo(&text);
		split_serialize(split, &text);
		append_sized(out, bytes_of_buffer(&text));
	}
	pfree(text.data);
}

static Task *
read_task(Bytes bytes, int number)
{
	Task *task = palloc0(sizeof(Task));
	Cursor *part = &task->input.part;

	task->input = task_input_read(bytes, number);
	task->number = number;
	task->view.table = task->input.table;
	task->view.schema = task->input.schema;
	task->goal = (CompactionGoal) cursor_zigzag(part);
	task->rewrite.level = cursor_zigzag(part);
	while (cursor_remaining(part) > 0)
		array_push(task->rewrite.splits,
				   split_deserialize(cursor_over(cursor_sized(part), part->origin)));
	return task;
}

/* Its output is its number and its new files. */
void
paimon_compact_task(Bytes input, int number, StringInfo output)
{
	Task *task = read_task(input, number);
	int64 dropped_rows = count_input_rows(&task->rewrite);
	EntryArray entries;

	task->spec = (ScanSpec){&task->view,
							columns_to_read(task->view.schema),
							records_to_keep(task->view.schema, drops_expired_records(task->goal)),
							&task->counters,
							.for_rewrite = true,
							.filters_records = true};
	task->target = choose_target(task);
	entries = write_rows(task);
	array_each(entry, entries)
		dropped_rows -= entry->file.row_count;
	progress_advance(dropped_rows);
	copy_blobs(task, &entries);

	append_zigzag(output, number);
	report_worker_files(entries, output);
}

static void
adopt_new_files(FileMaker *leader, RewriteArray rewrites, Bytes output)
{
	for (Cursor cursor = cursor_over(output, leader->schema->origin);
		 cursor_remaining(&cursor) > 0;)
	{
		Rewrite *rewrite = rewrites.items[cursor_zigzag(&cursor)];

		adopt_worker_files(leader, &cursor, &rewrite->written);
	}
}

static int64
count_input_bytes(RewriteArray rewrites)
{
	int64 bytes = 0;

	array_each(rewrite, rewrites)
		array_each(split, rewrite->splits)
			array_each(segment, split->segments)
				array_each(entry, segment->files)
					bytes += entry->file.size;
	return bytes;
}

void
run_rewrites(const Compaction *compaction, RewriteArray rewrites, StagedFiles *staged)
{
	const TableView *view = compaction->view;
	FileMaker *leader = file_maker_create(view->table, view->schema, staged);
	int blob_count = copied_blob_fields(view->schema, compaction->goal).count;
	int processes = Max(Min(tasks_process_count(count_input_bytes(rewrites)), rewrites.count), 1);
	Bytes input = task_input_write(leader, rewrites.count, processes, write_task,
								   &(Assignment){compaction->goal, rewrites});

	for (int i = 0; i < rewrites.count; i++)
	{
		const Rewrite *rewrite = rewrites.items[i];
		const ManifestEntry *old = split_first_anchor(rewrite->splits.items[0]);

		progress_expect(count_input_rows(rewrite) * (1 + blob_count));
		expect_series(leader, old->partition, old->bucket, series_number(i, false),
					  DATA_FILE_SUFFIX);
		if (blob_count > 0)
			expect_series(leader, old->partition, old->bucket, series_number(i, true),
						  BLOB_FILE_SUFFIX);
	}
	adopt_new_files(leader, rewrites, tasks_run(TASK_FUNCTION, input, rewrites.count, processes));
}

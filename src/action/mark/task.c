#include "action/mark/task.h"

#include "base/tasks.h"
#include "metastore/metastore.h"
#include "table/manifest/deletion_vector.h"
#include "write/file/worker_files.h"

#define TASK_FUNCTION "paimon_delete_task"

/* For sharing out the work: what a vector costs beyond its members, as a number of bytes. */
#define VECTOR_OVERHEAD 1000

/* Moves of one partition, whose vectors go into one series of index files. */
typedef struct Series
{
	Bytes partition;
	VectorMoveArray moves;
	int task;
} Series;

typedef ArrayOf(Series) SeriesArray;

DECLARE_TASK_FUNCTION(paimon_delete_task);

static void
write_vector(DeletionVectorWriter *writer, const Bitmap *deleted, const Anchor *anchor,
			 Bitmap *positions)
{
	bitmap_add_slice(positions, deleted, anchor->first_address, anchor->row_count);
	deletion_vector_writer_add(writer, anchor->file_name, positions);
}

static void
rewrite_index_file(const FileMaker *maker, DeletionVectorWriter *writer, const Bitmap *deleted,
				   const VectorMove *move)
{
	const Origin *origin = index_file_origin(maker->table, maker->schema, move->index);
	InputFile *file = input_open(maker->table->catalog.storage, origin);
	Map *anchors = map_create();
	MemoryContext scratch = context_create("Paimon deletion vector");
	MemoryContext caller;

	array_each(anchor, move->anchors)
		map_put(anchors, bytes_of_string(anchor->file_name), anchor);
	caller = MemoryContextSwitchTo(scratch);
	array_each(range, move->index->ranges)
	{
		const Anchor *anchor = map_get(anchors, bytes_of_string(range->data_file));
		Bytes record = deletion_vector_read_record(file, range);

		if (anchor != NULL)
			write_vector(writer, deleted, anchor,
						 deletion_vector_decode(record, anchor->row_count, origin));
		else
			deletion_vector_writer_copy(writer, range, record);
		MemoryContextReset(scratch);
		CHECK_FOR_INTERRUPTS();
	}
	MemoryContextSwitchTo(caller);
}

static void
write_series(FileMaker *maker, const Bitmap *deleted, const Series *series, IndexEntryArray *added)
{
	DeletionVectorWriter *writer =
		deletion_vector_writer_create(maker, series->partition, 0, added);
	MemoryContext scratch = context_create("Paimon index file");
	MemoryContext caller = MemoryContextSwitchTo(scratch);

	array_each(move, series->moves)
	{
		if (move.index != NULL)
			rewrite_index_file(maker, writer, deleted, &move);
		else
			array_each(anchor, move.anchors)
				write_vector(writer, deleted, anchor, bitmap_create());
		MemoryContextReset(scratch);
		CHECK_FOR_INTERRUPTS();
	}
	MemoryContextSwitchTo(caller);
	MemoryContextDelete(scratch);
	deletion_vector_writer_finish(writer);
}

static void
series_serialize(const Series *series, StringInfo out)
{
	append_sized(out, series->partition);
	array_each(move, series->moves)
	{
		append_byte(out, move.index != NULL);
		if (move.index != NULL)
			avro_encode(&index_entry_record, move.index, out);
		append_zigzag(out, move.anchors.count);
		array_each(anchor, move.anchors)
		{
			append_zigzag(out, anchor->first_address);
			append_zigzag(out, anchor->row_count);
			append_string(out, anchor->file_name);
		}
	}
}

static Series
series_deserialize(Cursor cursor)
{
	Series series = {cursor_sized(&cursor)};

	while (cursor_remaining(&cursor) > 0)
	{
		VectorMove move = {cursor_byte(&cursor) ? index_entry_decode(&cursor) : NULL};

		for (int64 left = cursor_zigzag(&cursor); left > 0; left--)
		{
			Anchor *anchor = palloc0(sizeof(Anchor));

			anchor->first_address = cursor_zigzag(&cursor);
			anchor->row_count = cursor_zigzag(&cursor);
			anchor->file_name = cursor_string(&cursor);
			array_push(move.anchors, anchor);
		}
		array_push(series.moves, move);
	}
	return series;
}

static Bytes
input_serialize(const FileMaker *leader, const Bitmap *deleted, SeriesArray all)
{
	StringInfo out = makeStringInfo();
	StringInfo one = makeStringInfo();

	table_serialize(leader->table, out);
	append_zigzag(out, leader->schema->id);
	append_string(out, leader->uuid);
	bitmap_write(deleted, BITMAP_WIDE, out);
	array_each(series, all)
	{
		resetStringInfo(one);
		series_serialize(&series, one);
		append_zigzag(out, series.task);
		append_sized(out, bytes_of_buffer(one));
	}
	return bytes_of_buffer(out);
}

/* Its output has each new index file's entry, after the number of its series. */
void
paimon_delete_task(Bytes input, int task, StringInfo output)
{
	Cursor cursor = cursor_over(input, NULL);
	Table *table = table_deserialize(&cursor);
	const TableSchema *schema = table_schema(table, cursor_zigzag(&cursor));
	const char *uuid = cursor_string(&cursor);
	const Bitmap *deleted;

	cursor.origin = schema->origin;
	deleted = bitmap_restore(&cursor);
	for (int number = 0; cursor_remaining(&cursor) > 0; number++)
	{
		bool is_mine = cursor_zigzag(&cursor) == task;
		Cursor own = cursor_over(cursor_sized(&cursor), cursor.origin);
		IndexEntryArray added = {0};
		Series series;

		if (!is_mine)
			continue;
		series = series_deserialize(own);
		write_series(series_maker_create(table, schema, uuid, number), deleted, &series, &added);
		array_each(index, added)
		{
			append_zigzag(output, number);
			avro_encode(&index_entry_record, index, output);
		}
	}
}

static void
write_in_parallel(const FileMaker *maker, const Bitmap *deleted, SeriesArray all, int task_count)
{
	FileMaker *leader = file_maker_create(maker->table, maker->schema, maker->staged);
	Cursor output;

	for (int number = 0; number < all.count; number++)
		expect_index_series(leader, all.items[number].partition, 0, number);
	output = cursor_over(
		tasks_run(TASK_FUNCTION, input_serialize(leader, deleted, all), task_count, task_count),
		leader->schema->origin);
	while (cursor_remaining(&output) > 0)
	{
		PartitionChange *change = all.items[cursor_zigzag(&output)].moves.items[0].change;

		array_push(change->indexes_added, adopt_worker_index(leader, &output));
	}
}

static double
cost_of(const VectorMove *move, const Bitmap *deleted)
{
	int64 cost = move->index != NULL ? move->index->size : 0;

	CHECK_FOR_INTERRUPTS();
	array_each(anchor, move->anchors)
		cost +=
			VECTOR_OVERHEAD + bitmap_count_range(deleted, anchor->first_address, anchor->row_count);
	return (double) Max(cost, 1);
}

/*
 * Cuts the moves into at most one task for each process, of about equal cost. Cutting them in order
 * keeps a partition's vectors together, in few index files.
 */
static SeriesArray
share_out(VectorMoveArray moves, const Bitmap *deleted, int process_count)
{
	SeriesArray all = {0};
	double total = 0;
	double done = 0;
	int last_share = 0;
	int task = -1;

	array_each(move, moves)
		total += cost_of(&move, deleted);
	array_each(move, moves)
	{
		double cost = cost_of(&move, deleted);
		int share = Min((int) ((done + cost / 2) / total * process_count), process_count - 1);
		bool starts_task = all.count == 0 || share != last_share;

		task += starts_task;
		if (starts_task || array_last(all).moves.items[0].change != move.change)
			array_push(all, (Series){move.change->partition, .task = task});
		array_push(array_last(all).moves, move);
		last_share = share;
		done += cost;
	}
	return all;
}

void
write_vector_moves(FileMaker *maker, const Bitmap *deleted, VectorMoveArray moves,
				   int process_count)
{
	SeriesArray all = share_out(moves, deleted, process_count);

	if (all.count > 0 && array_last(all).task > 0)
		write_in_parallel(maker, deleted, all, array_last(all).task + 1);
	else
		array_each(series, all)
			write_series(maker, deleted, &series, &series.moves.items[0].change->indexes_added);
}

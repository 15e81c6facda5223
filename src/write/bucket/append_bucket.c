/*
 * Rows without a key need no sorting, and most statements have one destination. So those of the
 * first destination bypass the spool.
 */
#include "write/bucket/append_bucket.h"

#include "write/file/row_buffer.h"

struct AppendWriter
{
	const WriteState *state;
	const Destination *direct; /* NULL before the first row */
	DataWriter *direct_writer;
	RowBuffer *direct_rows;
};

AppendWriter *
append_writer_create(const WriteState *state)
{
	AppendWriter *writer = palloc(sizeof(AppendWriter));

	*writer = (AppendWriter){state};
	return writer;
}

void
append_bucket_add(AppendWriter *writer, const PartitionTarget *target,
				  const Destination *destination, const Value *fields)
{
	const WriteState *state = writer->state;

	if (writer->direct == NULL)
	{
		writer->direct = destination;
		writer->direct_writer =
			destination_open(state, target, destination, data_file_prefix(state->schema));
		writer->direct_rows = row_buffer_create(written_columns(state->schema, state->operation));
	}
	if (destination != writer->direct)
		spool_append(destination->run, fields);
	else if (row_buffer_add(writer->direct_rows, fields))
		data_writer_append_buffer(writer->direct_writer, writer->direct_rows);
}

void
append_bucket_write(AppendWriter *writer, const PartitionTarget *target,
					const Destination *destination)
{
	const WriteState *state = writer->state;
	DataWriter *data = writer->direct_writer;

	if (destination == writer->direct)
		data_writer_append_buffer(writer->direct_writer, writer->direct_rows);
	else
	{
		data = destination_open(state, target, destination, data_file_prefix(state->schema));
		MemoryContextSwitchTo(state->scratch);
		data_writer_drain(data, spool_read(destination->run));
		MemoryContextSwitchTo(state->context);
		MemoryContextReset(state->scratch);
		spool_clear(destination->run);
	}
	array_push_all(target->change->added, data_writer_finish(data));
}

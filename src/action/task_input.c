/* The bytes are the offset of the shared data and that of each part, the parts, and that data. */
#include "action/task_input.h"

#include "base/settings.h"
#include "metastore/metastore.h"

static void
note_offset(StringInfo out, int slot)
{
	memcpy(out->data + slot * sizeof(int), &out->len, sizeof(int));
}

static Bytes
from_offset(Bytes input, int slot)
{
	int offset;

	memcpy(&offset, input.data + slot * sizeof(int), sizeof(int));
	return bytes_of(input.data + offset, input.size - offset);
}

Bytes
task_input_write(const FileMaker *leader, int task_count, int process_count, PartWriter write_part,
				 const void *argument)
{
	StringInfo out = makeStringInfo();
	StringInfo part = makeStringInfo();

	appendStringInfoSpaces(out, (int) ((1 + task_count) * sizeof(int)));
	for (int task = 0; task < task_count; task++)
	{
		CHECK_FOR_INTERRUPTS();
		resetStringInfo(part);
		write_part(argument, task, part);
		note_offset(out, 1 + task);
		append_sized(out, bytes_of_buffer(part));
	}
	note_offset(out, 0);
	table_serialize(leader->table, out);
	append_zigzag(out, leader->schema->id);
	append_string(out, leader->uuid);
	append_zigzag(out, (int64) (maintenance_memory_limit() / process_count));
	return bytes_of_buffer(out);
}

TaskInput
task_input_read(Bytes input, int task)
{
	Cursor cursor = cursor_over(from_offset(input, 0), NULL);
	TaskInput result = {table_deserialize(&cursor)};

	result.schema = table_schema(result.table, cursor_zigzag(&cursor));
	result.uuid = cursor_string(&cursor);
	result.memory_limit = cursor_zigzag(&cursor);
	cursor = cursor_over(from_offset(input, 1 + task), result.schema->origin);
	result.part = cursor_over(cursor_sized(&cursor), cursor.origin);
	return result;
}

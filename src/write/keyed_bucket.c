#include "write/keyed_bucket.h"

#include "table/schema/options.h"
#include "write/sort.h"

struct KeyedWriter
{
	const WriteState *state;
	const MergeRules *rules;
	Value *record;
};

/*
 * Gives all records of a statement in one bucket the same sequence number, the bucket's highest
 * plus one. That is enough, since they are merged first and each key is left with one. Java numbers
 * each record (MergeTreeWriter), and a job that the guard cannot see yet starts from the same
 * number. So from its second record on, that job's later changes outrank all of ours.
 */
typedef struct Renumbering
{
	BatchSource source;
	BatchSource *records;
	int column;
	int64 cells[BATCH_ROWS];
} Renumbering;

KeyedWriter *
keyed_writer_create(const WriteState *state)
{
	KeyedWriter *writer = palloc(sizeof(KeyedWriter));
	FieldArray columns = record_columns(state->schema);

	*writer = (KeyedWriter){state, merge_rules_create(state->schema, columns),
							palloc(columns.count * sizeof(Value))};
	return writer;
}

/* Until they are merged, a bucket's records are numbered in the order in which they came. */
void
keyed_bucket_add(KeyedWriter *writer, const Destination *destination, const Value *fields,
				 RowKind kind)
{
	memcpy(writer->record, fields, writer->state->schema->fields.count * sizeof(Value));
	writer->record[writer->rules->sequence] = (Value){.integer = destination->row_count};
	writer->record[writer->rules->kind] = (Value){.integer = kind};
	spool_append(destination->run, writer->record);
}

static Batch *
next_renumbered(BatchSource *source)
{
	Renumbering *renumbering = container_of(source, Renumbering, source);
	Batch *batch = renumbering->records->next(renumbering->records);

	if (batch == NULL)
		return NULL;
	batch_replace_column(batch, renumbering->column,
						 (Vector){.layout = LAYOUT_INTEGER, .cells = renumbering->cells});
	return batch;
}

static BatchSource *
renumber(const KeyedWriter *writer, BatchSource *records, int64 number)
{
	Renumbering *renumbering = palloc(sizeof(Renumbering));

	renumbering->source.next = next_renumbered;
	renumbering->records = records;
	renumbering->column = writer->rules->sequence;
	for (int row = 0; row < BATCH_ROWS; row++)
		renumbering->cells[row] = number;
	return &renumbering->source;
}

void
keyed_bucket_write(KeyedWriter *writer, const PartitionTarget *target,
				   const Destination *destination)
{
	const WriteState *state = writer->state;
	const TableSchema *schema = state->schema;
	PartitionChange *change = target->change;
	DataWriter *data = destination_open(state, target, destination, data_file_prefix(schema));
	DataWriter *changelog = NULL;
	int64 number = next_sequence(target->state, destination->bucket);
	SpoolRunArray runs;

	if (option_is(schema, OPTION_CHANGELOG_PRODUCER, "input"))
		changelog = destination_open(state, target, destination,
									 option_string(schema, OPTION_CHANGELOG_FILE_PREFIX));
	MemoryContextSwitchTo(state->scratch);
	if (changelog != NULL)
	{
		data_writer_drain(changelog, renumber(writer, spool_read(destination->run), number));
		data_writer_finish(changelog);
	}
	runs = sort_into_runs(writer->rules, spool_read(destination->run), state->spool,
						  state->memory_limit);
	spool_clear(destination->run);
	data_writer_drain(data, renumber(writer,
									 merge_spooled_runs(writer->rules, runs, state->spool,
														filter_junction(FILTER_AND)),
									 number));
	array_each(run, runs)
		spool_clear(run);
	MemoryContextSwitchTo(state->context);
	MemoryContextReset(state->scratch);

	change->premise.conditions |= PREMISE_NOT_OUTRANKED;
	array_push_all(change->added, data_writer_finish(data));
	if (changelog != NULL)
		array_push_all(change->changelog, data_writer_finish(changelog));
}

#include "write/bucket/keyed_bucket.h"

#include "read/scan.h"
#include "table/schema/options.h"
#include "write/bucket/numbering.h"
#include "write/bucket/overwrite.h"
#include "write/sort/sort.h"

struct KeyedWriter
{
	const WriteState *state;
	const MergeRules *rules;
	Value *record;
};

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

static void
write_top_level(const KeyedWriter *writer, const PartitionTarget *target,
				const Destination *destination)
{
	const WriteState *state = writer->state;
	DataWriter *data = overwrite_open(state->maker, target->stored->row, destination->bucket,
									  target->bucket_count);

	/* A key that moves on to another partition leaves a retraction, with nothing below it. */
	Filter *rows_only = without_retractions(filter_junction(FILTER_AND), writer->rules->kind);
	SpoolRunArray runs;

	MemoryContextSwitchTo(state->scratch);
	runs = sort_into_runs(writer->rules, spool_read(destination->run), state->spool,
						  state->memory_limit);
	spool_clear(destination->run);
	overwrite_drain(data, state->schema,
					merge_spooled_runs(writer->rules, runs, state->spool, rows_only),
					overwrite_sequence(state->view, target->stored, destination->bucket));
	array_each(run, runs)
		spool_clear(run);
	MemoryContextSwitchTo(state->context);
	MemoryContextReset(state->scratch);
	array_push_all(target->change->added, data_writer_finish(data));
}

static void
write_level_zero(const KeyedWriter *writer, const PartitionTarget *target,
				 const Destination *destination)
{
	const WriteState *state = writer->state;
	const TableSchema *schema = state->schema;
	PartitionChange *change = target->change;
	DataWriter *data = destination_open(state, target, destination, data_file_prefix(schema));
	DataWriter *changelog = NULL;
	Numbering *numbering = numbering_create(state, writer->rules, target, destination->bucket);
	SpoolRunArray runs;

	if (option_is(schema, OPTION_CHANGELOG_PRODUCER, "input"))
		changelog = destination_open(state, target, destination,
									 option_string(schema, OPTION_CHANGELOG_FILE_PREFIX));
	MemoryContextSwitchTo(state->scratch);
	if (changelog != NULL)
	{
		data_writer_drain(changelog,
						  number_logged_records(numbering, spool_read(destination->run)));
		data_writer_finish(changelog);
	}
	runs = sort_into_runs(writer->rules, spool_read(destination->run), state->spool,
						  state->memory_limit);
	spool_clear(destination->run);
	data_writer_drain(data, number_sorted_records(numbering, &runs));
	array_each(run, runs)
		spool_clear(run);
	MemoryContextSwitchTo(state->context);
	MemoryContextReset(state->scratch);

	numbering_finish(numbering, data_writer_finish(data));
	if (changelog != NULL)
		array_push_all(change->changelog, data_writer_finish(changelog));
}

void
keyed_bucket_write(KeyedWriter *writer, const PartitionTarget *target,
				   const Destination *destination)
{
	const WriteState *state = writer->state;

	if (state->view->is_overwrite)
		require_overwrite_noticed(state->view, target->stored, destination->bucket);
	if (state->operation == OP_INSERT &&
		fills_bucket_at_once(state->view, target->state, destination->bucket))
		write_top_level(writer, target, destination);
	else
		write_level_zero(writer, target, destination);
}

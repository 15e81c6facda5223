#include "fdw/modify/row_writer.h"

#include "access/htup_details.h"
#include "access/xact.h"

#include "action/modify/modify.h"
#include "base/progress.h"
#include "fdw/datum/nested_value.h"
#include "fdw/xact/folding.h"

/* Where the value of one of the Paimon table's fields comes from. */
typedef struct Source
{
	AttrNumber attribute; /* InvalidAttrNumber if the foreign table lacks the column */
	TypedField typed;
} Source;

struct RowWriter
{
	const Binding *binding;
	SnapshotRef *ref;
	const TableSchema *schema;
	CmdType operation;
	CommandId command;
	Modification *modification;
	const RowRules *rules;
	Source *sources; /* by field */
	Value *values;
	Value *old_values;
	bool got_default; /* the current row did, in a column that the foreign table has */

	/* The rows that are not in files yet. */
	MemoryContext batch_context;
	Step *step;			 /* NULL if there are none */
	const Step *prelude; /* for folding; NULL unless buckets are postponed */
	bool is_flushing;
	bool reports_progress;
};

static void
bind_sources(RowWriter *writer, Relation relation)
{
	const char *name = pstrdup(RelationGetRelationName(relation));
	bool *has_column = palloc0(writer->schema->fields.count * sizeof(bool));

	writer->sources = palloc0(writer->schema->fields.count * sizeof(Source));
	for (AttrNumber attribute = 1; attribute <= RelationGetNumberOfAttributes(relation);
		 attribute++)
	{
		TypedField typed;

		if (!column_is_stored(relation, attribute))
			continue;
		typed = bind_column(writer->binding, writer->schema, relation, attribute);
		if (typed.field->position < 0)
			continue; /* one that Paimon computes, such as _ROW_ID */
		if (has_column[typed.field->position])
			ereport(
				ERROR, errcode(ERRCODE_DUPLICATE_COLUMN),
				errmsg(
					"cannot write through foreign table \"%s\": two of its columns stand for \"%s\"",
					name, typed.field->name));
		has_column[typed.field->position] = true;
		writer->sources[typed.field->position] = (Source){attribute, typed};
	}
	modification_set_columns(writer->modification, has_column, name);
}

static RowWriter *
checked_writer(const Binding *binding, const TableSchema *schema, Relation relation,
			   CmdType operation)
{
	RowWriter *writer = palloc0(sizeof(RowWriter));

	writer->binding = binding;
	writer->schema = schema;
	writer->operation = operation;
	writer->modification = modification_create(binding->table, schema,
											   operation == CMD_INSERT	 ? OP_INSERT
											   : operation == CMD_UPDATE ? OP_UPDATE
																		 : OP_DELETE);
	writer->rules = modification_rules(writer->modification);
	bind_sources(writer, relation);
	return writer;
}

void
require_writable_rows(const Binding *binding, const TableSchema *schema, Relation relation,
					  CmdType operation)
{
	(void) checked_writer(binding, schema, relation, operation);
}

RowWriter *
row_writer_create(const Binding *binding, SnapshotRef *ref, Relation relation, CmdType operation,
				  CommandId command)
{
	RowWriter *writer;

	write_set_flush(ref, command);
	writer = checked_writer(binding, ref->schema, relation, operation);
	writer->ref = ref;
	writer->command = command;
	writer->values = row_create(writer->rules);
	writer->old_values = row_create(writer->rules);
	writer->batch_context = context_create("Paimon new rows");
	return writer;
}

static bool
has_value(const Source *source, const TupleTableSlot *row)
{
	return source->attribute != InvalidAttrNumber && !row->tts_isnull[source->attribute - 1];
}

/*
 * For a value that was read from the table. Java may have stored one too long or too precise for
 * its type, so it is not checked.
 */
static Value
stored_value(const Source *source, const TupleTableSlot *row)
{
	Datum datum;

	if (!has_value(source, row))
		return NULL_VALUE;
	datum = row->tts_values[source->attribute - 1];
	return type_is_nested(&source->typed.field->type)
			   ? nested_of_stored_datum(&source->typed, datum)
			   : value_equal_to(datum, source->typed.sql_type, &source->typed.field->type);
}

static void
convert_old_row(const RowWriter *writer, TupleTableSlot *row)
{
	slot_getallattrs(row);
	for (int i = 0; i < writer->schema->fields.count; i++)
		writer->old_values[i] = stored_value(&writer->sources[i], row);
}

static bool
is_unchanged(const Source *source, const TupleTableSlot *row, const Value *old)
{
	Value value = stored_value(source, row);

	return !old->is_null && value_compare(source->typed.field->type.layout, &value, old) == 0;
}

/* Puts the defaults into the row too, for RETURNING, triggers and views' check options. */
static void
show_defaults(const RowWriter *writer, TupleTableSlot *row)
{
	int count = row->tts_tupleDescriptor->natts;
	Datum *datums = memcpy(palloc(count * sizeof(Datum)), row->tts_values, count * sizeof(Datum));
	bool *nulls = memcpy(palloc(count * sizeof(bool)), row->tts_isnull, count * sizeof(bool));

	for (int i = 0; i < writer->schema->fields.count; i++)
	{
		const Source *source = &writer->sources[i];

		if (source->attribute == InvalidAttrNumber || has_value(source, row) ||
			writer->values[i].is_null)
			continue;
		datums[source->attribute - 1] = datum_of_value(&source->typed, &writer->values[i]);
		nulls[source->attribute - 1] = false;
	}
	ExecForceStoreHeapTuple(heap_form_tuple(row->tts_tupleDescriptor, datums, nulls), row, false);
	ExecMaterializeSlot(row);
}

/*
 * old_values is NULL for an insert. A column that an update leaves alone keeps its stored value,
 * even one that we would refuse as new, and its NULL does not become the default.
 */
static pg_attribute_always_inline void
convert_new_row(RowWriter *writer, TupleTableSlot *row, const Value *old_values)
{
	const Source *source = writer->sources;
	Value *values = writer->values;

	slot_getallattrs(row);
	writer->got_default = false;
	for (int i = 0, count = writer->schema->fields.count; i < count; i++, source++)
	{
		if (!has_value(source, row))
		{
			const Field *field = writer->schema->fields.items[i];

			values[i] = old_values != NULL && old_values[i].is_null && field->type.nullable
							? NULL_VALUE
							: value_for_null(writer->rules, field);
			writer->got_default |= !values[i].is_null && source->attribute != InvalidAttrNumber;
		}
		else if (old_values != NULL && is_unchanged(source, row, &old_values[i]))
			values[i] = old_values[i];
		else
			store_datum(&source->typed, row->tts_values[source->attribute - 1], &values[i]);
	}
}

/*
 * A trigger's query makes the statement write its rows early. If that fails and the trigger catches
 * the error, the rows are lost, and the statement must not go on as if it had written them.
 */
static void
require_no_failed_flush(const RowWriter *writer)
{
	if (unlikely(writer->is_flushing))
		ereport(ERROR, errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
				errmsg("an earlier error lost rows of this statement for Paimon table \"%s\"",
					   writer->binding->table->name));
}

static const TableView *
current_view(const RowWriter *writer)
{
	return write_set_view(writer->ref, writer->binding->table, InvalidCommandId);
}

static void
flush_batch(void *argument)
{
	RowWriter *writer = argument;
	MemoryContext caller = MemoryContextSwitchTo(writer->batch_context);
	Replacements made;

	require_no_failed_flush(writer);
	writer->is_flushing = true;
	if (writer->prelude != NULL)
		fold_before_write(writer->prelude, current_view(writer),
						  modification_partitions(writer->modification));
	made = modification_end_batch(writer->modification, current_view(writer),
								  IsolationUsesXactSnapshot());
	MemoryContextSwitchTo(writer->step->context);
	array_each(change, made.changes)
		step_add_change(writer->step, change_copy(change, writer->schema->origin));
	if (made.dead != NULL)
		step_delete_rows(writer->step, made.dead);
	MemoryContextSwitchTo(writer->batch_context);
	modification_check_batch(writer->modification, current_view(writer));
	MemoryContextSwitchTo(caller);
	if (writer->reports_progress)
		progress_end();

	MemoryContextReset(writer->batch_context);
	writer->step = NULL;
	writer->is_flushing = false;
}

static void
begin_batch(RowWriter *writer)
{
	MemoryContext caller = MemoryContextSwitchTo(writer->batch_context);

	writer->step = step_begin(writer->ref, STEP_APPEND, writer->command);

	/* It begins now, because the flush may come from a subtransaction of a trigger. */
	if (writer->schema->bucket_mode == BUCKETS_POSTPONED)
		writer->prelude = step_begin(writer->ref, STEP_PRELUDE, writer->command);
	modification_begin_batch(writer->modification, current_view(writer), writer->step->staged);
	step_buffer_rows((BufferedRows){writer->step, writer->operation, flush_batch, writer});
	writer->reports_progress = progress_begin(OPERATION_WRITE, writer->binding->relation);
	MemoryContextSwitchTo(caller);
}

static void
provide_batch(RowWriter *writer)
{
	require_no_failed_flush(writer);
	if (writer->step == NULL)
		begin_batch(writer);
}

/* Here and in the next, new_row is NULL for a delete. */
static bool
write_records(RowWriter *writer, const Records *records, int64 address, TupleTableSlot *new_row)
{
	if (records->count > 0)
	{
		provide_batch(writer);
		modification_add(writer->modification, records, address);
	}
	if (new_row != NULL && writer->got_default && !records->is_discarded)
		show_defaults(writer, new_row);
	return !records->is_discarded;
}

static bool
change_row(RowWriter *writer, int64 address, TupleTableSlot *new_row)
{
	Value *values = new_row != NULL ? writer->values : NULL;
	Records records = {0};

	if (modification_needs_edit(writer->modification, writer->old_values, values))
	{
		provide_batch(writer);
		modification_add_edit(writer->modification, address, writer->old_values, values);
	}
	else if (new_row != NULL)
		records = records_of_update(writer->rules, writer->old_values, values);
	else
		records = records_of_delete(writer->rules, writer->old_values);
	return write_records(writer, &records, address, new_row);
}

bool
row_writer_insert(RowWriter *writer, TupleTableSlot *row)
{
	Records records;

	convert_new_row(writer, row, NULL);
	records = records_of_insert(writer->rules, writer->values);
	return write_records(writer, &records, NO_ADDRESS, row);
}

bool
row_writer_update(RowWriter *writer, int64 address, TupleTableSlot *old_row,
				  TupleTableSlot *new_row)
{
	convert_old_row(writer, old_row);
	convert_new_row(writer, new_row, writer->old_values);
	return change_row(writer, address, new_row);
}

bool
row_writer_delete(RowWriter *writer, int64 address, TupleTableSlot *old_row)
{
	convert_old_row(writer, old_row);
	return change_row(writer, address, NULL);
}

/* The statement's other writes to the table are flushed with it, in the order that they need. */
void
row_writer_finish(RowWriter *writer)
{
	if (writer->step != NULL)
		write_set_flush(writer->ref, writer->command + 1);
}

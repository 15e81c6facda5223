#include "fdw/modify/row_writer.h"

#include "access/htup_details.h"
#include "access/xact.h"

#include "action/expire/strict_partitions.h"
#include "action/refusal.h"
#include "base/progress.h"
#include "fdw/datum/nested_value.h"
#include "fdw/xact/transaction.h"
#include "read/merge/engine.h"
#include "table/schema/options.h"
#include "table/value/default_value.h"
#include "write/data_writer.h"
#include "write/file_indexes.h"
#include "write/table_writer.h"
#include "write/upsert_check.h"

typedef struct Source
{
	AttrNumber attribute; /* InvalidAttrNumber if the foreign table lacks the column */
	TypedField typed;
	Value fallback; /* for NULL */
	bool has_unreadable_default;
	bool identifies;  /* it is in the primary key or the partition */
	bool in_deletion; /* a deletion's record needs it */
} Source;

struct RowWriter
{
	const Binding *binding;
	const char *relation_name;
	Pin *pin;
	const TableSchema *schema;
	CmdType operation;
	CommandId command;
	Source *sources;		  /* by field */
	const Field *kind_field;  /* or NULL */
	const MergeRules *rules;  /* NULL without a primary key */
	StrictPartitions *strict; /* or NULL */
	bool ignores_deletes;
	bool ignores_update_before;
	bool logs_input;
	bool has_written;
	bool shows_defaults; /* the current row got one in a column of the foreign table */
	Value *values;
	Value *old_values;

	/* The rows that are not in files yet. step and writer are NULL if there are none. */
	MemoryContext rows_context;
	Step *step;
	TableWriter *writer;
	UpsertCheck *check; /* or NULL */
	bool is_flushing;
	bool reports_progress;
};

static void
bind_sources(RowWriter *writer, Relation relation)
{
	const TableSchema *schema = writer->schema;

	array_each(field, schema->fields)
	{
		Source *source = &writer->sources[field->position];

		source->has_unreadable_default = !default_value_parse(
			field, writer->binding->table->catalog.writer_zone, &source->fallback);
		source->identifies = fields_find(schema->primary_keys, field->id) >= 0 ||
							 fields_find(schema->partition_keys, field->id) >= 0;

		/* The other engines would start the key's next life from the values of its deletion. */
		source->in_deletion =
			source->identifies || !field->type.nullable || schema->engine == ENGINE_DEDUPLICATE;
	}
	if (writer->rules != NULL)
		array_each(column, writer->rules->sequence_fields)
			writer->sources[column].in_deletion = true;

	for (AttrNumber attribute = 1; attribute <= RelationGetNumberOfAttributes(relation);
		 attribute++)
	{
		TypedField typed;

		if (!column_is_stored(relation, attribute))
			continue;
		typed = bind_column(writer->binding, schema, relation, attribute);
		if (typed.field->position < 0)
			continue;
		if (writer->sources[typed.field->position].attribute != InvalidAttrNumber)
			ereport(
				ERROR, errcode(ERRCODE_DUPLICATE_COLUMN),
				errmsg(
					"cannot write through foreign table \"%s\": two of its columns stand for \"%s\"",
					RelationGetRelationName(relation), typed.field->name));
		writer->sources[typed.field->position].attribute = attribute;
		writer->sources[typed.field->position].typed = typed;
	}
}

/* A change record repeats the old row, so the foreign table must show that whole. */
static void
require_faithful_columns(const RowWriter *writer, Relation relation, CmdType operation)
{
	array_each(field, writer->schema->fields)
	{
		const Source *source = &writer->sources[field->position];
		bool orders = source->identifies;

		array_each(column, writer->rules->sequence_fields)
			orders |= column == field->position;
		if (operation == CMD_DELETE && !orders && field->type.nullable)
			continue;
		if (source->attribute == InvalidAttrNumber)
			ereport(
				ERROR, errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
				errmsg(
					"cannot change rows through foreign table \"%s\": it lacks the column \"%s\"",
					RelationGetRelationName(relation), field->name),
				errhint("Call paimon.refresh_schema(), which adds it."));
	}
}

static const Field *
find_kind_field(const TableSchema *schema)
{
	FieldArray fields = option_fields(schema, OPTION_ROWKIND_FIELD);

	if (fields.count == 0)
		return NULL;
	if (fields.count > 1 || !type_is_string(&fields.items[0]->type))
		fail_bad_option(schema, option_key(schema, OPTION_ROWKIND_FIELD),
						"the name of a string column");
	return fields.items[0];
}

static RowWriter *
checked_writer(const Binding *binding, const TableSchema *schema, Relation relation,
			   CmdType operation)
{
	RowWriter *writer = palloc0(sizeof(RowWriter));

	writer->binding = binding;
	writer->relation_name = pstrdup(RelationGetRelationName(relation));
	writer->schema = schema;
	writer->operation = operation;
	refuse(schema_refusal(schema, operation == CMD_INSERT	? OP_INSERT
								  : operation == CMD_UPDATE ? OP_UPDATE
															: OP_DELETE));
	if (schema_has_primary_key(schema))
		writer->rules = merge_rules_create(schema, record_columns(schema));
	if (operation != CMD_DELETE)
		writer->kind_field = find_kind_field(schema);
	writer->strict = strict_partitions_create(writer->binding->table, schema);
	writer->ignores_deletes = option_boolean(schema, OPTION_IGNORE_DELETE);
	writer->ignores_update_before = option_boolean(schema, OPTION_IGNORE_UPDATE_BEFORE);
	writer->logs_input = option_is(schema, OPTION_CHANGELOG_PRODUCER, "input");

	writer->sources = palloc0(schema->fields.count * sizeof(Source));
	writer->values = palloc0((schema->fields.count + 2) * sizeof(Value));
	writer->old_values = palloc0((schema->fields.count + 2) * sizeof(Value));
	bind_sources(writer, relation);
	if (operation != CMD_INSERT)
		require_faithful_columns(writer, relation, operation);
	return writer;
}

void
require_writable_rows(const Binding *binding, const TableSchema *schema, Relation relation,
					  CmdType operation)
{
	(void) checked_writer(binding, schema, relation, operation);
}

RowWriter *
row_writer_create(const Binding *binding, Pin *pin, Relation relation, CmdType operation,
				  CommandId command)
{
	RowWriter *writer;

	row_writers_flush(pin, command);
	writer = checked_writer(binding, pin->schema, relation, operation);
	writer->pin = pin;
	writer->command = command;
	writer->rows_context = context_create("Paimon new rows");
	return writer;
}

static bool
has_value(const Source *source, const TupleTableSlot *row)
{
	return source->attribute != InvalidAttrNumber && !row->tts_isnull[source->attribute - 1];
}

/* Java does not hold values to their type's length or precision, so these are taken as they are. */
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

/* Java puts a column's default in place of every NULL that it is given. */
static Value
value_for_null(RowWriter *writer, const Field *field)
{
	const Source *source = &writer->sources[field->position];
	const char *table = writer->binding->table->name;

	if (source->has_unreadable_default)
		fail_unsupported("write", table, "the default \"%s\" of column \"%s\", of type %s,",
						 field->default_value, field->name, field->type.name);
	if (source->fallback.is_null && !field->type.nullable)
		ereport(
			ERROR, errcode(ERRCODE_NOT_NULL_VIOLATION),
			errmsg(
				"null value in column \"%s\" of Paimon table \"%s\" violates not-null constraint",
				field->name, table));
	writer->shows_defaults |= !source->fallback.is_null && source->attribute != InvalidAttrNumber;
	return source->fallback;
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

/* old_values is NULL for an insert. What an update leaves alone stays as it is, even a NULL. */
static pg_attribute_always_inline void
convert_new_row(RowWriter *writer, TupleTableSlot *row, const Value *old_values)
{
	const Source *source = writer->sources;
	Value *values = writer->values;

	slot_getallattrs(row);
	writer->shows_defaults = false;
	for (int i = 0, count = writer->schema->fields.count; i < count; i++, source++)
	{
		if (!has_value(source, row))
		{
			const Field *field = writer->schema->fields.items[i];

			values[i] = old_values != NULL && old_values[i].is_null && field->type.nullable
							? NULL_VALUE
							: value_for_null(writer, field);
		}
		else if (old_values != NULL && is_unchanged(source, row, &old_values[i]))
			values[i] = old_values[i];
		else
			store_datum(&source->typed, row->tts_values[source->attribute - 1], &values[i]);
	}
}

static UpsertCheck *
create_upsert_check(const RowWriter *writer)
{
	bool *has_column;

	if (writer->rules == NULL)
		return NULL;
	if (writer->operation == CMD_UPDATE)
		return upsert_check_for_update(writer->rules);
	has_column = palloc(writer->schema->fields.count * sizeof(bool));
	for (int i = 0; i < writer->schema->fields.count; i++)
		has_column[i] = writer->sources[i].attribute != InvalidAttrNumber;
	return writer->operation == CMD_DELETE
			   ? upsert_check_for_delete(writer->rules, has_column)
			   : upsert_check_for_insert(writer->rules, has_column,
										 writer->binding->table->catalog.writer_zone);
}

static void
start_writing(RowWriter *writer)
{
	MemoryContext caller = MemoryContextSwitchTo(writer->rows_context);
	Table *table = writer->binding->table;

	writer->step = step_begin(writer->pin, STEP_APPEND, writer->command);
	writer->writer =
		table_writer_create(transaction_view(writer->pin, table, InvalidCommandId),
							file_maker_create(table, writer->schema, writer->step->staged));
	writer->check = create_upsert_check(writer);
	writer->step->open_writer = writer;
	if (!writer->has_written && writer->operation != CMD_DELETE)
		warn_of_missing_file_indexes(writer->schema);
	writer->has_written = true;
	writer->reports_progress = progress_begin(OPERATION_WRITE, writer->binding->relation);
	MemoryContextSwitchTo(caller);
}

/* A trigger can make a statement write its files, and catch the error if that fails. */
static void
require_no_failed_flush(const RowWriter *writer)
{
	if (unlikely(writer->is_flushing))
		ereport(ERROR, errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
				errmsg("an earlier error lost rows of this statement for Paimon table \"%s\"",
					   writer->binding->table->name));
}

/* Stored alone, a retraction that the merge engine rejects would make every later read fail. */
static void
require_retractable(const RowWriter *writer, RowKind kind)
{
	const MergeRules *rules = writer->rules;
	const Value *records[] = {writer->values, writer->values};

	if (rules == NULL)
		ereport(
			ERROR, errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
			errmsg(
				"cannot write a row of the kind %s to Paimon table \"%s\": it has no primary key",
				row_kind_name(kind), writer->binding->table->name),
			errdetail(
				"The table's option \"rowkind.field\" takes each row's kind from column \"%s\".",
				writer->kind_field->name),
			errhint("To drop such rows, set the table's option \"ignore-delete\" to true."));
	writer->values[rules->kind] = (Value){.integer = kind};
	if (engine_picks(rules))
		engine_pick(rules, records, lengthof(records));
	else
		engine_apply(rules, records, 1, palloc(rules->columns.count * sizeof(Value)));
}

static bool
is_ignored(const RowWriter *writer, RowKind kind)
{
	return (is_retraction(kind) && writer->ignores_deletes) ||
		   (kind == ROW_UPDATE_BEFORE && writer->ignores_update_before);
}

static void
add_record(RowWriter *writer, const Value *values, RowKind kind)
{
	require_no_failed_flush(writer);
	if (writer->strict != NULL)
		require_strict_partition(writer->strict, values);
	if (writer->writer == NULL)
		start_writing(writer);
	if (writer->check != NULL && (!is_retraction(kind) || writer->operation == CMD_DELETE))
		upsert_check_add(writer->check, values);
	table_writer_add(writer->writer, values, kind);
}

static RowKind
kind_of_new_row(const RowWriter *writer, RowKind usual)
{
	const Value *value =
		writer->kind_field != NULL ? &writer->values[writer->kind_field->position] : NULL;

	if (value == NULL)
		return usual;
	for (RowKind kind = ROW_INSERT; kind <= ROW_DELETE && !value->is_null; kind++)
		if (value->bytes.size == 2 &&
			pg_strncasecmp((const char *) value->bytes.data, row_kind_name(kind), 2) == 0)
			return kind;
	ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
			errmsg("column \"%s\" of Paimon table \"%s\" must be +I, -U, +U or -D",
				   writer->kind_field->name, writer->binding->table->name),
			errdetail("The table's option \"rowkind.field\" takes each row's kind from it."));
}

static bool
add_new_row(RowWriter *writer, TupleTableSlot *row, RowKind usual)
{
	RowKind kind = kind_of_new_row(writer, usual);

	if (is_ignored(writer, kind))
		return false;
	if (is_retraction(kind))
		require_retractable(writer, kind);
	add_record(writer, writer->values, kind);
	if (writer->shows_defaults)
		show_defaults(writer, row);
	return true;
}

bool
row_writer_insert(RowWriter *writer, TupleTableSlot *row)
{
	convert_new_row(writer, row, NULL);
	return add_new_row(writer, row, ROW_INSERT);
}

bool
row_writer_update(RowWriter *writer, TupleTableSlot *old_row, TupleTableSlot *new_row)
{
	const char *table = writer->binding->table->name;

	convert_old_row(writer, old_row);
	convert_new_row(writer, new_row, writer->old_values);
	array_each(field, writer->schema->fields)
		if (writer->sources[field->position].identifies &&
			value_compare(field->type.layout, &writer->values[field->position],
						  &writer->old_values[field->position]) != 0)
			ereport(
				ERROR, errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
				errmsg(
					"cannot update column \"%s\" of Paimon table \"%s\": it is part of the %s key",
					field->name, table,
					fields_find(writer->schema->primary_keys, field->id) >= 0 ? "primary"
																			  : "partition"),
				errhint("Delete the row and insert it again."));
	if (compare_record_ages(writer->rules, writer->values, writer->old_values) < 0)
		ereport(
			ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
			errmsg("cannot move the sequence.field of a row of Paimon table \"%s\" back", table),
			errdetail("The old version of the row would still win."));

	if (writer->logs_input && !is_ignored(writer, ROW_UPDATE_BEFORE))
		add_record(writer, writer->old_values, ROW_UPDATE_BEFORE);
	return add_new_row(writer, new_row, ROW_UPDATE_AFTER);
}

bool
row_writer_delete(RowWriter *writer, TupleTableSlot *old_row)
{
	convert_old_row(writer, old_row);
	for (int i = 0; i < writer->schema->fields.count; i++)
		writer->values[i] = writer->sources[i].in_deletion ? writer->old_values[i] : NULL_VALUE;
	add_record(writer, writer->values, ROW_DELETE);
	return true;
}

/*
 * An UPDATE repeats the row that it read, and would bring it back if that has gone meanwhile. A
 * check has likewise relied on the rows that it saw.
 */
static bool
needs_key_guard(const RowWriter *writer)
{
	return schema_has_primary_key(writer->schema) &&
		   (writer->operation == CMD_UPDATE || writer->check != NULL ||
			IsolationUsesXactSnapshot());
}

static void
flush(RowWriter *writer)
{
	MemoryContext caller = MemoryContextSwitchTo(writer->rows_context);
	Table *table = writer->binding->table;
	const TableView *before = transaction_view(writer->pin, table, InvalidCommandId);
	PartitionChangeArray changes;

	require_no_failed_flush(writer);
	writer->is_flushing = true;
	if (writer->check != NULL)
		require_no_lost_values(writer->check, before, writer->relation_name);
	changes = table_writer_finish(writer->writer, before);
	MemoryContextSwitchTo(writer->step->context);
	array_each(change, changes)
	{
		PartitionChange *copy = change_copy_append(writer->schema, change);

		copy->guards_keys = needs_key_guard(writer);
		copy->guards_table =
			writer->operation == CMD_INSERT && keys_span_partitions(writer->schema);
		step_add_change(writer->pin, writer->step, copy);
	}
	MemoryContextSwitchTo(writer->rows_context);
	if (writer->check != NULL)
		require_no_doubled_keys(writer->check,
								transaction_view(writer->pin, table, InvalidCommandId));
	MemoryContextSwitchTo(caller);
	if (writer->reports_progress)
		progress_end();

	MemoryContextReset(writer->rows_context);
	writer->step->open_writer = NULL;
	writer->step = NULL;
	writer->writer = NULL;
	writer->is_flushing = false;
}

/* With several writes in one statement, what it deletes or updates are the rows from before it. */
void
row_writers_flush(const Pin *pin, CommandId before)
{
	static const CmdType order[] = {CMD_DELETE, CMD_UPDATE, CMD_INSERT};

	for (size_t i = 0; i < lengthof(order); i++)
		array_each(step, pin->steps)
			if (step->open_writer != NULL && step->command < before &&
				step->open_writer->operation == order[i])
				flush(step->open_writer);
}

void
row_writer_finish(RowWriter *writer)
{
	if (writer->writer != NULL)
		row_writers_flush(writer->pin, writer->command + 1);
}

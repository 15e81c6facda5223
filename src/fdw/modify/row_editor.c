#include "fdw/modify/row_editor.h"

#include "access/htup_details.h"
#include "access/sysattr.h"
#include "utils/datum.h"

#include "action/edit/edit.h"
#include "action/mark/mark.h"
#include "action/refusal.h"
#include "base/progress.h"
#include "base/secrecy.h"
#include "base/settings.h"
#include "fdw/xact/write_set.h"
#include "write/file/missing_indexes.h"
#include "write/row_rules.h"

/* A column that the statement, a trigger or a generation expression may change. */
typedef struct EditedColumn
{
	AttrNumber attribute;
	TypedField typed;
	bool has_old_value; /* if so, a row that keeps that value keeps the stored one */
	bool is_checked;
	bool moves_row; /* under Data Evolution */
} EditedColumn;

struct RowEditor
{
	dlist_node link;
	bool is_open;
	int first_step; /* of those that came since the outermost editor was opened */

	const Binding *binding;
	SnapshotRef *ref;
	const TableSchema *schema;
	TableOperation operation;
	CommandId command;
	bool marks_rows;

	int steps_seen;
	Bitmap *updated_by_triggers; /* in those steps; NULL if there are none */
	MemoryContext context;

	/* For an UPDATE. */
	const RowRules *rules;
	ArrayOf(EditedColumn *) columns;
	RowEdit edit;
	bool has_warned;
	MemoryContext batch_context;
	NewValues *edits; /* those that are not in files yet; NULL if there are none */
	bool is_flushing;

	Step *step; /* that takes the new files */
	Step
		*deletion; /* that takes the addresses of rows that go; the same, unless it is a column's */
};

static dlist_head open_editors = DLIST_STATIC_INIT(open_editors);

/* NULL if the table has none but this. */
static const RowEditor *
other_open_editor(const RowEditor *editor)
{
	dlist_iter at;

	dlist_foreach(at, &open_editors)
	{
		const RowEditor *other = dlist_container(RowEditor, link, at.cur);

		if (other != editor && other->ref == editor->ref)
			return other;
	}
	return NULL;
}

static void
close_editor(void *argument)
{
	RowEditor *editor = argument;

	if (editor->is_open)
		dlist_delete(&editor->link);
	editor->is_open = false;
}

static const TableView *
current_view(const RowEditor *editor)
{
	return write_set_view(editor->ref, editor->binding->table, InvalidCommandId);
}

RowEditor *
row_editor_create(const Binding *binding, SnapshotRef *ref, CmdType operation, CommandId command)
{
	RowEditor *editor = palloc(sizeof(RowEditor));
	const RowEditor *outer;

	write_set_flush(ref, command);
	*editor = (RowEditor){.binding = binding,
						  .ref = ref,
						  .schema = ref->schema,
						  .operation = operation == CMD_UPDATE ? OP_UPDATE : OP_DELETE,
						  .command = command,
						  .steps_seen = write_set_steps(ref).count,
						  .context = CurrentMemoryContext};
	refuse(schema_refusal(ref->schema, editor->operation));
	editor->marks_rows = ref->schema->data_evolution || can_mark_rows(ref->guard);
	if (!editor->marks_rows && editor->operation == OP_DELETE)
		refuse(schema_refusal(ref->schema, OP_UPDATE)); /* which rewrites files just the same */

	outer = other_open_editor(editor);
	editor->first_step = outer != NULL ? outer->first_step : write_set_steps(ref).count;
	on_context_reset(close_editor, editor);
	dlist_push_head(&open_editors, &editor->link);
	editor->is_open = true;
	return editor;
}

static void
check_column(const RowEditor *editor, EditedColumn *column)
{
	const Field *field = column->typed.field;

	if (field->position < 0)
		ereport(ERROR, errcode(ERRCODE_GENERATED_ALWAYS),
				errmsg("cannot update column \"%s\" of Paimon table \"%s\": Paimon computes it",
					   field->name, editor->binding->table->name));
	refuse(column_update_refusal(editor->schema, field));
	column->is_checked = true;
}

void
row_editor_bind(RowEditor *editor, Relation relation, const Bitmapset *assigned,
				const bool *has_old_value)
{
	const TableSchema *schema = editor->schema;

	for (AttrNumber attribute = 1; attribute <= RelationGetNumberOfAttributes(relation);
		 attribute++)
	{
		bool is_assigned = bms_is_member(attribute - FirstLowInvalidHeapAttributeNumber, assigned);
		EditedColumn *column;

		if (!column_is_stored(relation, attribute) ||
			!(is_assigned || has_old_value[attribute - 1]))
			continue;
		column = palloc(sizeof(EditedColumn));
		*column =
			(EditedColumn){attribute, bind_column(editor->binding, schema, relation, attribute),
						   has_old_value[attribute - 1]};
		column->moves_row = schema->data_evolution &&
							fields_find(schema->partition_keys, column->typed.field->id) >= 0;
		if (is_assigned)
			check_column(editor, column);
		array_push(editor->columns, column);
	}
	editor->rules = row_rules_create(editor->binding->table, schema, OP_UPDATE);
	editor->edit.is_set = palloc(schema->fields.count * sizeof(bool));
	editor->edit.values = palloc(schema->fields.count * sizeof(Value));
	editor->batch_context = context_create("Paimon changed rows");
}

static Step *
begin_deletion(const RowEditor *editor)
{
	Step *step = editor->marks_rows ? step_begin_deletion(editor->ref, editor->command)
									: step_begin_rewriting(editor->ref, editor->command);

	step->operation = editor->operation;
	return step;
}

/* The rows that are deleted, and still wait for their files to be rewritten. */
static void
add_doomed_rows(const RowEditor *editor, EditRequest *request)
{
	StepArray steps = write_set_steps(editor->ref);
	Bitmap *doomed = bitmap_create();

	for (int i = editor->first_step; i < steps.count; i++)
	{
		if (!steps.items[i]->is_rewriting)
			continue;
		bitmap_unite(doomed, steps.items[i]->deleted);
		if (steps.items[i]->operation == OP_DELETE)
			request->conditions_without_job = conditions_of_delete();
	}
	if (bitmap_count(doomed) > 0)
		request->doomed = doomed;
}

static void
run_edits(const RowEditor *editor, const Step *step, EditRequest request)
{
	bool reports_progress = progress_begin(OPERATION_WRITE, editor->binding->relation);
	EditResult result = edit_rows(current_view(editor), step->staged, request);
	MemoryContext caller = MemoryContextSwitchTo(step->context);

	array_each(change, result.changes)
		step_add_change(step, change_copy(change, editor->schema->origin));
	MemoryContextSwitchTo(caller);
	if (bitmap_count(result.marked) > 0)
		step_delete_rows(editor->deletion, result.marked);
	if (reports_progress)
		progress_end();
}

/* As in row_writer.c: a trigger may have caught the error of a flush that its query caused. */
static void
require_no_failed_flush(const RowEditor *editor)
{
	if (unlikely(editor->is_flushing))
		ereport(ERROR, errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
				errmsg("an earlier error lost rows of this statement for Paimon table \"%s\"",
					   editor->binding->table->name));
}

static bool
is_last_to_finish(const RowEditor *editor)
{
	return !editor->is_open && other_open_editor(editor) == NULL;
}

static EditMethod
choose_method(const RowEditor *editor)
{
	if (editor->schema->data_evolution)
		return EDIT_BY_COLUMN_FILES;
	if (editor->marks_rows)
		return EDIT_BY_MARKING;
	return is_last_to_finish(editor) ? EDIT_BY_REWRITING : EDIT_KEEPING_POSITIONS;
}

static void
flush_batch(void *argument)
{
	RowEditor *editor = argument;
	MemoryContext caller = MemoryContextSwitchTo(editor->batch_context);
	EditRequest request = {choose_method(editor), editor->edits};

	require_no_failed_flush(editor);
	editor->is_flushing = true;
	if (request.method == EDIT_BY_REWRITING)
	{
		add_doomed_rows(editor, &request);
		editor->first_step = write_set_steps(editor->ref).count;
	}
	run_edits(editor, editor->step, request);
	if (other_open_editor(editor) != NULL)
	{
		MemoryContextSwitchTo(editor->step->context);
		editor->step->updated = bitmap_create();
		bitmap_unite(editor->step->updated, editor->edits->addresses);
	}
	MemoryContextSwitchTo(caller);

	MemoryContextReset(editor->batch_context);
	editor->edits = NULL;
	editor->step = editor->deletion = NULL;
	editor->is_flushing = false;
}

static void
begin_batch(RowEditor *editor)
{
	MemoryContext caller = MemoryContextSwitchTo(editor->batch_context);

	if (!editor->has_warned)
		warn_of_missing_file_indexes(editor->schema);
	editor->has_warned = true;
	if (editor->schema->data_evolution)
	{
		editor->step = step_begin(editor->ref, STEP_COLUMNS, editor->command);
		editor->step->operation = OP_UPDATE;
	}
	else
		editor->step = editor->deletion = begin_deletion(editor);
	editor->edits = new_values_create(editor->schema);
	step_buffer_rows((BufferedRows){editor->step, CMD_UPDATE, flush_batch, editor});
	MemoryContextSwitchTo(caller);
}

static bool
keeps_value(const EditedColumn *column, const TupleTableSlot *old_row,
			const TupleTableSlot *new_row)
{
	int i = column->attribute - 1;
	const FormData_pg_attribute *type = TupleDescAttr(new_row->tts_tupleDescriptor, i);

	if (!column->has_old_value || old_row->tts_isnull[i] != new_row->tts_isnull[i])
		return false;
	return new_row->tts_isnull[i] || datum_image_eq(old_row->tts_values[i], new_row->tts_values[i],
													type->attbyval, type->attlen);
}

static void
set_value(RowEditor *editor, EditedColumn *column, const TupleTableSlot *row)
{
	const Field *field = column->typed.field;
	Value *value;

	if (!column->is_checked)
		check_column(editor, column);
	if (column->moves_row && editor->deletion == NULL)
	{
		refuse(row_move_refusal(editor->schema, field));
		editor->deletion = begin_deletion(editor);
	}
	editor->edit.is_set[field->position] = true;
	value = &editor->edit.values[field->position];
	if (row->tts_isnull[column->attribute - 1])
		*value = value_for_null(editor->rules, field);
	else
		store_datum(&column->typed, row->tts_values[column->attribute - 1], value);
}

/* Puts the defaults into the row too, for RETURNING, triggers and views' check options. */
static void
show_defaults(const RowEditor *editor, TupleTableSlot *row)
{
	array_each(column, editor->columns)
	{
		int position = column->typed.field->position;
		int attribute = column->attribute;
		Datum datum;

		if (position < 0 || !editor->edit.is_set[position] || !slot_attisnull(row, attribute) ||
			editor->edit.values[position].is_null)
			continue;
		datum = datum_of_value(&column->typed, &editor->edit.values[position]);
		ExecForceStoreHeapTuple(heap_modify_tuple_by_cols(ExecCopySlotHeapTuple(row),
														  row->tts_tupleDescriptor, 1, &attribute,
														  &datum, &(bool){false}),
								row, false);
		ExecMaterializeSlot(row);
	}
}

/*
 * The statement has the row as it was before. To go on would undo the trigger's change, or miss the
 * row if that has moved it. Steps of later commands can now be rolled back only with this one.
 */
static void
require_not_updated_by_trigger(RowEditor *editor, int64 address)
{
	StepArray steps = write_set_steps(editor->ref);

	for (; editor->steps_seen < steps.count; editor->steps_seen++)
	{
		const Step *step = steps.items[editor->steps_seen];
		MemoryContext caller;

		if (step->updated == NULL || step->command <= editor->command)
			continue;
		caller = MemoryContextSwitchTo(editor->context);
		if (editor->updated_by_triggers == NULL)
			editor->updated_by_triggers = bitmap_create();
		bitmap_unite(editor->updated_by_triggers, step->updated);
		MemoryContextSwitchTo(caller);
	}
	if (editor->updated_by_triggers != NULL &&
		bitmap_count_range(editor->updated_by_triggers, address, 1) > 0)
		ereport(
			ERROR, errcode(ERRCODE_TRIGGERED_DATA_CHANGE_VIOLATION),
			errmsg(
				"a row of Paimon table \"%s\" was already updated by an operation that the current command triggered",
				editor->binding->table->name),
			errhint("Use an AFTER trigger to change other rows."));
}

bool
row_editor_update(RowEditor *editor, int64 address, TupleTableSlot *old_row,
				  TupleTableSlot *new_row)
{
	require_not_updated_by_trigger(editor, address);
	if (write_set_has_deleted(editor->ref, address))
		return false;
	require_no_failed_flush(editor);
	if (editor->edits == NULL)
		begin_batch(editor);

	slot_getallattrs(new_row);
	editor->edit.address = address;
	memset(editor->edit.is_set, false, editor->schema->fields.count * sizeof(bool));
	array_each(column, editor->columns)
		if (!keeps_value(column, old_row, new_row))
			set_value(editor, column, new_row);
	new_values_add(editor->edits, &editor->edit);
	show_defaults(editor, new_row);
	return true;
}

bool
row_editor_delete(RowEditor *editor, int64 address)
{
	require_not_updated_by_trigger(editor, address);
	if (editor->deletion == NULL)
		editor->deletion = begin_deletion(editor);
	return step_delete_row(editor->deletion, address);
}

static void
rewrite_doomed_files(void *argument)
{
	const RowEditor *editor = argument;
	MemoryContext context = context_create("Paimon deleted rows");
	MemoryContext caller = MemoryContextSwitchTo(context);
	EditRequest request = {EDIT_BY_REWRITING};

	add_doomed_rows(editor, &request);
	if (request.doomed != NULL)
	{
		Step *step = step_begin_rewriting(editor->ref, editor->command);

		step->operation = editor->operation;
		request.edits = new_values_create(editor->schema);
		run_edits(editor, step, request);
	}
	MemoryContextSwitchTo(caller);
	MemoryContextDelete(context);
}

void
row_editor_finish(RowEditor *editor)
{
	close_editor(editor);
	if (editor->edits != NULL)
		write_set_flush(editor->ref, editor->command + 1);
	if (is_last_to_finish(editor))
		run_keeping_secrets(editor->binding->table->name, rewrite_doomed_files, editor);
}

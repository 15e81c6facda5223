#include "action/modify/modify.h"

#include "action/expire/strict_partitions.h"
#include "action/refusal.h"
#include "action/replace/rules.h"
#include "table/schema/options.h"
#include "write/file/missing_indexes.h"
#include "write/table_writer.h"
#include "write/upsert_check.h"

struct Modification
{
	const RowRules *rules;
	TableOperation operation;
	StrictPartitions *strict; /* or NULL */
	const bool *has_column;
	const char *foreign_table;
	bool has_written;
	bool always_replaces;
	bool needs_stored_rows;

	/* Of the current batch. */
	TableWriter *writer;
	UpsertCheck *check; /* or NULL */
	MemoryContext context;
	const AddressBook *addresses;
	FileMaker *maker;
	KeyedEdits *edits; /* NULL if there are none */
};

Modification *
modification_create(const Table *table, const TableSchema *schema, TableOperation operation)
{
	Modification *modification = palloc0(sizeof(Modification));

	refuse(schema_refusal(schema, operation));
	modification->operation = operation;
	modification->rules = row_rules_create(table, schema, operation);
	modification->strict = strict_partitions_create(table, schema);
	modification->always_replaces = always_replaces_rows(schema, operation);
	modification->needs_stored_rows = records_need_stored_row(modification->rules, operation);
	return modification;
}

const RowRules *
modification_rules(const Modification *modification)
{
	return modification->rules;
}

/* An update's record repeats the whole row. A deletion's can have NULL where that does no harm. */
static bool
needs_column(const Modification *modification, const Field *field)
{
	return modification->operation == OP_UPDATE ||
		   (modification->operation == OP_DELETE &&
			(!field->type.nullable || column_places_record(modification->rules->schema, field)));
}

void
modification_set_columns(Modification *modification, const bool *has_column,
						 const char *foreign_table)
{
	modification->has_column = has_column;
	modification->foreign_table = foreign_table;
	array_each(field, modification->rules->schema->fields)
		if (!has_column[field->position] && needs_column(modification, field))
			ereport(
				ERROR, errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
				errmsg(
					"cannot change rows through foreign table \"%s\": it lacks the column \"%s\"",
					foreign_table, field->name),
				errhint("Call paimon.refresh_schema(), which adds it."));
}

static UpsertCheck *
create_upsert_check(const Modification *modification)
{
	const RowRules *rules = modification->rules;

	/* An UPDATE has every column. */
	if (rules->merge == NULL || modification->operation == OP_UPDATE)
		return NULL;
	if (modification->operation == OP_DELETE)
		return upsert_check_for_delete(rules->merge, modification->has_column);
	return upsert_check_for_insert(rules->merge, modification->has_column,
								   rules->table->catalog.writer_zone);
}

void
modification_begin_batch(Modification *modification, const TableView *view, StagedFiles *staged)
{
	modification->context = CurrentMemoryContext;
	modification->addresses = view->addresses;
	modification->maker = file_maker_create(view->table, view->schema, staged);
	modification->edits = NULL;
	modification->writer = table_writer_create(view, modification->maker, modification->operation);
	modification->check = create_upsert_check(modification);
	if (!modification->has_written && modification->operation != OP_DELETE)
		warn_of_missing_file_indexes(view->schema);
	modification->has_written = true;
}

static void
add_records(void *argument, const Records *records, int stored_bucket)
{
	Modification *modification = argument;

	for (int i = 0; i < records->count; i++)
	{
		const Record *record = &records->items[i];

		if (modification->strict != NULL)
			require_strict_partition(modification->strict, record->fields);
		if (modification->check != NULL &&
			(!is_retraction(record->kind) || modification->operation == OP_DELETE))
			upsert_check_add(modification->check, record->fields);
		table_writer_add(modification->writer, record->fields, record->kind, stored_bucket);
	}
}

void
modification_add(Modification *modification, const Records *records, int64 address)
{
	add_records(modification, records,
				address != NO_ADDRESS
					? (int) address_book_anchor(modification->addresses, address)->bucket
					: UNKNOWN_BUCKET);
}

bool
modification_needs_edit(const Modification *modification, const Value *old_row, Value *new_row)
{
	const RowRules *rules = modification->rules;

	if ((new_row != NULL && update_would_lose(rules, old_row, new_row)) ||
		modification->always_replaces)
		return true;
	return modification->needs_stored_rows &&
		   (new_row == NULL || !records_of_update(rules, old_row, new_row).is_discarded);
}

void
modification_add_edit(Modification *modification, int64 address, const Value *old_row,
					  const Value *new_row)
{
	MemoryContext caller = MemoryContextSwitchTo(modification->context);

	if (modification->edits == NULL)
		modification->edits = keyed_edits_create(modification->rules, modification->operation,
												 modification->addresses);
	MemoryContextSwitchTo(caller);
	keyed_edits_add(modification->edits, address, old_row, new_row);
}

PartitionArray
modification_partitions(const Modification *modification)
{
	return table_writer_partitions(modification->writer);
}

/*
 * A plain upsert depends on no stored row. An UPDATE repeats the row that it read, and would bring
 * it back if another writer has deleted it meanwhile. A check has relied on the rows that it saw.
 */
static uint32
conditions_of_batch(const Modification *modification, bool repeatable_read)
{
	const TableSchema *schema = modification->rules->schema;
	uint32 conditions = 0;

	if (schema_has_primary_key(schema) &&
		(modification->operation == OP_UPDATE || modification->check != NULL || repeatable_read))
		conditions |= PREMISE_ROWS_KEPT;
	if (modification->operation == OP_INSERT && keys_span_partitions(schema) &&
		schema->bucket_mode != BUCKETS_DYNAMIC)
		conditions |= PREMISE_KEY_RANGE_UNCHANGED;
	return conditions;
}

Replacements
modification_end_batch(Modification *modification, const TableView *view, bool repeatable_read)
{
	Replacements result = {0};

	if (modification->edits != NULL)
		result = keyed_edits_apply(modification->edits, view, modification->maker, add_records,
								   modification);
	if (modification->check != NULL)
		require_no_lost_values(modification->check, view, modification->foreign_table);
	array_push_all(result.changes,
				   table_writer_finish(modification->writer, view,
									   conditions_of_batch(modification, repeatable_read)));
	return result;
}

void
modification_check_batch(Modification *modification, const TableView *view)
{
	if (modification->check != NULL)
		require_no_doubled_keys(modification->check, view);
}

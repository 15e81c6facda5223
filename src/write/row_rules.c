#include "write/row_rules.h"

#include "table/schema/options.h"
#include "table/value/default_value.h"
#include "write/file/data_writer.h"

typedef struct ColumnRule
{
	Value fallback; /* for NULL */
	bool has_unreadable_default;
	bool is_key;	  /* it is in the primary key or the partition key */
	bool in_deletion; /* a deletion's record repeats it */
} ColumnRule;

static bool
is_key_column(const TableSchema *schema, const Field *field)
{
	return fields_find(schema->primary_keys, field->id) >= 0 ||
		   fields_find(schema->partition_keys, field->id) >= 0;
}

bool
column_places_record(const TableSchema *schema, const Field *field)
{
	return is_key_column(schema, field) ||
		   fields_find(option_fields(schema, OPTION_SEQUENCE_FIELD), field->id) >= 0;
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

RowRules *
row_rules_create(const Table *table, const TableSchema *schema, TableOperation operation)
{
	RowRules *rules = palloc0(sizeof(RowRules));

	rules->table = table;
	rules->schema = schema;
	if (schema_has_primary_key(schema))
		rules->merge = merge_rules_create(schema, record_columns(schema));
	if (operation != OP_DELETE)
		rules->kind_field = find_kind_field(schema);
	rules->ignores_deletes = option_boolean(schema, OPTION_IGNORE_DELETE);
	rules->ignores_update_before = option_boolean(schema, OPTION_IGNORE_UPDATE_BEFORE);
	rules->logs_input = option_is(schema, OPTION_CHANGELOG_PRODUCER, "input");

	rules->columns = palloc0(schema->fields.count * sizeof(ColumnRule));
	array_each(field, schema->fields)
	{
		ColumnRule *column = &rules->columns[field->position];

		column->has_unreadable_default =
			!default_value_parse(field, table->catalog.writer_zone, &column->fallback);
		column->is_key = is_key_column(schema, field);

		/* The other engines would merge a later row of the key with the values in its deletion. */
		column->in_deletion = operation == OP_DELETE &&
							  (schema->engine == ENGINE_DEDUPLICATE || !field->type.nullable ||
							   column_places_record(schema, field));
	}
	return rules;
}

Value *
row_create(const RowRules *rules)
{
	int count = rules->merge != NULL ? rules->merge->columns.count : rules->schema->fields.count;

	return palloc0(count * sizeof(Value));
}

/*
 * Java puts the default in place of every NULL, not only of one that was left out
 * (DefaultValueRow).
 */
Value
value_for_null(const RowRules *rules, const Field *field)
{
	const ColumnRule *column = &rules->columns[field->position];

	if (column->has_unreadable_default)
		fail_unsupported("write", rules->table->name,
						 "the default \"%s\" of column \"%s\", of type %s,", field->default_value,
						 field->name, field->type.name);
	if (column->fallback.is_null && !field->type.nullable)
		ereport(
			ERROR, errcode(ERRCODE_NOT_NULL_VIOLATION),
			errmsg(
				"null value in column \"%s\" of Paimon table \"%s\" violates not-null constraint",
				field->name, rules->table->name));
	return column->fallback;
}

/* RowKindGenerator. */
static RowKind
kind_in_row(const RowRules *rules, const Value *row)
{
	const Value *value = &row[rules->kind_field->position];

	for (RowKind kind = ROW_INSERT; kind <= ROW_DELETE && !value->is_null; kind++)
		if (value->bytes.size == 2 &&
			pg_strncasecmp((const char *) value->bytes.data, row_kind_name(kind), 2) == 0)
			return kind;
	ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
			errmsg("column \"%s\" of Paimon table \"%s\" must be +I, -U, +U or -D",
				   rules->kind_field->name, rules->table->name),
			errdetail("The table's option \"rowkind.field\" takes each row's kind from it."));
}

/* RowKindFilter. */
static bool
is_ignored(const RowRules *rules, RowKind kind)
{
	return (is_retraction(kind) && rules->ignores_deletes) ||
		   (kind == ROW_UPDATE_BEFORE && rules->ignores_update_before);
}

/* A retraction that the merge engine rejects would make every later read fail, so try it now. */
static void
require_retractable(const RowRules *rules, Value *row, RowKind kind)
{
	const MergeRules *merge = rules->merge;
	const Value *records[] = {row, row};

	if (merge == NULL)
		ereport(
			ERROR, errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
			errmsg(
				"cannot write a row of the kind %s to Paimon table \"%s\": it has no primary key",
				row_kind_name(kind), rules->table->name),
			errdetail(
				"The table's option \"rowkind.field\" takes each row's kind from column \"%s\".",
				rules->kind_field->name),
			errhint("To drop such rows, set the table's option \"ignore-delete\" to true."));
	row[merge->kind] = (Value){.integer = kind};
	if (engine_picks(merge))
		engine_pick(merge, records, lengthof(records));
	else
		engine_apply(merge, records, 1, palloc(merge->columns.count * sizeof(Value)));
	row[merge->kind] = (Value){.integer = ROW_INSERT};
}

/* So would a value that its aggregate function cannot take, such as bytes that are no bitmap. */
static void
require_mergeable(const MergeRules *merge, const Value *row)
{
	for (int column = 0; column < merge->schema->fields.count; column++)
		if (merge->aggregators[column] != NULL)
			aggregator_check_input(merge->aggregators[column], row[column]);
}

static void
add_new_row(const RowRules *rules, Value *row, RowKind usual, Records *records)
{
	RowKind kind = rules->kind_field != NULL ? kind_in_row(rules, row) : usual;

	records->is_discarded = is_ignored(rules, kind);
	if (records->is_discarded)
		return;
	if (is_retraction(kind))
		require_retractable(rules, row, kind);
	if (rules->merge != NULL && !engine_picks(rules->merge))
		require_mergeable(rules->merge, row);
	records->items[records->count++] = (Record){row, kind};
}

Records
records_of_insert(const RowRules *rules, Value *row)
{
	Records records = {0};

	add_new_row(rules, row, ROW_INSERT, &records);
	return records;
}

/*
 * Only with dynamic buckets does anything keep a key in one partition, and only the engine
 * deduplicate lets it leave that (write/router/spanning_router.c).
 */
static bool
can_move(const RowRules *rules, const Field *field)
{
	const TableSchema *schema = rules->schema;

	return schema->bucket_mode == BUCKETS_DYNAMIC && schema->engine == ENGINE_DEDUPLICATE &&
		   fields_find(schema->primary_keys, field->id) < 0;
}

/* Fails if a key column changes in any other way. */
static bool
moves_to_other_partition(const RowRules *rules, const Value *old_row, const Value *new_row)
{
	bool moves = false;

	array_each(field, rules->schema->fields)
	{
		if (!rules->columns[field->position].is_key ||
			value_compare(field->type.layout, &new_row[field->position],
						  &old_row[field->position]) == 0)
			continue;
		if (!can_move(rules, field))
			ereport(
				ERROR, errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
				errmsg(
					"cannot update column \"%s\" of Paimon table \"%s\": it is part of the %s key",
					field->name, rules->table->name,
					fields_find(rules->schema->primary_keys, field->id) >= 0 ? "primary"
																			 : "partition"),
				errhint("Delete the row and insert it again."));
		moves = true;
	}
	return moves;
}

bool
update_would_lose(const RowRules *rules, const Value *old_row, const Value *new_row)
{
	return !moves_to_other_partition(rules, old_row, new_row) &&
		   compare_record_ages(rules->merge, new_row, old_row) < 0;
}

void
require_valid_replacement(const RowRules *rules, const Value *old_row, const Value *new_row)
{
	const MergeRules *merge = rules->merge;

	array_each(field, rules->schema->fields)
	{
		int column = field->position;

		if (value_compare(field->type.layout, &old_row[column], &new_row[column]) == 0)
			continue;
		if (field == rules->kind_field && is_retraction(kind_in_row(rules, new_row)))
			ereport(
				ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
				errmsg("cannot update column \"%s\" of Paimon table \"%s\" to a retraction",
					   field->name, rules->table->name),
				errdetail("The table's option \"rowkind.field\" takes each row's kind from it."),
				errhint("To remove the row, use DELETE."));
		if (!engine_picks(merge) && merge->aggregators[column] != NULL)
			aggregator_check_input(merge->aggregators[column], new_row[column]);
	}
}

Records
records_of_update(const RowRules *rules, const Value *old_row, Value *new_row)
{
	Records records = {0};

	/* An UPDATE_BEFORE and its UPDATE_AFTER would be in two buckets, and so reach readers apart. */
	if (moves_to_other_partition(rules, old_row, new_row))
	{
		if (!is_ignored(rules, ROW_DELETE))
			records.items[records.count++] = (Record){old_row, ROW_DELETE};
		add_new_row(rules, new_row, ROW_INSERT, &records);
		return records.is_discarded ? (Records){.is_discarded = true} : records;
	}

	/* The merge has no use for the old row, but readers of such a changelog take it back. */
	if (rules->logs_input && !is_ignored(rules, ROW_UPDATE_BEFORE))
		records.items[records.count++] = (Record){old_row, ROW_UPDATE_BEFORE};
	add_new_row(rules, new_row, ROW_UPDATE_AFTER, &records);
	return records;
}

Records
records_of_delete(const RowRules *rules, Value *old_row)
{
	for (int i = 0; i < rules->schema->fields.count; i++)
		if (!rules->columns[i].in_deletion)
			old_row[i] = NULL_VALUE;
	return (Records){{{old_row, ROW_DELETE}}, 1};
}
